//! Whole processes, beside pi, on the same mock model in the same git checkout.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

use sideroom_test_support::{MockModel, Output, Reply, Value, World, json};
use wait4::Wait4;

use crate::report::{Target, Unit, alternate, row};
use crate::{binary, peer};

/// As little as a hook, a command and prompt text can be in pi.
const PI_EXTENSIONS: [&str; 3] = [
    r#"pi.on("tool_call", (call) => (call.toolName === "forbidden" ? { block: true } : undefined));"#,
    r#"pi.registerCommand("hello", { description: "Greet", handler: async () => {} });"#,
    r#"pi.on("before_agent_start", (event) => ({ systemPrompt: event.systemPrompt + "\nBe brief." }));"#,
];

struct Spent {
    wall: f64,
    /// With the children that it waited for.
    cpu: f64,
    peak_bytes: f64,
}

pub fn one_message() {
    let rig = Rig::new(0, "", Value::Null, "");
    let rounds = alternate(15, || rig.ours().wall, || rig.pi().wall);
    row("`run`, one message", "pi", Unit::Seconds, Target::Beats(15.0), rounds);
}

pub fn first_launch() {
    let rig = Rig::new(0, "", Value::Null, "");
    let cold = || {
        fs::remove_dir_all(&rig.world.home).unwrap();
        rig.ours().wall
    };
    row(
        "The same with an empty home",
        "pi, warm",
        Unit::Seconds,
        Target::Beats(1.0),
        alternate(9, cold, || rig.pi().wall),
    );
}

pub fn reads() {
    let rig = Rig::new(200, "read", json!({ "path": "a.txt" }), "a line of the file");
    let rounds = alternate(7, || rig.ours(), || rig.pi());
    let of =
        |figure: fn(&Spent) -> f64| rounds.iter().map(move |(ours, pi)| (figure(ours), figure(pi)));
    row("200 reads: CPU", "pi", Unit::Seconds, Target::Beats(8.0), of(|it| it.cpu));
    row("200 reads: wall", "pi", Unit::Seconds, Target::Beats(3.0), of(|it| it.wall));
    row("200 reads: peak memory", "pi", Unit::Bytes, Target::Beats(5.0), of(|it| it.peak_bytes));
}

pub fn commands() {
    let rig = Rig::new(100, "bash", json!({ "command": "echo $((6 * 7))nd" }), "42nd");
    let rounds = alternate(7, || rig.ours().wall, || rig.pi().wall);
    row(
        "100 `echo` commands, confined",
        "pi, unconfined",
        Unit::Seconds,
        Target::Beats(1.5),
        rounds,
    );
}

struct Rig {
    world: World,
}

impl Rig {
    /// The model makes one call `steps` times, and says "Done." only if each result held `expected`.
    fn new(steps: usize, tool: &'static str, arguments: Value, expected: &'static str) -> Self {
        let mut world = World::cold(binary());
        world.model = MockModel::for_benchmark(move |request| match request.results {
            so_far if so_far < steps => Reply::call(tool, &arguments),
            _ if String::from_utf8_lossy(request.body).matches(expected).count() >= steps => {
                Reply::text("Done.")
            }
            _ => Reply::text("A tool has failed."),
        });
        world.write("a.txt", "a line of the file, and some more\n".repeat(30));
        Output::of(world.program("git").args(["init", "--quiet"])).succeeds();
        let models = [json!({ "id": "mock", "contextWindow": 1_000_000 })];
        let (url, key) = (world.model.base_url(), "sk-mock-0123456789");
        let provider =
            json!({ "baseUrl": url, "api": "openai-completions", "apiKey": key, "models": models });
        world.write(
            world.root.join("pi/models.json"),
            json!({ "providers": { "mock": provider } }).to_string(),
        );
        for (number, body) in PI_EXTENSIONS.iter().enumerate() {
            world.write(
                world.root.join(format!("pi-{number}.ts")),
                format!("export default function (pi) {{ {body} }}"),
            );
        }
        Self { world }
    }

    fn ours(&self) -> Spent {
        self.measure(self.world.command(&["run", "--model", "openai/mock", "Go"]))
    }

    fn pi(&self) -> Spent {
        let mut pi = self.world.program(peer("tools/bin/node"));
        pi.arg(peer("pi/node_modules/.bin/pi")).args(["--model", "mock/mock"]);
        pi.env("PI_OFFLINE", "1").env("PI_CODING_AGENT_DIR", self.world.root.join("pi"));
        pi.env("NODE_COMPILE_CACHE", self.world.root.join("node-cache"));
        for number in 0..PI_EXTENSIONS.len() {
            pi.arg("-e").arg(self.world.root.join(format!("pi-{number}.ts")));
        }
        pi.args(["-p", "Go"]);
        self.measure(pi)
    }

    fn measure(&self, mut command: Command) -> Spent {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.world.root.join(name));
        command
            .stdin(Stdio::null())
            .stdout(File::create(&stdout).unwrap())
            .stderr(File::create(&stderr).unwrap());
        let started = Instant::now();
        let used = command.spawn().unwrap().wait4().unwrap().rusage;
        let wall = started.elapsed().as_secs_f64();
        let [stdout, stderr] = [stdout, stderr].map(|file| fs::read_to_string(file).unwrap());
        assert_eq!(stdout.trim(), "Done.", "{:?} said: {stderr:.2000}", command.get_program());
        Spent { wall, cpu: (used.utime + used.stime).as_secs_f64(), peak_bytes: used.maxrss as f64 }
    }
}
