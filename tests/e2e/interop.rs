//! Against a model server that is not ours: `npm ci --prefix tests/interop`, then `--ignored`.

use std::process::Command;

use sideroom_test_support::*;

use crate::common::*;
use crate::world;

struct Aimock {
    url: String,
    _process: Process,
}

impl Aimock {
    /// The first fixture that matches a request answers it.
    fn start(world: &World, fixtures: Value) -> Self {
        let script = in_checkout("tests/interop/node_modules/@copilotkit/aimock/dist/cli.js");
        assert!(script.exists(), "run `npm ci --prefix tests/interop` first");
        let file = world.write("../fixtures.json", json!({ "fixtures": fixtures }).to_string());
        let mut node = world.program("node");
        node.arg(script).args(["--port", "0", "--chunk-size", "7", "--fixtures"]).arg(file);
        let mut process = Process::spawn(&mut node);
        let url = process.wait_until(|output| {
            Some(output.stdout.split_once("listening on ")?.1.split_once('\n')?.0.to_owned())
        });
        Self { url, _process: process }
    }

    fn run(&self, mut command: Command) -> Output {
        command.env("OPENAI_BASE_URL", format!("{}/v1", self.url));
        Output::of(command.env("ANTHROPIC_BASE_URL", &self.url)).succeeds()
    }
}

fn calling(when: Value, id: &str, name: &str, arguments: Value) -> Value {
    let call = json!({ "id": id, "name": name, "arguments": arguments.to_string() });
    json!({ "match": when, "response": { "toolCalls": [call] } })
}

fn saying(when: Value, content: &str) -> Value {
    json!({ "match": when, "response": { "content": content } })
}

fn asked(text: &str) -> Value {
    json!({ "userMessage": text, "hasToolResult": false })
}

fn answered(id: &str, part: &str) -> Value {
    json!({ "toolCallId": id, "toolResultContains": part })
}

#[test]
#[ignore = "needs Node and `npm ci --prefix tests/interop`"]
fn both_clients_complete_a_streamed_tool_calling_turn() {
    let world = world();
    world.write("notes.txt", "a lighthouse\n");
    let fixtures = json!([
        calling(asked("Read the notes"), "call_read", "read", json!({ "path": "notes.txt" })),
        saying(answered("call_read", "a lighthouse"), "The notes are about a lighthouse."),
    ]);
    let aimock = Aimock::start(&world, fixtures);
    for model in ["openai/gpt-4o", "anthropic/claude-sonnet-4"] {
        let output =
            aimock.run(world.command(&["run", "--json", "--model", model, "Read the notes"]));
        let chunks: Vec<_> =
            output.events("session.text").iter().map(|it| text(&it["text"])).collect();
        assert!(chunks.len() > 1, "{output}");
        assert_eq!(chunks.concat(), "The notes are about a lighthouse.");
    }
}

#[test]
#[ignore = "needs Node and `npm ci --prefix tests/interop`"]
fn the_main_job_runs_in_a_git_checkout() {
    let world = world();
    let (origin, second) = (world.folder("origin"), world.folder("second"));
    world.write(origin.join("sum.sh"), "echo $(($1 - $2))\n");
    world.write(origin.join("test.sh"), "[ \"$(sh sum.sh 2 3)\" = 5 ] && echo passed\n");
    git_init(&world, &origin);
    shell(&world, "git clone -q ../origin .");

    let edit = json!({ "path": "sum.sh", "old_text": "$1 - $2", "new_text": "$1 + $2" });
    let test = json!({ "command": "sh test.sh && git commit -qam 'Fix the sum'" });
    let report = second.join("report.txt");
    let fixtures = json!([
        calling(asked("Fix sum.sh"), "call_read", "read", json!({ "path": "sum.sh" })),
        calling(answered("call_read", "$1 - $2"), "call_edit", "edit", edit),
        calling(answered("call_edit", "sum.sh"), "call_test", "bash", test),
        saying(answered("call_test", "passed"), "It subtracted. The test passes now."),
        saying(asked("Which file?"), "It was sum.sh."),
        saying(asked("Since when?"), "Since the first commit."),
        calling(asked("Write a report"), "call_write", "write", writing(&report)),
        saying(answered("call_write", "report.txt"), "Reported."),
    ]);
    let output = Aimock::start(&world, fixtures).run(world.command(&[
        "run",
        "--model",
        "openai/gpt-4o",
        "Fix sum.sh",
        "/side Which file?",
        "/aside \"It subtracted\" Since when?",
        &format!("/multi-folder add {}", second.display()),
        "Write a report",
    ]));
    for answer in ["The test passes now.", "It was sum.sh.", "Since the first commit.", "Reported."]
    {
        assert_contains(&output.stdout, answer);
    }
    assert_eq!(
        shell(&world, "sh test.sh; git status -s; git log -1 --format=%s"),
        "passed\nFix the sum\n"
    );
    assert_eq!(world.read(report).unwrap(), "written\n");
}
