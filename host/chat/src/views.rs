//! The plugins' views of the open session, sorted by where they appear.

use std::collections::HashMap;
use std::sync::Arc;

use sideroom_protocol::RenderedView;
use sideroom_protocol::view::{
    Action, Anchor, Button, Conversation, FieldKind, Form, Node, Select, Slot, Tone, WidgetPosition,
};

use crate::draw::Sheet;

#[derive(Default)]
pub struct Views {
    /// Those with a header action first. A widget can be opened as a panel, and so is among them.
    pub panels: Vec<Panel>,
    pub selection_actions: Vec<Offer>,
    pub marks: Arc<[Mark]>,
    pub statuses: Vec<(String, Tone)>,
    /// Each with the letter that takes it, together with Alt.
    pub shortcuts: Vec<(char, Offer)>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct PanelId {
    pub plugin: String,
    pub name: String,
}

pub struct Panel {
    pub id: PanelId,
    pub title: String,
    /// The label of its header action.
    pub tab: Option<String>,
    pub nodes: Vec<Node>,
    /// In the order of the nodes.
    pub controls: Vec<Control>,
    pub widget: Option<Widget>,
}

/// How a panel appears beside the composer while it is not open.
pub struct Widget {
    pub position: WidgetPosition,
    /// As last laid out, with the width for which that was.
    pub sheet: Option<(usize, Sheet)>,
}

/// Something that can be done with a picked message, or by a shortcut.
#[derive(Clone)]
pub struct Offer {
    pub plugin: String,
    pub label: String,
    pub action: Action,
    /// A question that the user must say yes to first.
    pub confirm: Option<String>,
}

#[derive(Clone, PartialEq)]
pub struct Mark {
    pub plugin: String,
    pub label: String,
    pub action: Action,
    pub anchor: Anchor,
}

/// A part of a panel that can have the focus.
#[derive(Clone)]
pub struct Control {
    /// Stays the same from one rendering to the next. It also names what is typed into it.
    pub key: String,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    Button(Button),
    Quote(Anchor),
    Field(FieldKind, Arc<KeyedForm>),
    Submit(Arc<KeyedForm>),
    Conversation(Conversation),
    Select(Select),
}

pub struct KeyedForm {
    pub form: Form,
    /// Of each field.
    pub keys: Vec<String>,
}

impl Views {
    pub fn new(session: &str, rendered: Vec<RenderedView>) -> Self {
        let (mut views, mut marks, mut tabs) = (Self::default(), Vec::new(), Vec::new());
        for RenderedView { plugin, slots, .. } in rendered {
            for slot in slots {
                let plugin = plugin.clone();
                match slot {
                    Slot::Panel(it) => {
                        let id = PanelId { plugin, name: it.id };
                        views.panels.push(Panel::new(session, id, it.title, it.children))
                    }
                    Slot::Widget(it) => {
                        let id = PanelId { plugin, name: it.id };
                        let widget = Some(Widget { position: it.position, sheet: None });
                        let panel = Panel::new(session, id, it.title, it.children);
                        views.panels.push(Panel { widget, ..panel })
                    }
                    Slot::Status { text, tone } => views.statuses.push((text, tone)),
                    Slot::Shortcut { key, label, action } => {
                        let offer = Offer { plugin, label, action, confirm: None };
                        views.shortcuts.extend(key.chars().last().map(|letter| (letter, offer)))
                    }
                    Slot::HeaderAction { label, panel, badge } => {
                        let badge = badge.map(|badge| format!(" ({badge})")).unwrap_or_default();
                        tabs.push((PanelId { plugin, name: panel }, label + &badge));
                    }
                    Slot::SelectionAction { label, action } => {
                        views.selection_actions.push(Offer { plugin, label, action, confirm: None })
                    }
                    Slot::TextMark { anchor, label, action } => {
                        marks.push(Mark { plugin, label, action, anchor })
                    }
                    Slot::Unknown => {}
                }
            }
        }
        for panel in &mut views.panels {
            panel.tab = tabs.iter().find(|(id, _)| *id == panel.id).map(|(_, tab)| tab.clone());
        }
        views.panels.sort_by_key(|panel| panel.tab.is_none());
        Self { marks: marks.into(), ..views }
    }

