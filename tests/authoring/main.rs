//! What a plugin's author does. Tests that need a toolchain run with `--ignored`.

mod bundle;
mod languages;
mod mistakes;
mod reload;
mod scenarios;
mod support;
mod tutorial;
