//! Drives the `sideroom` binary as a user would.
