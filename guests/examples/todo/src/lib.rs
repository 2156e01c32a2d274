use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sideroom_sdk::storage::Scope;
use sideroom_sdk::view::{Action, Interaction, Node, Reaction, Slot, Tone};
use sideroom_sdk::{Call, Commands, Place, Result, Stored, Tool, Tools, Views, clip, ui};

struct Todo;

sideroom_sdk::export!(Todo: Tools, Commands, Views);

const PANEL: &str = "tasks";

#[derive(Serialize, Deserialize, JsonSchema)]
struct Task {
    /// One short line.
    text: String,
    #[serde(default)]
    done: bool,
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// All of them, in order. This replaces the list.
    tasks: Vec<Task>,
}

fn stored(call: &Call) -> Stored<Vec<Task>> {
    Stored::new(Scope::Session(call.session_id().unwrap_or_default()), "tasks")
}

fn as_text(tasks: &[Task]) -> String {
    let line = |task: &Task| format!("[{}] {}", if task.done { 'x' } else { ' ' }, task.text);
    if tasks.is_empty() {
        "No tasks.".into()
    } else {
        tasks.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

impl Tools for Todo {
    fn tools() -> Vec<Tool> {
        let about = "Keeps the list of steps of a long job, which the user sees. Update it as you finish each.";
        vec![Tool::new("todo_write", about, |call, List { tasks }| {
            stored(call).set(&tasks)?;
            ui::invalidate();
            Ok(as_text(&tasks))
        })]
    }
}

impl Commands for Todo {
    fn run_command(call: &Call, _: &str, _: &str) -> Result<String> {
        ui::show_panel(PANEL, None);
        Ok(as_text(&stored(call).get()?))
    }
}

impl Views for Todo {
    fn render(call: &Call, _: &Place) -> Result<Vec<Slot>> {
        let tasks = stored(call).get()?;
        if tasks.is_empty() {
            return Ok(Vec::new());
        }
        let row = |Task { text, done }: &Task| {
            let (label, tone) =
                if *done { ("Reopen", Tone::Muted) } else { ("Done", Tone::Normal) };
            // By its text, since the model may have reordered the list since this was drawn.
            Node::row(vec![Node::text(text, tone), Node::button(label, Action::on("toggle", text))])
        };
        let open = tasks.iter().filter(|task| !task.done).count();
        let list = Node::list(tasks.iter().map(row).collect());
        Ok(vec![Slot::header_action("Tasks", PANEL, open), Slot::panel(PANEL, "Tasks", vec![list])])
    }

    fn act(call: &Call, _: &Place, interaction: Interaction) -> Result<Reaction> {
        let chosen = interaction.action.target.unwrap_or_default();
        let list = stored(call).update(|tasks| {
            if let Some(task) = tasks.iter_mut().find(|task| task.text == chosen) {
                task.done = !task.done;
            }
            Ok(as_text(tasks))
        })?;
        let news = format!("The user has changed the tasks:\n{}", clip(&list, 16 * 1024));
        call.tell_model(Some("tasks"), &news)?;
        Ok(Reaction::default())
    }
}
