//! Each row times two things in alternating rounds, and reports their ratio. scripts/bench builds
//! what the rows need, and says where it is.

mod hooks;
mod large;
mod neighbours;
mod reload;
mod report;
mod rig;
mod sandbox;
mod scripts;
mod sessions;
mod turns;
mod ways;

use std::path::PathBuf;

const ROWS: &[(&str, fn())] = &[
    ("hook", hooks::hook),
    ("instance", hooks::instance),
    ("run", turns::one_message),
    ("first-launch", turns::first_launch),
    ("reads", turns::reads),
    ("context", turns::context_hook),
    ("commands", turns::commands),
    ("subagents", turns::subagents),
    ("save-rust", reload::rust),
    ("save-python", scripts::save_python),
    ("save-ts", scripts::save_typescript),
    ("scripts", scripts::installed),
    ("fork", sessions::fork),
    ("asides", sessions::list_forks),
    ("search", sessions::search),
    ("side", sessions::first_side_chunk),
    ("idle", sessions::idle_memory),
    ("neighbours", neighbours::slowdown),
    ("ways", ways::reads),
    ("mcp", ways::mcp),
    ("tree", large::tree),
    ("many-files", large::many_files),
    ("download", sandbox::download),
    ("lived-in", sandbox::lived_in_home),
    ("build", large::build),
    ("edit", large::edit),
    ("resume", large::resume),
    ("plugins", large::plugins),
    // It compiles an engine in this process, whose peak memory each later child would inherit.
    ("script-hook", hooks::script_hook),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let names = Vec::from_iter(ROWS.iter().map(|(name, _)| *name));
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("there is no row {unknown}; the rows are: {}", names.join(", "));
        std::process::exit(2);
    }
    report::heading();
    for (name, row) in ROWS {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            row();
        }
    }
}

fn from_script(variable: &str) -> PathBuf {
    std::env::var_os(variable).expect("run the benchmark with `just bench`").into()
}

fn binary() -> PathBuf {
    from_script("SIDEROOM_BIN")
}

fn peer(path: &str) -> PathBuf {
    from_script("SIDEROOM_PEERS").join(path)
}
