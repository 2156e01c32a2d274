//! The clients against a mock on loopback. No test reads the real environment or a default URL.

mod cache;
mod catalog;
mod failures;
mod figures;
mod histories;
mod images;
mod offline;
mod overflow;
mod quirks;
mod responses;
mod streams;
mod support;
mod thinking;
