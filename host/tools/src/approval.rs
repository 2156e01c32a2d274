//! What the user must agree to, before a call runs or while its command waits.

use async_trait::async_trait;
use sideroom_api::{ExtraAccess, Rule, Shown};

use crate::command::PlainLine;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ApprovalNeed {
    pub title: String,
    /// Why this call needs approval. May quote the model.
    pub reason: String,
    pub shown: Shown,
    /// Equal for two calls only if they show the same thing and would get the same access.
    pub remember_key: String,
    /// What the model is told when the answer is no, or nobody can be asked.
    pub refusal: String,
    pub subject: Subject,
}

/// What is wanted, as far as a rule can allow it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Subject {
    /// Only an answer to this very call covers it.
    #[default]
    Call,
    Connection {
        host: String,
        port: u16,
    },
    Line(PlainLine, ExtraAccess),
}

/// The user, as a running command reaches them.
#[async_trait]
pub trait User: Send + Sync + std::fmt::Debug {
    /// Whether a rule or a remembered answer allows it.
    fn has_allowed(&self, need: &ApprovalNeed) -> bool;

    /// The error is for the model.
    async fn ask(&self, need: &ApprovalNeed) -> Result<(), String>;

    /// Shows them what the sandbox has stopped.
    fn tell(&self, note: &str);
}

impl Subject {
    /// The rule to offer with the question.
    pub fn rule(&self) -> Option<Rule> {
        match self {
            Self::Call => None,
            Self::Connection { host, port } => {
                let name = if host.contains(':') { format!("[{host}]") } else { host.clone() };
                let is_web = matches!(port, 80 | 443) && !host.ends_with("localhost");
                Rule::for_host(&if is_web { name } else { format!("{name}:{port}") }).ok()
            }
            Self::Line(line, access) => {
                Some(Rule::Command { prefix: line.prefix()?, access: *access })
            }
        }
    }

    pub fn is_covered_by(&self, rules: &[Rule]) -> bool {
        match self {
            Self::Call => false,
            Self::Connection { host, port } => {
                rules.iter().any(|rule| rule.covers_host(host, *port))
            }
            Self::Line(line, wanted) => {
                line.is_covered_by(rules.iter().filter_map(|rule| match rule {
                    Rule::Command { prefix, access } if access == wanted => Some(prefix.as_str()),
                    _ => None,
                }))
            }
        }
    }
}

/// A digest, which is short however long the command or the file is.
pub fn remember_key<'a>(kind: &str, parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    format!("{kind}:{}", hasher.finalize())
}
