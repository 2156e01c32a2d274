//! From a file as people save it to a plugin.

use sideroom_test_support::{assert_contains, assert_lacks};

use super::{run_bare, saying, world};

const GUARD: &str = r#"import { beforeTool, type Verdict } from "sideroom";
enum Why { Push = "it publishes your commits" }
class Rule { constructor(readonly pattern: RegExp) {} }
beforeTool("read", (use): Verdict | undefined =>
  new Rule(/\p{Lu}/u).pattern.test(use.arguments.path as string) ? { deny: Why.Push } : undefined);
"#;

#[test]
fn one_typescript_file_is_a_plugin_with_the_claims_that_it_registers() {
    let world = world();
    world.write("a.txt", "open");
    for (name, text) in [
        ("guard.ts", GUARD.to_owned()),
        ("My Guard 2.ts", format!("\u{feff}{}", GUARD.replace('\n', "\r\n"))),
        ("guard.mts", format!("#!/usr/bin/env sideroom\n{GUARD}")),
    ] {
        world.write(name, text);
        let denied = run_bare(&world, name, "call read É.txt").succeeds();
        assert_contains(denied.stdout, "it publishes your commits");
        assert_contains(denied.stderr, "tool-hooks: see, change and refuse");
        assert_contains(run_bare(&world, name, "call read a.txt").succeeds().stdout, "open");
    }
}

#[test]
fn each_error_gives_the_authors_file_and_line() {
    let world = world();
    let types = "interface A {\n  a: 1;\n}\n\n";
    world.write(
        "lib/words.ts",
        format!("{types}export const fail = () => {{\n  throw new RangeError('far');\n}};"),
    );
    for (source, parts) in [
        (format!("{types}const = 1;"), ["SyntaxError", "(bad.ts:5)"]),
        (format!("{types}missing();"), ["missing is not defined", "(bad.ts:5)"]),
        (
            format!("import {{ fail }} from './lib/words.js';\n{}", saying("fail()")),
            ["far", "(lib/words.ts:6)"],
        ),
        ("import './gone';".into(), ["bad.ts imports \"./gone\"", "script's folder"]),
        ("import { nope } from 'sideroom'; nope();".into(), ["nope", "bad.ts"]),
        (String::new(), ["registers nothing", "tool()"]),
        (
            format!(
                "{}import {{ manifest }} from 'sideroom'; manifest({{ file: {{}} }});",
                saying("1")
            ),
            ["`file`", "the nearest is `files`"],
        ),
    ] {
        world.write("bad.ts", source);
        run_bare(&world, "bad.ts", "/say").fails_saying(&parts);
    }
    world.write("bad.ts", b"\xff\xfe/\0/\0");
    run_bare(&world, "bad.ts", "/say").fails_saying(&["bad.ts is not UTF-8"]);
}

#[test]
fn packages_load_as_modules_and_as_commonjs() {
    let world = world();
    for (path, text) in [
        ("modern/package.json", r#"{ "exports": { "import": "./esm.js", "require": "./no.js" } }"#),
        ("modern/esm.js", "export const one = 1;"),
        ("old/package.json", r#"{ "main": "lib" }"#),
        (
            "old/lib/index.js",
            "exports.two = require('./two.json').two; try { require('optional') } catch {}",
        ),
        ("old/lib/two.json", r#"{ "two": 2 }"#),
        (
            "late/index.js",
            "module.exports = Object.assign({}, { three: () => require('path').basename('a/3') });",
        ),
    ] {
        world.write(format!("demo/node_modules/{path}"), text);
    }
    let imports =
        "import { one } from 'modern'; import { two } from 'old'; import * as old from 'old';";
    let source = saying("[one, two, old.two, (await import('late')).three()]");
    world.write("demo/plugin.ts", format!("{imports}\n{source}"));
    for plugin in ["demo", "demo/plugin.ts"] {
        assert_eq!(run_bare(&world, plugin, "/say").succeeds().stdout.trim(), "1,2,2,3");
    }
}

#[test]
fn a_missing_part_of_node_is_listed_by_check_and_fails_by_name() {
    let world = world();
    world.write(
        "net.ts",
        format!("import {{ createSocket }} from 'node:dgram';\n{}", saying("createSocket()")),
    );
    let checked = world.sideroom(&["plugin", "check", "--script", "net.ts"]).succeeds();
    assert_contains(checked.stderr, "createSocket from \"node:dgram\" is not supported");
    run_bare(&world, "net.ts", "/say").fails_saying(&["createSocket", "not supported", "net.ts:3"]);
}

#[test]
fn a_renamed_or_edited_source_is_what_gets_built_and_installed() {
    let world = world();
    let plugin = |arguments: &[&str]| world.sideroom(&[&["plugin"], arguments].concat());
    let said = || world.run(&["/say"]).succeeds().stdout;
    let script = world.write("plugin.js", saying("'first'"));
    plugin(&["build"]).succeeds();

    world.write("plugin.ts", saying("'second' as string"));
    plugin(&["build"]).fails_saying(&["both plugin.ts and plugin.js"]);
    std::fs::remove_file(script).unwrap();
    plugin(&["build"]).succeeds();
    assert_contains(run_bare(&world, "plugin.wasm", "/say").succeeds().stdout, "second");

    world.write("plugin.ts", saying("'third'"));
    plugin(&["install", "."]).succeeds();
    assert_contains(said(), "third");
    world.write("plugin.ts", saying("'fourth'"));
    assert_lacks(said(), "fourth");
}
