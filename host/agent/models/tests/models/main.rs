//! The clients against a mock on loopback. No test reads the real environment or a default URL.

mod catalog;
mod failures;
mod figures;
mod histories;
mod offline;
mod streams;
mod support;
mod thinking;
