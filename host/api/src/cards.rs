//! What plugins draw in a transcript, and suggest in a composer.

use serde::Serialize;
use sideroom_view::Node;
use utoipa::ToSchema;

use crate::{Seq, Timestamp};

/// A plugin's drawing of one entry of a session's log.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Card {
    /// The entry's number in the log. Messages have theirs as their ids.
    #[schema(value_type = u64)]
    pub id: Seq,
    #[schema(value_type = u64)]
    pub at: Timestamp,
    pub kind: CardKind,
    pub plugin: String,
    pub children: Vec<Node>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CardKind {
    /// It stands between the messages.
    Entry,
    /// It takes the place of the output of the tool whose result has this id.
    Tool,
}

/// The cards of a stretch of a session's log.
#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub struct Cards {
    /// Oldest first.
    pub cards: Vec<Card>,
    /// Where the stretch starts. A long one is cut short at this end; ask again for what lies before.
    pub from: u64,
    /// The number after its last entry.
    pub before: u64,
    /// The plugins that can draw cards. A `view.stale` of one of them makes all cards stale.
    pub plugins: Vec<String>,
    /// Why cards are missing. Each names its plugin.
    pub errors: Vec<String>,
}

/// What the plugins suggest for a word in the composer.
#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub struct Completions {
    pub suggestions: Vec<Suggestion>,
    /// Why suggestions are missing. Each names its plugin.
    pub errors: Vec<String>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Suggestion {
    /// Takes the place of the word.
    pub text: String,
    pub description: String,
}
