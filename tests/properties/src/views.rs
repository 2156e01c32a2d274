//! The JSON tree that a plugin renders.

use serde_json::{Value, json};
use sideroom_view::{Node, Slot};

use crate::Input;

const SYNTAX: [&str; 12] =
    ["{", "}", "[", "]", ",", ":", "\"", "null", "-1", "1e999", "\\ud83d", "\"type\":\"row\","];

pub fn check(input: &mut Input) {
    let mut count = 0;
    let children = input.list(4, |input| node(input, 4, &mut count));
    let depth = input.pick(&[0, 0, 0, 0, 0, 0, 10, 100]);
    let children = (0..depth).fold(children, |it, _| vec![json!({"type": "row", "children": it})]);
    let json = json!([
        {"type": "from-a-later-version", "panel": 1},
        {"type": "panel", "id": "a", "title": input.text(3, &[]), "children": children},
    ]);
    let json = json.to_string();

    // What a reader does not know, it skips; what nests too deep is refused before it is walked.
    match parse(&json).as_deref() {
        Some([Slot::Unknown, Slot::Panel(panel)]) if depth < 100 => {
            assert_eq!(panel.children.iter().map(Node::count).sum::<usize>(), count + depth);
        }
        None if depth == 100 => {}
        other => panic!("{json} gave {other:?}"),
    }
    // Clients get the host's own encoding, which must mean what the host checked.
    if let Some(slots) = parse(&input.damage(&json, &SYNTAX)) {
        assert_eq!(parse(&json!(slots).to_string()), Some(slots));
    }
}

fn parse(json: &str) -> Option<Vec<Slot>> {
    serde_json::from_str(json).ok()
}

fn node(input: &mut Input, depth: usize, count: &mut usize) -> Value {
    *count += 1;
    let text = input.text(4, &["<b>", "\"", "\\", "\u{1b}"]);
    let tone = input.pick(&["muted", "danger", "from-a-later-version"]);
    let action = json!({"name": text, "target": input.flag().then_some("a")});
    match input.up_to(9) {
        0 => json!({"type": "text", "text": text, "tone": tone}),
        1 => json!({"type": "markdown", "text": text, "from-a-later-version": [1]}),
        2 => json!({"type": "badge", "text": text}),
        3 => json!({"type": "quote", "anchor": {"exact": text, "occurrence": input.byte()}}),
        4 => json!({"type": "button", "label": text, "action": action, "tone": tone}),
        5 => {
            let kinds = ["text", "checkbox", "folder", "from-a-later-version"];
            let fields =
                input.list(3, |it| json!({"name": "a", "label": text, "kind": it.pick(&kinds)}));
            *count += fields.len();
            json!({"type": "form", "fields": fields, "submit": text, "action": action})
        }
        6 => json!({"type": "conversation", "draft": text, "placeholder": text, "send": action}),
        7 | 8 if depth > 0 => {
            let children = input.list(3, |input| node(input, depth - 1, count));
            json!({"type": input.pick(&["row", "list"]), "children": children})
        }
        _ => json!({"type": "from-a-later-version", "children": text}),
    }
}
