//! What a plugin's author does. Tests that need a toolchain run with `--ignored`.

mod checkout;
mod languages;
mod mistakes;
mod plain;
mod reload;
mod scenarios;
mod scripts;
mod support;
mod tutorial;
