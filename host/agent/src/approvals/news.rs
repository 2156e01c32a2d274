//! Tells plugins that the user is asked something, and what has come of it.

use std::sync::Arc;

use sideroom_api::{Author, Call, Happening, Header, News, Plugins, now};
use sideroom_protocol::ApprovalRequest;

/// The request counts as settled when this is dropped, also if its call was stopped.
pub struct ToldRequest<'a> {
    plugins: &'a dyn Plugins,
    call: Arc<Call>,
    id: String,
    pub is_allowed: bool,
}

impl<'a> ToldRequest<'a> {
    /// `shown_in` is the session in which the user sees the request.
    pub fn tell(
        plugins: &'a dyn Plugins,
        asking: &Call,
        shown_in: Header,
        ApprovalRequest { id, tool, title, .. }: &ApprovalRequest,
    ) -> Self {
        let (agent, locale) = (asking.agent.clone(), asking.locale.clone());
        let call = Arc::new(Call::new(agent, Some(shown_in.into()), locale, Author::Host));
        let told = Self { plugins, call, id: id.to_string(), is_allowed: false };
        let (id, tool, title) = (told.id.clone(), tool.clone(), title.clone());
        told.notify(News::ApprovalRequested { id, tool, title });
        told
    }

    fn notify(&self, news: News) {
        self.plugins.notify(&self.call, now(), &Happening::Other(news));
    }
}

impl Drop for ToldRequest<'_> {
    fn drop(&mut self) {
        self.notify(News::ApprovalSettled { id: self.id.clone(), allowed: self.is_allowed });
    }
}
