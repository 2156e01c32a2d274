use serde::Deserialize;
use sideroom_sdk::tools::Output;
use sideroom_sdk::{Call, ToolHooks, Value, Verdict, clip, files, parse};

struct Notebook;

sideroom_sdk::export!(Notebook: ToolHooks);

const OUTPUT_BYTES: usize = 2_000;

#[derive(Deserialize)]
struct Read {
    path: String,
    offset: Option<u64>,
}

impl ToolHooks for Notebook {
    /// What this cannot show, such as a damaged notebook, is left to the real `read`.
    fn before_tool(_: &Call, _: &str, arguments: &str) -> Verdict {
        let read = parse::<Read>(arguments)
            .ok()
            .filter(|it| it.path.ends_with(".ipynb") && it.offset.is_none());
        let text = read.and_then(|read| cells(&read.path));
        text.map_or(Verdict::Pass, |text| Verdict::Answer(Output { text, is_error: false }))
    }
}

fn cells(path: &str) -> Option<String> {
    let notebook: Value = parse(&String::from_utf8(files::read(path).ok()?).ok()?).ok()?;
    let mut text =
        String::from("A notebook, as cells. To edit it, read its JSON with `offset: 1`.\n");
    for (number, cell) in (1..).zip(notebook["cells"].as_array()?) {
        text += &format!(
            "\n# Cell {number}: {}\n{}\n",
            cell["cell_type"].as_str()?,
            joined(&cell["source"])
        );
        for output in cell["outputs"].as_array().into_iter().flatten() {
            let shown = match output["output_type"].as_str()? {
                "stream" => joined(&output["text"]),
                "error" => format!("{}: {}", joined(&output["ename"]), joined(&output["evalue"])),
                _ => joined(&output["data"]["text/plain"]),
            };
            text += &format!("## Output\n{}\n", clip(shown.trim_end(), OUTPUT_BYTES));
        }
    }
    Some(text)
}

/// The format allows a text or a list of its lines.
fn joined(value: &Value) -> String {
    match value {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().unwrap_or_default().into(),
    }
}
