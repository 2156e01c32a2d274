//! The selection action, the marks and the drawer.

use serde::{Deserialize, Serialize};
use sideroom_sdk::sessions::{Session, WhenBusy};
use sideroom_sdk::view::{Action, Anchor, Conversation, Interaction, Node, Reaction, Slot, Tone};
use sideroom_sdk::{Call, Failure, Place, Result, Views, parse, to_json, ui};

use crate::AsidePlugin;
use crate::aside::{self, Aside};
use crate::words::Words;

const PANEL: &str = "asides";

/// These keep a view well within the host's limit, however many and long the passages are.
const MARKED_BYTES_EACH: usize = 8 * 1024;
const MARKED_BYTES_IN_ALL: usize = 256 * 1024;
const BYTES_AROUND_A_MARK: usize = 256;

/// What the drawer shows. Each client keeps its own.
#[derive(Default, Serialize, Deserialize)]
pub enum Screen {
    #[default]
    List,
    /// Nothing is created until a question is sent.
    Draft(Anchor),
    Open(String),
}

impl Screen {
    pub fn show(&self) {
        ui::show_panel(PANEL, Some(&to_json(self)));
    }

    fn of(place: &Place) -> Self {
        parse(&place.state).unwrap_or_default()
    }
}

impl Views for AsidePlugin {
    fn render(call: &Call, place: &Place) -> Result<Vec<Slot>> {
        let (words, parent) = (Words::of(call), aside::parent()?);
        let asides = Aside::all(call, &parent)?;
        let shown = &asides[..how_many_fit(&asides)];
        let drawer = match Screen::of(place) {
            Screen::Draft(anchor) => Some(conversation(&words, &anchor, None)),
            Screen::Open(id) => {
                Aside::find(&parent, &id).ok().map(|it| conversation(&words, &it.anchor, Some(id)))
            }
            Screen::List => None,
        };
        let drawer = drawer.unwrap_or_else(|| list(&words, shown, asides.len()));
        let mut slots = vec![
            Slot::header_action(words.title, PANEL, asides.len()),
            Slot::SelectionAction { label: words.ask.into(), action: Action::new("draft") },
            Slot::panel(PANEL, words.title, drawer),
        ];
        slots.extend(shown.iter().map(|aside| Slot::TextMark {
            anchor: shortened(&aside.anchor),
            label: format!("{}: {}", words.ask, aside.session.title()),
            action: Action::on("open", aside.session.id()),
        }));
        Ok(slots)
    }

    fn act(call: &Call, place: &Place, interaction: Interaction) -> Result<Reaction> {
        let parent = aside::parent()?;
        let Interaction { action: Action { name, target }, selection, message, .. } = interaction;
        let mut reaction = Reaction::default();
        let next = match (name.as_str(), target, selection, message) {
            ("list", ..) => Screen::List,
            ("open", Some(id), ..) => Screen::Open(id),
            ("draft", _, Some(anchor), _) => draft_or_existing(call, &parent, anchor)?,
            ("ask", target, _, Some(message)) => {
                let aside = match (target, Screen::of(place)) {
                    (Some(id), _) => Aside::find(&parent, &id)?,
                    (None, Screen::Draft(anchor)) => Aside::at(&parent, anchor, None)?,
                    _ => return Err(Failure::invalid("select a passage first")),
                };
                let when_busy = if message.steer { WhenBusy::Steer } else { WhenBusy::Queue };
                aside.session.submit(&message.text, when_busy)?;
                Screen::Open(aside.session.id())
            }
            ("hand-over", Some(id), ..) => {
                Aside::find(&parent, &id)?.send_to_parent(call)?;
                reaction.toast = Some(Words::of(call).handed_over.into());
                Screen::Open(id)
            }
            ("promote", Some(id), ..) => {
                reaction.open_session = Some(Aside::find(&parent, &id)?.session.promote()?);
                Screen::List
            }
            ("delete", Some(id), ..) => Aside::delete(&parent, &id).map(|()| Screen::List)?,
            _ => return Err(Failure::unknown(&name)),
        };
        Ok(Reaction { state: Some(to_json(&next)), show_panel: Some(PANEL.into()), ..reaction })
    }
}

fn draft_or_existing(call: &Call, parent: &Session, anchor: Anchor) -> Result<Screen> {
    let existing = Aside::all(call, parent)?.into_iter().find(|aside| aside.anchor == anchor);
    Ok(existing.map_or(Screen::Draft(anchor), |aside| Screen::Open(aside.session.id())))
}

fn list(words: &Words, shown: &[Aside], total: usize) -> Vec<Node> {
    let item = |Aside { session, anchor }: &Aside| {
        let label = Some(session.title()).filter(|title| !title.is_empty());
        let open =
            Node::button(label.unwrap_or(words.open.into()), Action::on("open", session.id()));
        Node::row(vec![Node::Quote { anchor: shortened(anchor) }, open])
    };
    let footer = if shown.len() < total { words.older } else { words.about };
    vec![Node::list(shown.iter().map(item).collect()), Node::text(footer, Tone::Muted)]
}

fn conversation(words: &Words, anchor: &Anchor, id: Option<String>) -> Vec<Node> {
    let mut buttons = vec![Node::button(words.back, Action::new("list"))];
    if let Some(id) = &id {
        buttons.push(Node::button(words.hand_over, Action::on("hand-over", id)));
        buttons.push(Node::button(words.promote, Action::on("promote", id)));
        buttons.push(Node::danger(words.delete, words.really_delete, Action::on("delete", id)));
    }
    let conversation = Conversation {
        draft: id.clone().unwrap_or("new".into()),
        placeholder: words.placeholder.into(),
        send: Action { name: "ask".into(), target: id.clone() },
        model_picker: true,
        session: id,
    };
    vec![
        Node::row(buttons),
        Node::Quote { anchor: shortened(anchor) },
        Node::Conversation(conversation),
    ]
}

fn how_many_fit(asides: &[Aside]) -> usize {
    let mut bytes = 0;
    let fits = |aside: &&Aside| {
        bytes += BYTES_AROUND_A_MARK + to_json(&shortened(&aside.anchor)).len();
        bytes <= MARKED_BYTES_IN_ALL
    };
    asides.iter().take_while(fits).count()
}

/// Of a very long passage, only the start is marked.
fn shortened(anchor: &Anchor) -> Anchor {
    let mut anchor = anchor.clone();
    if anchor.exact.len() > MARKED_BYTES_EACH {
        anchor.exact.truncate(anchor.exact.floor_char_boundary(MARKED_BYTES_EACH));
        anchor.suffix = None;
    }
    anchor
}
