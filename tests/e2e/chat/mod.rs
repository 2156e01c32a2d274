//! `sideroom chat` in a pseudo-terminal.