    /// Whether any is always in view, and so may tell of the session's turns or settings.
    pub fn follow_the_session(&self) -> bool {
        !self.statuses.is_empty() || self.panels.iter().any(|panel| panel.widget.is_some())
    }

    pub fn controls(&self) -> impl Iterator<Item = &Control> {
        self.panels.iter().flat_map(|panel| &panel.controls)
    }
}

impl Panel {
    pub fn new(session: &str, id: PanelId, title: String, nodes: Vec<Node>) -> Self {
        let mut finder = Finder {
            scope: format!("{session} {}", id.plugin),
            seen: HashMap::new(),
            found: Vec::new(),
        };
        finder.visit(&nodes);
        Self { id, title, tab: None, nodes, controls: finder.found, widget: None }
    }

    /// Its buttons, for a card, in which nothing can have the focus.
    pub fn offers(&self) -> impl Iterator<Item = Offer> {
        self.controls.iter().filter_map(|control| match &control.kind {
            Kind::Button(button) => Some(Offer::of(self.id.plugin.clone(), button.clone())),
            _ => None,
        })
    }

    /// Where the focus goes first: to where one can type, if there is such a place.
    pub fn first_control(&self) -> Option<&Control> {
        self.controls.iter().find(|control| control.takes_text()).or(self.controls.first())
    }
}

impl Offer {
    pub fn of(plugin: String, Button { label, action, confirm, .. }: Button) -> Self {
        Self { plugin, label, action, confirm }
    }
}

impl Control {
    pub fn takes_text(&self) -> bool {
        matches!(
            self.kind,
            Kind::Conversation(_) | Kind::Field(FieldKind::Text | FieldKind::Folder, _)
        )
    }

    pub fn session(&self) -> Option<&str> {
        match &self.kind {
            Kind::Conversation(conversation) => conversation.session.as_deref(),
            _ => None,
        }
    }
}

struct Finder {
    scope: String,
    seen: HashMap<String, usize>,
    found: Vec<Control>,
}

impl Finder {
    fn visit(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Row { children } | Node::List { children } => self.visit(children),
                Node::Button(it) => self.add(format!("{:?}", it.action), Kind::Button(it.clone())),
                Node::Quote { anchor } => self.add("quote".into(), Kind::Quote(anchor.clone())),
                Node::Conversation(it) => {
                    self.add(format!("draft {}", it.draft), Kind::Conversation(it.clone()))
                }
                Node::Form(form) => {
                    let name = format!("form {:?}", form.action);
                    let keys = form.fields.iter().map(|it| self.key(format!("{name} {}", it.name)));
                    let keyed = Arc::new(KeyedForm { form: form.clone(), keys: keys.collect() });
                    self.found.extend(form.fields.iter().zip(&keyed.keys).map(|(field, key)| {
                        Control { key: key.clone(), kind: Kind::Field(field.kind, keyed.clone()) }
                    }));
                    self.add(name, Kind::Submit(keyed));
                }
                Node::Select(it) => {
                    self.add(format!("select {:?}", it.action), Kind::Select(it.clone()))
                }
                Node::Text { .. }
                | Node::Markdown { .. }
                | Node::Badge { .. }
                | Node::Table { .. }
                | Node::Diff { .. }
                | Node::Code { .. }
                | Node::Progress { .. }
                | Node::Lines { .. }
                | Node::Unknown => {}
            }
        }
    }

    fn add(&mut self, name: String, kind: Kind) {
        let key = self.key(name);
        self.found.push(Control { key, kind });
    }

    /// Tells equal controls apart by their order.
    fn key(&mut self, name: String) -> String {
        let count = self.seen.entry(name.clone()).or_default();
        *count += 1;
        format!("{} {count} {name}", self.scope)
    }
}
