//! `sideroom serve`.

mod access;
mod routes;
mod stream;
