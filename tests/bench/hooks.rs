//! A before-tool hook through the runtime's whole dispatch, beside Extism.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use sideroom_api::{Author, Call, Clearance, Limits, Plugins};
use sideroom_runtime::{Package, Runtime, SettingValues};
use tempfile::TempDir;

use crate::peer;
use crate::report::{Target, alternate, row, seconds};

const ROUNDS: usize = 15;

const SCRIPT_GUARD: &str = r#"import { beforeTool } from "sideroom";
beforeTool("*", (use) => (use.name === "forbidden" || !use.arguments ? { deny: "no" } : undefined));"#;

pub fn hook() {
    let (ours, mut extism) = (Ours::new(), Extism::start());
    for (size, bytes, target) in [("64 B", 64, 5.0), ("1 KiB", 1024, 5.0), ("64 KiB", 65536, 25.0)]
    {
        let (arguments, repeats) = (arguments_of(bytes), if bytes > 1024 { 1000 } else { 10_000 });
        let rounds = alternate(
            ROUNDS,
            || ours.time(repeats, &arguments),
            || extism.time("hook", repeats, &arguments),
        );
        row(&format!("A before-tool hook, {size}"), "Extism", Target::Beats(target), rounds);
    }
}

pub fn script_hook() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("bench-guard.ts");
    std::fs::write(&script, SCRIPT_GUARD).unwrap();
    let (ours, mut extism, arguments) = (Ours::with(&script), Extism::start(), arguments_of(1024));
    let rounds = alternate(
        ROUNDS,
        || ours.time(10_000, &arguments),
        || extism.time("hook", 10_000, &arguments),
    );
    row("A script's before-tool hook, 1 KiB", "Extism, in Rust", Target::Beats(1.0), rounds);
}

pub fn instance() {
    let (ours, mut extism, arguments) = (Ours::new(), Extism::start(), arguments_of(64));
    ours.runtime.never_reuse_instances();
    let rounds = alternate(
        ROUNDS,
        || ours.time(200, &arguments),
        || extism.time("instance", 200, &arguments),
    );
    row("A new instance and its first call", "Extism", Target::Beats(3.0), rounds);
}

/// Those of a `write` of source code, with the escapes that JSON gives it.
fn arguments_of(bytes: usize) -> String {
    let line = r#"    let total = items.iter().map(price).sum();\n"#;
    let room = bytes - r#"{"path":"a.rs","content":""}"#.len();
    let content = line.repeat(room / line.len()) + &" ".repeat(room % line.len());
    format!(r#"{{"path":"a.rs","content":"{content}"}}"#)
}

struct Ours {
    executor: tokio::runtime::Runtime,
    runtime: Runtime,
    call: Arc<Call>,
    _cache: TempDir,
}

impl Ours {
    fn new() -> Self {
        Self::with(&peer("guard/wasm32-wasip2/release/bench_guard.wasm"))
    }

    fn with(guard: &Path) -> Self {
        let (cache, limits) = (tempfile::tempdir().unwrap(), Limits::default());
        let runtime = Runtime::new(cache.path().into(), limits);
        runtime.use_engines(sideroom_pack::engines(cache.path().into(), |_| {}));
        let executor = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let packed = executor.block_on(sideroom_pack::read(guard, "bench", &runtime, &limits));
        runtime
            .add(Package::new(packed.unwrap().bytes, "bench").unwrap(), SettingValues::new())
            .unwrap();
        let call = Call::new(Arc::default(), None, "en".into(), Author::Model);
        let denial =
            executor.block_on(runtime.before_tool(&Arc::new(call.clone()), "forbidden", "{}"));
        assert_eq!(denial, Err("Denied by the plugin bench-guard: no".into()));
        Self { executor, runtime, call: Arc::new(call), _cache: cache }
    }

    fn time(&self, repeats: u32, arguments: &str) -> f64 {
        let plugins: &dyn Plugins = &self.runtime;
        let calls = async {
            for _ in 0..repeats {
                assert_eq!(
                    plugins.before_tool(&self.call, "write", arguments).await,
                    Ok(Clearance::default())
                );
            }
        };
        seconds(|| self.executor.block_on(calls)) / f64::from(repeats)
    }
}

struct Extism(Child);

impl Extism {
    fn start() -> Self {
        let mut host = Command::new(peer("extism/release/extism-host"));
        host.arg(peer("extism/wasm32-unknown-unknown/release/extism_guard.wasm"));
        Self(host.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    }

    fn time(&mut self, work: &str, repeats: u32, arguments: &str) -> f64 {
        writeln!(self.0.stdin.as_mut().unwrap(), "{work} {repeats} {arguments}").unwrap();
        let answer = BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next();
        answer.expect("Extism's host has ended").unwrap().parse().unwrap()
    }
}

impl Drop for Extism {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.0.wait();
    }
}
