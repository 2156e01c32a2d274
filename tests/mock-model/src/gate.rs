//! Holding a reply until the test lets it go.

use std::fmt;
use std::sync::Arc;

use crate::watched::Watched;

/// Closed until opened, and then open for good. Clones are the same gate.
#[derive(Clone, Default)]
pub struct Gate(Arc<Watched<GateState>>);

#[derive(Default)]
struct GateState {
    open: bool,
    reached: bool,
    abandoned: bool,
}

impl Gate {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn open(&self) {
        self.0.update(|gate| gate.open = true);
    }

    /// Waits until a reply has come as far as this gate.
    #[track_caller]
    pub fn wait_until_reached(&self) {
        self.0.wait(|gate| gate.reached.then_some(()));
    }

    /// Waits until a client has hung up on a reply held here.
    #[track_caller]
    pub fn wait_until_abandoned(&self) {
        self.0.wait(|gate| gate.abandoned.then_some(()));
    }

    pub async fn wait_until_abandoned_async(&self) {
        self.0.wait_async(|gate| gate.abandoned.then_some(())).await;
    }

    pub(crate) async fn pass(&self) {
        let _held = Held(self);
        self.0.update(|gate| gate.reached = true);
        self.0.wait_forever(|gate| gate.open.then_some(())).await;
    }
}

/// The server drops a reply when its client hangs up.
struct Held<'a>(&'a Gate);

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.0.0.update(|gate| gate.abandoned |= !gate.open);
    }
}

impl fmt::Display for GateState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { open, reached, abandoned } = self;
        write!(f, "the gate has open: {open}, reached: {reached}, abandoned: {abandoned}")
    }
}
