//! A lasting, read-only conversation about a passage. It is a durable fork that carries its anchor
//! as attached data, so the plugin stores nothing itself. [`aside`] is the core.

mod aside;
mod commands;
mod quote;
mod remotes;
mod view;
mod words;

struct AsidePlugin;

sideroom_sdk::export!(AsidePlugin: Commands, Remotes, Views);
