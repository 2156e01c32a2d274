//! Ids, each with a type of its own so that one cannot be passed for another. None is a secret.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

macro_rules! ids {
    ($($(#[$about:meta])* $name:ident,)*) => {$(
        $(#[$about])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
        #[serde(transparent)]
        #[schema(value_type = String)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn random() -> Self {
                format!("{:016x}", fastrand::u64(..)).into()
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(out)
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text.into())
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.into())
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                id.as_str().into()
            }
        }
    )*};
}

ids! {
    /// Names a session or a fork.
    SessionId,
    /// Names one turn.
    RunId,
    /// Names a message while it waits in a queue or as a steer.
    WaitingId,
    /// Names an approval or a question that waits for the user.
    ApprovalId,
}

/// Marks an ephemeral session, so that its id alone says which database holds it.
const EPHEMERAL_PREFIX: &str = "tmp-";

impl SessionId {
    pub fn random_ephemeral() -> Self {
        format!("{EPHEMERAL_PREFIX}{}", Self::random()).into()
    }

    pub fn is_ephemeral(&self) -> bool {
        self.starts_with(EPHEMERAL_PREFIX)
    }
}
