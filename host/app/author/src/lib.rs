//! Makes, builds, tests and reloads Sideroom plugins.
