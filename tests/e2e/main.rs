//! Drives the binary against a mock model.

mod chat;
