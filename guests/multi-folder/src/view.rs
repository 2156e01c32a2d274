//! One panel, for a session's header and the new-session page alike.

use sideroom_sdk::view::{Action, Field, FieldKind, Form, Interaction, Node, Reaction, Slot, Tone};
use sideroom_sdk::{Call, Failure, Place, Result, Value, Views};

use crate::MultiFolder;
use crate::folders::{self, Folder, Request};

const PANEL: &str = "folders";

struct Words {
    title: &'static str,
    about: &'static str,
    primary: &'static str,
    read_only: &'static str,
    instructions: &'static str,
    vanished: &'static str,
    remove: &'static str,
    path: &'static str,
    add: &'static str,
}

const ENGLISH: Words = Words {
    title: "Folders",
    about: "Every session of this workspace can also work in the folders that you add.",
    primary: "Primary",
    read_only: "Read-only",
    instructions: "Use its AGENTS.md",
    vanished: "Missing",
    remove: "Remove",
    path: "Folder",
    add: "Add folder",
};

const CHINESE: Words = Words {
    title: "工作目录",
    about: "此工作区的所有会话都可以在你添加的目录中工作。",
    primary: "主目录",
    read_only: "只读",
    instructions: "使用其 AGENTS.md",
    vanished: "已不存在",
    remove: "移除",
    path: "目录",
    add: "添加目录",
};

impl Views for MultiFolder {
    fn render(call: &Call, place: &Place) -> Result<Vec<Slot>> {
        let words = if call.speaks("zh") { CHINESE } else { ENGLISH };
        let folders = folders::stored(&place.workspace).get()?;
        let primary = vec![
            Node::text(&place.workspace, Tone::Normal),
            Node::badge(words.primary, Tone::Primary),
        ];
        let mut rows = vec![Node::row(primary)];
        rows.extend(folders.iter().map(|folder| row(&words, folder)));
        let fields = vec![
            Field::new("path", words.path, FieldKind::Folder),
            Field::new("readOnly", words.read_only, FieldKind::Checkbox),
            Field::new("instructions", words.instructions, FieldKind::Checkbox),
        ];
        let form = Form { fields, submit: words.add.into(), action: Action::new("add") };
        let panel = vec![Node::text(words.about, Tone::Muted), Node::list(rows), Node::Form(form)];
        Ok(vec![
            Slot::header_action(words.title, PANEL, folders.len()),
            Slot::panel(PANEL, words.title, panel),
        ])
    }

    fn act(call: &Call, place: &Place, interaction: Interaction) -> Result<Reaction> {
        let Interaction { action, values, .. } = interaction;
        let request = match (action.name.as_str(), action.target) {
            ("add", _) => Request::Add(Folder {
                path: values.get("path").and_then(Value::as_str).unwrap_or_default().trim().into(),
                read_only: values.get("readOnly").and_then(Value::as_bool) == Some(true),
                instructions: values.get("instructions").and_then(Value::as_bool) == Some(true),
            }),
            ("remove", Some(path)) => Request::Remove { path },
            (name, _) => return Err(Failure::unknown(name)),
        };
        folders::handle(call, &place.workspace, &request).map(|_| Reaction::default())
    }
}

fn row(words: &Words, folder: &Folder) -> Node {
    let mut cells = vec![Node::text(&folder.path, Tone::Normal)];
    cells.extend(folder.read_only.then(|| Node::badge(words.read_only, Tone::Muted)));
    cells.extend(folder.instructions.then(|| Node::badge("AGENTS.md", Tone::Muted)));
    cells.extend(folder.has_vanished().then(|| Node::badge(words.vanished, Tone::Warning)));
    cells.push(Node::button(words.remove, Action::on("remove", &folder.path)));
    Node::row(cells)
}
