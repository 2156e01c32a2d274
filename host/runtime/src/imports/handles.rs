//! The resources that a call has made. They end with it, so that a session handle kept in a global
//! cannot carry one call's reach into another.

use std::sync::Arc;

use sideroom_api::{ForkOptions, Header};
use wasmtime::component::Resource;
use wasmtime::format_err;

use crate::memory::Account;
use crate::network::Response;

/// Charged for each resource, beside its text.
const BYTES_EACH: usize = 512;

/// An open connection is charged so much that a guest cannot use up the descriptors.
const CONNECTION_BYTES: usize = 4 << 20;

pub(super) enum Held {
    Session(Arc<Header>),
    ForkOptions(Box<ForkOptions>),
    Response(Box<Response>),
    Dropped,
}

#[derive(Default)]
pub(super) struct Handles {
    /// The number of this call's first resource.
    first: u32,
    held: Vec<Held>,
    charged: usize,
}

impl Handles {
    pub fn add<T>(&mut self, held: Held, account: &mut Account) -> wasmtime::Result<Resource<T>> {
        let text = match &held {
            Held::Session(session) => session.data.as_ref().map_or(0, String::len),
            Held::Response(_) => CONNECTION_BYTES,
            Held::ForkOptions(_) | Held::Dropped => 0,
        };
        self.charge(BYTES_EACH + text, account)?;
        self.held.push(held);
        Ok(Resource::new_own(self.first.wrapping_add(self.held.len() as u32 - 1)))
    }

    /// What the host holds for a guest counts as that guest's memory.
    pub fn charge(&mut self, bytes: usize, account: &mut Account) -> wasmtime::Result<()> {
        account.charge(bytes)?;
        self.charged += bytes;
        Ok(())
    }

    pub fn session<T>(&self, handle: &Resource<T>) -> wasmtime::Result<Arc<Header>> {
        match self.held.get(self.index(handle)) {
            Some(Held::Session(session)) => Ok(session.clone()),
            _ => Err(stale()),
        }
    }

    pub fn fork_options<T>(&mut self, handle: &Resource<T>) -> wasmtime::Result<&mut ForkOptions> {
        let index = self.index(handle);
        match self.held.get_mut(index) {
            Some(Held::ForkOptions(options)) => Ok(options),
            _ => Err(stale()),
        }
    }

    pub fn response<T>(&mut self, handle: &Resource<T>) -> wasmtime::Result<&mut Response> {
        let index = self.index(handle);
        match self.held.get_mut(index) {
            Some(Held::Response(response)) => Ok(response),
            _ => Err(stale()),
        }
    }

    pub fn close_response<T>(&mut self, handle: &Resource<T>, account: &mut Account) {
        let index = self.index(handle);
        if let Some(held @ Held::Response(_)) = self.held.get_mut(index) {
            *held = Held::Dropped;
            self.charged -= CONNECTION_BYTES;
            account.refund(CONNECTION_BYTES);
        }
    }

    pub fn expire(&mut self, account: &mut Account) {
        if self.charged > 0 {
            account.refund(self.charged);
            *self =
                Self { first: self.first.wrapping_add(self.held.len() as u32), ..Self::default() };
        }
    }

    fn index<T>(&self, handle: &Resource<T>) -> usize {
        handle.rep().wrapping_sub(self.first) as usize
    }
}

fn stale() -> wasmtime::Error {
    format_err!("it used a handle from an earlier call; keep the session's id and open it again")
}
