//! Shorthands for what most plugins do with a call.

use crate::notices::{self, Audience};
use crate::{Call, Failure, Level, Result};

impl Call {
    /// Whether the user's language is this one, such as `zh`, in any of its regional forms.
    pub fn speaks(&self, language: &str) -> bool {
        self.locale().split('-').next() == Some(language)
    }

    /// Leaves text for the calling session's model, in place of a pending notice of the same `key`.
    /// Needs the `notices` permission.
    pub fn tell_model(&self, key: Option<&str>, text: &str) -> Result<()> {
        Ok(notices::tell_model(&self.audience()?, key, text)?)
    }

    /// Warns the calling session's user of something that need not fail the call. What cannot be
    /// shown, as without the `notices` permission, goes to the plugin's log.
    pub fn warn(&self, text: &str) {
        let show = |to| Ok(notices::tell_user(&to, Level::Warning, text)?);
        if self.audience().and_then(show).is_err() {
            crate::log::write(Level::Warning, text);
        }
    }

    fn audience(&self) -> Result<Audience> {
        let sessionless = || Failure::invalid("this call is made for no session; name an audience");
        self.session_id().map(Audience::Session).ok_or_else(sessionless)
    }
}
