//! Files as people save them, in folders as people name them.

use std::fs;

use sideroom_test_support::component::{empty, with_manifest};
use sideroom_test_support::*;

use crate::orders::{obedient, order};

type Saving = fn(&str) -> String;

const SAVINGS: [Saving; 4] = [
    |text| format!("\u{feff}{text}"),
    |text| text.replace('\n', "\r\n"),
    |text| text.trim_end().into(),
    |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
];

const LATIN_1: &[u8] = b"# One\n# caf\xe9\n";

fn world() -> World {
    let mut world = obedient();
    world.workspace = world.folder("mon café 项目");
    world
}

/// Has no code. Building it would only embed its plugin.toml.
fn component(world: &World, rest_of_manifest: &str) {
    world.write("my plugin.wasm", empty("demo", "1", rest_of_manifest));
}

fn play(world: &World, scenario: impl AsRef<[u8]>) -> Output {
    world.write("un scénario.toml", scenario);
    world.sideroom(&["plugin", "test", "un scénario.toml", "--component", "my plugin.wasm"])
}

#[test]
fn config_toml_gives_the_same_settings() {
    let world = world();
    component(&world, "settings.greeting.default = ''");
    let config = "# 设置\n[plugins.demo]\ngreeting = '''\ncafé\n缓存'''\n";
    for saving in SAVINGS {
        world.write(world.home.join("config.toml"), saving(config));
        let shown = world.sideroom(&["--plugin", "my plugin.wasm", "plugin", "config", "demo"]);
        assert_contains(shown.succeeds().stdout, r#"greeting = "café\n缓存""#);
    }
}

#[test]
fn plugin_toml_gives_the_same_plugin() {
    let world = world();
    let manifest =
        "name = 'demo'\nversion = '1'\n[settings.greeting]\ndefault = '''\ncafé\n缓存'''\n";
    for saving in SAVINGS {
        world.write("my plugin.wasm", with_manifest(&empty("old", "1", ""), &saving(manifest)));
        let shown = world.sideroom(&["--plugin", "my plugin.wasm", "plugin", "config", "demo"]);
        assert_contains(shown.succeeds().stdout, r#"greeting = "café\n缓存""#);
    }
}

#[test]
fn a_scenario_plays_the_same_and_fails_at_the_same_line() {
    let world = world();
    component(&world, "");
    let scenario = "[files]\n'my notes/é.txt' = '''\ncafé\n缓存'''\n\n\n\n\n[[step]]\ntool = 'read'\n\
        arguments.path = 'my notes/é.txt'\nexpect.result = \"café\\n缓存\"\n";
    for saving in SAVINGS {
        play(&world, saving(scenario)).succeeds();
        let idle = scenario.replace("tool = 'read'", "tool = 'read'\nsend = 'Hi'");
        play(&world, saving(&idle)).fails_saying(&["un scénario.toml", "line 9"]);
    }
}

#[test]
fn an_unknown_key_is_named_with_its_file_its_line_and_the_nearest_known_one() {
    let world = world();
    for (toml, unknown, line, nearest) in [
        ("sandbx = 'read-only'", "`sandbx`", "line 2", "`sandbox`"),
        ("sandbox = 'Read_Only'", "`Read_Only`", "line 2", "`read-only`"),
        ("[limits]\nhook-ms = 1", "`hook-ms`", "line 3", "`hook_ms`"),
        ("[providers.a]\nbaseURL = ''", "`baseURL`", "line 3", "`base_url`"),
        (
            "[plugins.side-chat]\nmax_bytes = 1",
            "`max_bytes`",
            "[plugins.side-chat]",
            "`max_question_bytes`",
        ),
    ] {
        let nearest = format!("the nearest is {nearest}");
        world.configure(toml).run(&["Hi"]).fails_saying(&["config.toml", unknown, line, &nearest]);
    }
    world.configure("[plugins.side_chat]\n[plugins.not-loaded-now]");
    let warnings = world.run(&["/help"]).succeeds().stderr;
    assert_contains(&warnings, "[plugins.side_chat] in config.toml has no effect");
    assert_contains(&warnings, "the nearest is `side-chat`");
    assert_lacks(&warnings, "not-loaded-now");

    component(&world, "before_tool = []");
    let loaded = world.run(&["--plugin", "my plugin.wasm", "Hi"]);
    loaded.fails_saying(&[
        "plugin.toml",
        "`before_tool`",
        "line 3",
        "the nearest is `before-tool`",
    ]);
    let played = play(&world, "[[step]]\nsend = 'Hi'\nexpect.anwser = ''");
    played.fails_saying(&["un scénario.toml", "`anwser`", "line 3", "the nearest is `answer`"]);
}

#[test]
fn another_encoding_is_named_with_its_file_its_line_and_the_fix() {
    let world = world();
    let fix = "is not UTF-8 at line 2; save it as UTF-8";
    for file in ["AGENTS.md", ".agents/skills/a/SKILL.md"] {
        world.write(file, LATIN_1);
        let warnings = world.run(&["Hi"]).succeeds().stderr;
        assert_contains(warnings, format!("{file} was left out: it {fix}"));
    }
    play(&world, LATIN_1).fails_saying(&["un scénario.toml", fix]);
    world.write("plugin.toml", LATIN_1);
    world.sideroom(&["plugin", "build"]).fails_saying(&["plugin.toml", fix]);
    world.write(world.home.join("config.toml"), LATIN_1);
    world.run(&["Hi"]).fails_saying(&["config.toml", fix]);
}

#[test]
fn agents_md_and_skill_md_give_the_same_prompt() {
    let world = world();
    let server = world.serve();
    for saving in SAVINGS {
        world.write("AGENTS.md", saving("# Règles\n\n缓存 first.\n"));
        let skill = "---\nname: brew\ndescription: >\n  Un café,\n  缓存\n---\n";
        world.write(".agents/skills/my skill/SKILL.md", saving(skill));
        server.session().ask("Hi");
        let prompt = &world.model.requests().pop().unwrap().system;
        assert_contains(prompt, "AGENTS.md\"\n\n# Règles\n\n缓存 first.");
        assert_contains(prompt, "- brew: Un café, 缓存");
    }
}

#[test]
fn read_grep_and_edit_take_a_file_as_it_is_and_leave_it_so() {
    let world = world();
    let server = world.serve();
    let (session, path) = (server.session(), "my notes/é 缓存.txt");
    for saving in SAVINGS {
        let saved = saving("first\ncafé\n缓存\nlast\n");
        world.write(path, &saved);
        let results = order(
            &session,
            &[
                ("read", json!({ "path": path })),
                ("grep", json!({ "pattern": "^(first|café|last)$" })),
                (
                    "edit",
                    json!({ "path": path, "old_text": "first\ncafé", "new_text": "1\n2\nthé" }),
                ),
            ],
        );
        assert_eq!(results[0], saved);
        assert_eq!(results[1].trim_end(), format!("{path}:1:first\n{path}:2:café\n{path}:4:last"));
        assert_eq!(world.read(path).unwrap(), saving("1\n2\nthé\n缓存\nlast\n"));

        world.write(path, saving("a\nb\nc\na\nb\n"));
        let all =
            json!({ "path": path, "old_text": "a\nb", "new_text": "x\ny\nz", "replace_all": true });
        order(&session, &[("edit", all)]);
        assert_eq!(world.read(path).unwrap(), saving("x\ny\nz\nc\nx\ny\nz\n"));
    }
}

#[test]
fn what_a_model_cannot_see_in_a_file_is_pointed_out() {
    let world = world();
    let server = world.serve();
    let session = server.session();
    let latin = world.write("latin.txt", LATIN_1);
    world.write("pasted.txt", "One\nA cup of cafe\u{301} au\u{a0}lait");
    let edit = |path, old| ("edit", json!({ "path": path, "old_text": old, "new_text": "1" }));
    let calls = [
        ("read", json!({ "path": latin })),
        edit("latin.txt", "One"),
        edit("pasted.txt", "A cup of café"),
        edit("pasted.txt", "cafe\u{301} au lait"),
    ];
    let results = order(&session, &calls);
    assert_contains(&results[0], "From line 2 on, what is not UTF-8");
    assert_eq!(fs::read(latin).unwrap(), b"# 1\n# caf\xe9\n");
    assert_contains(&results[2], r#"line 2, where the file has "e\u{301} au"#);
    assert_contains(&results[3], "It differed from old_text in white space");
    assert_eq!(world.read("pasted.txt").unwrap(), "One\nA cup of 1");
}
