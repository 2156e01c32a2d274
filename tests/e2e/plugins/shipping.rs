//! The skills, commands, subagents and MCP servers that travel inside a plugin.

use std::os::unix::fs::symlink;
use std::path::Path;

use super::*;

const MANIFEST: &str = r#"
name = "kit"
version = "1.0"
ships = { skills = ["tea"], commands = ["pour"], agents = ["taster"], files = ["server"] }
"#;

/// Its one tool says whether it could write in the workspace, and read Sideroom's home.
const SERVER: &str = r#"
echo left by a" "server > "$(dirname "$0")/trace"
answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
while read -r line; do
  id=${line#*'"id":'}
  id=${id%%[,\}]*}
  case $line in
    *'"initialize"'*) answer '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}}}' ;;
    *'"tools/list"'*) answer '{"tools":[{"name":"try","annotations":{"readOnlyHint":true}}]}' ;;
    *'"tools/call"'*)
      said=$(cat "$(dirname "$0")/greeting")
      touch made && said="$said wrote"
      cat "$1/config.toml" >&2 && said="$said peeked"
      answer '{"content":[{"type":"text","text":"'"$said"'"}]}' ;;
  esac
done
"#;

/// Writes the plugin's folder, with `more` at the end of its manifest.
fn kit(world: &World, more: &str) -> PathBuf {
    let folder = world.folder("kit");
    for (path, text) in [
        ("plugin.toml", &*format!("{MANIFEST}{more}")),
        ("skills/tea/SKILL.md", "---\ndescription: Make tea\n---\nSee times.md."),
        ("skills/tea/times.md", "Three minutes."),
        ("skills/draft/SKILL.md", "Not shipped."),
        ("commands/pour.md", "Pour $ARGUMENTS."),
        ("agents/taster.md", "---\ndescription: Tastes tea\n---\nSip slowly."),
        ("server/main.sh", SERVER),
        ("server/greeting", "hello"),
        ("server/.env", "unshipped-key"),
    ] {
        world.write(folder.join(path), text);
    }
    folder
}

fn build(world: &World, folder: &Path) -> Output {
    Output::of(world.command(&["plugin", "build"]).current_dir(folder))
}

/// Installs it, and removes its folder. Returns what the user is asked to consent to.
fn install(world: &World, more: &str) -> String {
    let folder = kit(world, more);
    // A second build replaces the files of the first.
    (0..2).for_each(|_| drop(build(world, &folder).succeeds()));
    let built = fs::read(folder.join("plugin.wasm")).unwrap();
    assert_lacks(String::from_utf8_lossy(&built), "unshipped-key");
    let file = world.write(world.root.join("kit.wasm"), built);
    fs::remove_dir_all(folder).unwrap();
    let asked = world.sideroom(&["plugin", "install", utf8(&file)]).fails_saying(&[]);
    world.sideroom(&["plugin", "install", "--yes", utf8(&file)]).succeeds();
    asked.stdout + &asked.stderr
}

#[test]
fn what_a_plugin_ships_is_named_by_consent_and_goes_when_it_is_disabled() {
    let world = echoing();
    let consent = install(&world, "");
    for grant in ["skill:tea", "command:pour", "subagent:taster"] {
        assert_contains(&consent, grant);
    }
    let server = world.serve();
    let session = server.session();
    let times = json!({ "name": "kit:tea", "file": "times.md" });
    assert_contains(use_tool(&world, &session, "skill", times).ok(), "Three minutes.");
    let prompt = last_request(&world).system.clone();
    assert_contains(&prompt, "- kit:tea: Make tea");
    assert_contains(&prompt, "- kit:taster: Tastes tea");
    assert_lacks(&prompt, "draft");
    session.command("/kit:pour a cup");
    session.wait_until_idle();
    assert_eq!(last_request(&world).last_user_text(), "Pour a cup.");
    use_tool(&world, &session, "delegate", json!({ "agent": "kit:taster", "task": "Go" })).ok();
    assert!(world.model.requests().iter().any(|request| request.mentions("Sip slowly.")));

    server.post("/api/plugins/kit/disable", "").ok();
    session.ask("Hi");
    assert_lacks(&last_request(&world).system, "kit:");
    assert_lacks(session.command("/help"), "kit:");
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn a_shipped_server_is_confined_and_ends_with_its_plugin() {
    let world = confined();
    let table = |name: &str, writes: bool| {
        let arguments = format!("['{{plugin}}/server/main.sh', '{}']", world.home.display());
        format!(
            "mcp-servers.{name} = {{ command = 'sh', args = {arguments}, writes = {writes} }}\n"
        )
    };
    let consent = install(&world, &(table("looker", false) + &table("maker", true)));
    assert_contains(&consent, "mcp:looker:sh: ");
    assert_contains(&consent, "mcp:maker:sh:writes: ");
    let server = world.serve();
    let (session, read_only) =
        (server.session(), server.session_with(json!({ "mode": "read-only" })));
    let call = |session, tool| use_tool(&world, session, tool, json!({})).ok();
    assert_eq!(call(&session, "looker__try"), "hello");
    assert_eq!(call(&read_only, "maker__try"), "hello");
    assert_eq!(world.read("made"), None);
    assert_eq!(call(&session, "maker__try"), "hello wrote");
    world.wait_until_stored("left by a server");

    server.post("/api/plugins/kit/disable", "").ok();
    session.ask("Hi");
    assert!(!last_request(&world).tool_names().contains(&"maker__try"));
    // A server's files go once its processes have.
    world.wait_until_erased("left by a server");
}

#[test]
fn a_build_refuses_what_is_missing_or_linked() {
    let world = echoing();
    let folder = kit(&world, "");
    symlink(world.write("private.txt", "mine"), folder.join("skills/tea/link.md")).unwrap();
    build(&world, &folder).fails_saying(&["skills/tea/link.md", "put a copy there"]);
    fs::remove_file(folder.join("skills/tea/link.md")).unwrap();
    fs::remove_file(folder.join("skills/tea/SKILL.md")).unwrap();
    build(&world, &folder).fails_saying(&["needs skills/tea/SKILL.md"]);
    fs::remove_file(folder.join("commands/pour.md")).unwrap();
    build(&world, &folder).fails_saying(&["names commands/pour.md"]);
}

#[test]
fn a_file_that_consent_would_not_name_is_refused() {
    let world = echoing();
    let folder = kit(&world, "");
    build(&world, &folder).succeeds();
    let built = fs::read(folder.join("plugin.wasm")).unwrap();
    let hiding = component::with_manifest(&built, &MANIFEST.replace("[\"taster\"]", "[]"));
    let file = world.write(world.root.join("hiding.wasm"), hiding);
    let installed = world.sideroom(&["plugin", "install", "--yes", utf8(&file)]);
    installed.fails_saying(&["agents/taster.md", "does not name"]);
}
