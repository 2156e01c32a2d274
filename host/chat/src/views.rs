//! The plugins' views of the open session, sorted by where they appear.

use std::collections::HashMap;
use std::sync::Arc;

use sideroom_protocol::RenderedView;
use sideroom_protocol::view::{Action, Anchor, Button, Conversation, FieldKind, Form, Node, Slot};

#[derive(Default)]
pub struct Views {
    /// Those with a header action first.
    pub panels: Vec<Panel>,
    pub selection_actions: Vec<Offer>,
    pub marks: Arc<[Mark]>,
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
}

/// Something that can be done with a picked message.
#[derive(Clone)]
pub struct Offer {
    pub plugin: String,
    pub label: String,
    pub action: Action,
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
                    Slot::Panel(panel) => views.panels.push(Panel::new(session, plugin, panel)),
                    Slot::HeaderAction { label, panel, badge } => {
                        let badge = badge.map(|badge| format!(" ({badge})")).unwrap_or_default();
                        tabs.push((PanelId { plugin, name: panel }, label + &badge));
                    }
                    Slot::SelectionAction { label, action } => {
                        views.selection_actions.push(Offer { plugin, label, action })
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

    pub fn controls(&self) -> impl Iterator<Item = &Control> {
        self.panels.iter().flat_map(|panel| &panel.controls)
    }
}

impl Panel {
    fn new(session: &str, plugin: String, panel: sideroom_protocol::view::Panel) -> Self {
        let mut finder = Finder {
            scope: format!("{session} {plugin}"),
            seen: HashMap::new(),
            found: Vec::new(),
        };
        finder.visit(&panel.children);
        let id = PanelId { plugin, name: panel.id };
        Self { id, title: panel.title, tab: None, nodes: panel.children, controls: finder.found }
    }

    /// Where the focus goes first: to where one can type, if there is such a place.
    pub fn first_control(&self) -> Option<&Control> {
        self.controls.iter().find(|control| control.takes_text()).or(self.controls.first())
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
                Node::Text { .. } | Node::Markdown { .. } | Node::Badge { .. } | Node::Unknown => {}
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
