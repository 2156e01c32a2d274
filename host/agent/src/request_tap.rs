//! Shows plugins a request to a provider's server, and its reply, in the provider's own format.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use sideroom_api::{Author, Call, Happening, News, Plugins, now};
use sideroom_models::Tap;

/// Tells the plugins of the reply's events when it is dropped, however the request has ended.
pub struct RequestTap {
    plugins: Arc<dyn Plugins>,
    call: Arc<Call>,
    model: String,
    events: Mutex<Vec<String>>,
}

impl RequestTap {
    /// Gives none if no plugin wants one.
    pub fn open(plugins: &Arc<dyn Plugins>, call: &Arc<Call>, model: &str) -> Option<Arc<dyn Tap>> {
        plugins.taps_requests().then(|| {
            let (plugins, call, events) = (plugins.clone(), call.clone(), Mutex::default());
            Arc::new(Self { plugins, call, model: model.into(), events }) as _
        })
    }
}

impl Tap for RequestTap {
    fn request<'a>(&'a self, body: &'a str) -> BoxFuture<'a, Map<String, Value>> {
        self.plugins.on_request(&self.call, &self.model, body)
    }

    fn event(&self, data: &str) {
        self.events.lock().push(data.into());
    }
}

impl Drop for RequestTap {
    fn drop(&mut self) {
        let (model, events) = (self.model.clone(), std::mem::take(self.events.get_mut()));
        // A plugin that asked a model about each reply would never come to an end.
        if self.call.caller == Author::Host && !events.is_empty() {
            let news = Happening::Other(News::ProviderReplied { model, events });
            self.plugins.notify(&self.call, now(), &news);
        }
    }
}
