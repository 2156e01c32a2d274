//! A throw-away conversation beside a session. It is an ephemeral fork: the host runs it, queues its
//! questions and keeps it off the disk. [`chat`] is the core, and the other modules are ways in and out.

mod chat;
mod commands;
mod frames;
mod remotes;
mod view;

struct SideChatPlugin;

sideroom_sdk::export!(SideChatPlugin: Commands, Remotes, Events, Views);
