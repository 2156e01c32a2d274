//! Sideroom's WIT, and checks against it.
