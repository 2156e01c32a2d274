//! Sideroom in a terminal.
