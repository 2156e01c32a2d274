//! Script plugins: from a save to the new answer beside pi's reload, and many of them installed.

use std::cell::Cell;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use sideroom_test_support::{Output, Server, TOKEN, Value};

use crate::binary;
use crate::reload::turn_with;
use crate::report::{Target, alternate, row, seconds};
use crate::rig::{Rig, repeating};
use crate::turns::GO;

/// An author does not save twice in an instant, so each side may first finish its idle work.
const BETWEEN_SAVES: Duration = Duration::from_millis(100);

/// It does what the templates do, and can reload pi.
const PI_EXTENSION: &str = r#"import { Type } from "typebox";
const greeting: string = "Hello";
export default function (pi: any) {
  pi.registerTool({
    name: "demo_greet", label: "Greet", description: "Greet someone by name.",
    parameters: Type.Object({ name: Type.String() }),
    execute: async (_: string, { name }: any) => ({ content: [{ type: "text", text: `${greeting}, ${name}!` }] }),
  });
  pi.registerCommand("demo", { handler: async (_: string, ctx: any) => ctx.ui.notify(`${greeting}!`) });
  pi.registerCommand("again", { handler: (_: string, ctx: any) => ctx.reload() });
}
"#;

pub fn save_typescript() {
    save_to_live("TypeScript", "ts", "plugin.ts");
}

pub fn save_python() {
    save_to_live("Python", "python", "plugin.py");
}

fn save_to_live(language: &str, option: &str, source: &str) {
    let rig = Rig::new(repeating(0, "", Value::Null, "")).with_pi_extensions(0);
    let world = &rig.world;
    world.sideroom(&["plugin", "new", "demo", "--lang", option]).succeeds();
    let folder = world.workspace.join("demo");
    // With the user's own environment, in which Python's engine can be built.
    let sideroom = || {
        let mut command = Command::new(binary());
        command.current_dir(&folder).env("SIDEROOM_HOME", &world.home).env("SIDEROOM_TOKEN", TOKEN);
        command
    };
    assert!(sideroom().args(["plugin", "build"]).output().is_ok_and(|it| it.status.success()));
    let saves = Cell::new(0);
    let edited = |original: &str| {
        let greeting = format!("Hello{}", saves.replace(saves.get() + 1));
        (original.replace("\"Hello\"", &format!("{greeting:?}")), greeting)
    };

    let mut serve = sideroom();
    serve.args(["--plugin", "."]);
    let (server, original) =
        (Server::start(serve, &folder), fs::read_to_string(folder.join(source)).unwrap());
    let ours = || {
        let (mut events, (text, greeting)) = (server.events(), edited(&original));
        std::thread::sleep(BETWEEN_SAVES);
        seconds(|| {
            fs::write(folder.join(source), text).unwrap();
            events.wait_for("host.plugins");
            while server.remote("demo/hello", "{}").ok()["greeting"] != greeting.as_str() {
                events.wait_for("host.plugins");
            }
        })
    };

    let extension = world.write("../demo.ts", PI_EXTENSION);
    let mut pi = rig.pi_command();
    pi.args(["--mode", "rpc", "--no-session", "-e"]).arg(&extension);
    let mut pi = pi.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) =
        (pi.stdin.take().unwrap(), BufReader::new(pi.stdout.take().unwrap()).lines());
    let mut prompt = |message: &str| {
        writeln!(input, r#"{{"type":"prompt","message":"{message}"}}"#).unwrap();
        let lines = lines.by_ref().map(Result::unwrap);
        lines.take_while(|line| !line.contains(r#""type":"response""#)).collect::<String>()
    };
    let theirs = || {
        let (text, greeting) = edited(PI_EXTENSION);
        std::thread::sleep(BETWEEN_SAVES);
        seconds(|| {
            fs::write(&extension, text).unwrap();
            prompt("/again");
            assert!(prompt("/demo").contains(&format!("{greeting}!")));
        })
    };
    let work = format!("Save to live, {language}");
    row(&work, "pi's reload, with no watcher", Target::Beats(1.0), alternate(31, ours, theirs));
    drop((server, input));
    pi.wait().unwrap();
    turn_with(language, &folder);
}

pub fn installed() {
    let [with, without] = [(); 2].map(|()| Rig::new(repeating(0, "", Value::Null, "")));
    for number in 0..20 {
        let source = format!(
            "import {{ beforeTool, command, tool }} from 'sideroom';
            tool('tool_{number}', {{ description: 'Greet someone.', run: () => 'Hello' }});
            command('hello-{number}', () => 'Hello');
            beforeTool('bash', () => undefined);"
        );
        let file = with.world.write(format!("../script-{number}.ts"), source);
        Output::of(with.world.command(&["plugin", "install", "--yes"]).arg(file)).succeeds();
    }
    let rounds = alternate(31, || with.ours(GO).wall, || without.ours(GO).wall);
    row("`run`, one message, with 20 scripts installed", "with none", Target::Within(1.2), rounds);
}
