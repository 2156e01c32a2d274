//! Whole processes, ours and pi's, on the same mock model in the same git checkout.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

use sideroom_test_support::{KEY, MockModel, Output, Reply, Value, World, json};
use wait4::Wait4;

use crate::{binary, peer};

/// As little as a hook, a command and prompt text can be in pi. `N` keeps their names apart.
const PI_EXTENSIONS: [&str; 3] = [
    r#"pi.on("tool_call", (call) => (call.toolName === "forbidden" ? { block: true } : undefined));"#,
    r#"pi.registerCommand("helloN", { description: "Greet", handler: async () => {} });"#,
    r#"pi.on("before_agent_start", (event) => ({ systemPrompt: event.systemPrompt + "\nBe brief." }));"#,
];

/// Each turns off work that these rows do not need.
const PI_SETTINGS: [&str; 4] =
    ["--no-extensions", "--no-mcp", "--no-themes", "--no-prompt-templates"];

pub struct Spent {
    pub wall: f64,
    /// With the children that it waited for.
    pub cpu: f64,
    pub peak_bytes: f64,
}

pub struct Rig {
    pub world: World,
    pi_extensions: usize,
}

/// It calls one tool `steps` times, and says "Done." only if each result held `expected`. The
/// arguments follow from the step's number, as a turn that repeats the very same call is ended.
pub fn stepping(
    steps: usize,
    tool: &'static str,
    arguments: impl Fn(usize) -> Value + Send + Sync + 'static,
    expected: &'static str,
) -> MockModel {
    MockModel::for_benchmark(move |request| match request.results {
        so_far if so_far < steps => Reply::call(tool, arguments(so_far)),
        _ => done_if(String::from_utf8_lossy(request.body).matches(expected).count() >= steps),
    })
}

/// [`stepping`], for too few steps to need different arguments.
pub fn repeating(
    steps: usize,
    tool: &'static str,
    arguments: Value,
    expected: &'static str,
) -> MockModel {
    stepping(steps, tool, move |_| arguments.clone(), expected)
}

pub fn done_if(has_worked: bool) -> Reply {
    Reply::text(if has_worked { "Done." } else { "A tool has failed." })
}

impl Rig {
    pub fn new(model: MockModel) -> Self {
        let mut world = World::cold(binary());
        world.model = model;
        world.write("a.txt", "a line of the file, and some more\n".repeat(30));
        Output::of(world.program("git").args(["init", "--quiet"])).succeeds();
        let models = [json!({ "id": "mock", "contextWindow": 1_000_000 })];
        let url = world.model.base_url();
        let provider =
            json!({ "baseUrl": url, "api": "openai-completions", "apiKey": KEY, "models": models });
        world.write("../pi/models.json", json!({ "providers": { "mock": provider } }).to_string());
        Self { world, pi_extensions: 0 }.with_pi_extensions(PI_EXTENSIONS.len())
    }

    pub fn with_pi_extensions(self, pi_extensions: usize) -> Self {
        for (number, body) in (0..pi_extensions).zip(PI_EXTENSIONS.iter().cycle()) {
            let body = body.replace('N', &number.to_string());
            let source = format!("export default function (pi) {{ {body} }}");
            self.world.write(format!("../pi-{number}.js"), source);
        }
        Self { pi_extensions, ..self }
    }

    pub fn ours(&self, arguments: &[&str]) -> Spent {
        self.turn(self.world.command(&[&["run", "--model", "openai/mock"], arguments].concat()))
    }

    pub fn pi(&self, arguments: &[&str]) -> Spent {
        let mut pi = self.pi_command();
        pi.arg("-p").args(arguments);
        self.turn(pi)
    }

    pub fn pi_command(&self) -> Command {
        let mut pi = self.world.program(peer("tools/bin/node"));
        pi.arg(peer("pi/node_modules/.bin/pi")).args(["--model", "mock/mock"]).args(PI_SETTINGS);
        pi.env("PI_OFFLINE", "1").env("PI_CODING_AGENT_DIR", self.world.root.join("pi"));
        pi.env("NODE_COMPILE_CACHE", self.world.root.join("node-cache"));
        for number in 0..self.pi_extensions {
            pi.arg("-e").arg(self.world.root.join(format!("pi-{number}.js")));
        }
        pi
    }

    /// Also returns what it printed. It must succeed.
    pub fn measure(&self, mut command: Command) -> (Spent, String) {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.world.root.join(name));
        command
            .stdin(Stdio::null())
            .stdout(File::create(&stdout).unwrap())
            .stderr(File::create(&stderr).unwrap());
        let started = Instant::now();
        let ended = command.spawn().unwrap().wait4().unwrap();
        let wall = started.elapsed().as_secs_f64();
        let [stdout, stderr] = [stdout, stderr].map(|file| fs::read_to_string(file).unwrap());
        assert!(ended.status.success(), "{:?} said: {stderr:.2000}", command.get_program());
        let cpu = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
        (Spent { wall, cpu, peak_bytes: ended.rusage.maxrss as f64 }, stdout)
    }

    fn turn(&self, command: Command) -> Spent {
        let (spent, answer) = self.measure(command);
        assert_eq!(answer.trim(), "Done.");
        spent
    }
}
