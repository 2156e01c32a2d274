//! A scenario file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sideroom_manifest::{SettingValues, toml_text};
use sideroom_protocol::Mode;
use sideroom_protocol::view::{Anchor, Composed};
use toml::Spanned;

use sideroom_pack::{mistake_in, read_text};

/// From a path to its text. A path that ends in a slash is a folder.
pub type Files = BTreeMap<String, String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    pub description: String,
    pub mode: Mode,
    pub model: Option<String>,
    pub locale: Option<String>,
    pub settings: SettingValues,
    /// For each account that the user is signed in to, its token.
    pub tokens: BTreeMap<String, String>,
    pub files: Files,
    step: Vec<Spanned<Step>>,
    #[serde(skip)]
    pub file: PathBuf,
    #[serde(skip)]
    text: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Step {
    pub send: Option<String>,
    pub tool: Option<String>,
    pub arguments: Option<Map<String, Value>>,
    pub remote: Option<String>,
    pub body: Option<Map<String, Value>>,
    pub act: Option<String>,
    pub target: Option<String>,
    pub values: Option<BTreeMap<String, Value>>,
    pub selection: Option<Anchor>,
    pub message: Option<Composed>,
    pub draft: Option<String>,
    pub complete: Option<String>,
    pub write: Option<Files>,
    pub new_session: bool,
    pub restart: bool,

    pub wait: Option<Awaited>,
    pub approve: bool,
    pub unanswered: bool,
    pub reply: Option<Replies>,
    pub session: Option<String>,
    pub place: StepPlace,
    pub save: BTreeMap<String, String>,
    pub expect: BTreeMap<Aspect, Value>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StepPlace {
    #[default]
    Session,
    NewSession,
}

/// Something that the plugin does later by itself.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Awaited {
    Turn,
    Notice,
}

/// What can be expected of a step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aspect {
    Result,
    Error,
    Answer,
    Tools,
    Approvals,
    Notices,
    ModelNotices,
    Frames,
    Prompt,
    ToolList,
    Messages,
    Context,
    Session,
    Forks,
    Storage,
    View,
    Cards,
    Files,
    Log,
    Crashes,
}

impl Scenario {
    pub fn read(file: PathBuf) -> Result<Self> {
        let text = read_text(&file)?;
        let parsed = toml_text::parse(&text).map_err(|error| mistake_in(&file, error))?;
        let scenario = Self { file, text, ..parsed };
        for (line, step) in scenario.steps() {
            step.check().map_err(|cause| {
                mistake_in(&scenario.file, format!("the step at line {line} {cause}"))
            })?;
        }
        if scenario.steps().all(|(_, step)| step.expect.is_empty()) {
            return Err(mistake_in(
                &scenario.file,
                "it checks nothing; add a [[step]] with an `expect`",
            ));
        }
        Ok(scenario)
    }

    /// Each with its line.
    pub fn steps(&self) -> impl Iterator<Item = (usize, &Step)> {
        self.step
            .iter()
            .map(|step| (toml_text::line_at(&self.text, step.span().start), step.get_ref()))
    }
}

impl Step {
    fn check(&self) -> Result<(), String> {
        let actions = [
            ("send", self.send.is_some()),
            ("tool", self.tool.is_some()),
            ("remote", self.remote.is_some()),
            ("act", self.act.is_some()),
            ("complete", self.complete.is_some()),
            ("write", self.write.is_some()),
            ("new-session", self.new_session),
            ("restart", self.restart),
        ];
        let taken: Vec<_> =
            actions.iter().filter(|(_, is_set)| *is_set).map(|(key, _)| *key).collect();
        if let [first, second, ..] = taken[..] {
            return Err(format!(
                "has both `{first}` and `{second}`; give each a [[step]] of its own"
            ));
        }
        let details = [
            ("arguments", self.arguments.is_some(), "tool"),
            ("body", self.body.is_some(), "remote"),
            ("target", self.target.is_some(), "act"),
            ("values", self.values.is_some(), "act"),
            ("selection", self.selection.is_some(), "act"),
            ("message", self.message.is_some(), "act"),
            ("draft", self.draft.is_some(), "act"),
        ];
        match details.iter().find(|(_, is_set, action)| *is_set && !taken.contains(action)) {
            Some((key, _, action)) => Err(format!("has `{key}`, which goes only with `{action}`")),
            None => Ok(()),
        }
    }

    /// Those that it expects something of, or saves something from.
    pub fn aspects(&self) -> impl Iterator<Item = Aspect> {
        let heads = self.save.values().filter_map(|pointer| pointer.split('/').nth(1));
        let saved = heads.filter_map(|head| serde_json::from_value(head.into()).ok());
        self.expect.keys().copied().chain(saved)
    }
}

impl Aspect {
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }
}

/// What the user answers to the questions of one step.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "give a text, or a list with one for each question")]
pub enum Replies {
    Always(String),
    InTurn(Vec<String>),
}

impl Replies {
    pub fn nth(&self, index: usize) -> Option<&String> {
        match self {
            Self::Always(text) => Some(text),
            Self::InTurn(texts) => texts.get(index),
        }
    }
}
