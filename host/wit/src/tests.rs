use std::fs;
use std::path::{Path, PathBuf};

use crate::compare::differences;
use crate::outline::{Aliases, FUNCTION, Outline};
use crate::{explain, files, imports, ours};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// What would keep a plugin that was built against an earlier package from loading now.
fn breaks_since<'a>(earlier: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<String> {
    differences(&Outline::parse(earlier, Aliases::Resolve).unwrap(), &ours(Aliases::Resolve))
}

/// Makes an earlier package out of today's by replacing some text in one file.
#[track_caller]
fn check(file: &str, today: &str, earlier: &str, expected: &[&str]) {
    let text = files().find(|(name, _)| *name == file).unwrap().1;
    assert!(text.contains(today), "{file} lacks {today:?}");
    let changed = text.replacen(today, earlier, 1);
    let package = files().map(|(name, text)| (name, if name == file { &changed } else { text }));
    assert_eq!(breaks_since(package), expected);
}

#[test]
fn a_change_to_a_type_is_named_down_to_the_member() {
    check(
        "types.wit",
        "code: string,",
        "",
        &["interface `types`: record `failure` lacks the field `code`"],
    );
    check(
        "types.wit",
        "conflict(string),",
        "",
        &["interface `types`: variant `error` lacks the case `conflict`"],
    );
    check(
        "types.wit",
        "warning,",
        "warning, fatal,",
        &["interface `types`: enum `level` has the case `fatal`, which Sideroom lacks"],
    );
    check(
        "types.wit",
        "status: u16",
        "status: u32",
        &[
            "interface `types`: record `failure` has the field `status` as `u32`, but `u16` in Sideroom",
        ],
    );
    check(
        "exec.wit",
        "stdout: list<u8>,\n        /// At most 16 MiB.\n        stderr: list<u8>,",
        "stderr: list<u8>, stdout: list<u8>,",
        &["interface `exec`: record `finished` has the field `stderr` where Sideroom has `stdout`"],
    );
}

#[test]
fn a_change_to_a_function_is_named_down_to_the_parameter() {
    check(
        "log.wit",
        "level: level, ",
        "",
        &["interface `log`: function `write` lacks the parameter `level`"],
    );
    check(
        "calls.wit",
        "locale: func() -> string",
        "locale: func()",
        &["interface `calls`: function `call.locale` returns nothing, but `string` in Sideroom"],
    );
    check(
        "ui.wit",
        "invalidate:",
        "redraw:",
        &["interface `ui`: function `redraw` is unknown to Sideroom"],
    );
}

#[test]
fn a_new_import_breaks_nothing_but_a_new_function_to_export_does() {
    check("ui.wit", "@since(version = 0.1.0)\n    invalidate: func();", "", &[]);
    check("log.wit", "text: string", "line: string", &[]);
    check(
        "tool-provider.wit",
        "@since(version = 0.1.0)\n    list-tools: func(call: borrow<call>) -> list<definition>;",
        "",
        &["interface `tool-provider`: function `list-tools` is missing"],
    );
}

#[test]
fn the_wit_has_only_grown_since_it_was_frozen() {
    let paths =
        fs::read_dir(in_repository("tests/frozen/wit")).unwrap().map(|it| it.unwrap().path());
    let frozen: Vec<_> =
        paths.map(|it| (it.display().to_string(), fs::read_to_string(it).unwrap())).collect();
    let breaks = breaks_since(frozen.iter().map(|(name, text)| (&**name, &**text)));
    assert!(
        breaks.is_empty(),
        "built plugins would not load; see tests/frozen/README.md\n{breaks:#?}"
    );
}

#[test]
fn a_component_tells_its_imports_and_its_differences() {
    let mut component = fs::read(in_repository("tests/frozen/plugin.wasm")).unwrap();
    assert_eq!(explain(&component), [""; 0]);
    let found = imports(&component).unwrap();
    assert!(found.functions.contains("storage.get") && !found.functions.contains("http.send"));
    assert!(!found.is_everything);

    while let Some(at) = component.windows(9).position(|it| it == b"\x08conflict") {
        component[at + 1..at + 9].copy_from_slice(b"clashing");
    }
    assert_eq!(
        explain(&component)[0],
        "interface `types`: variant `error` lacks the case `conflict`"
    );
    assert_eq!(explain(&component[..100]), [""; 0]);
}

#[test]
fn everything_has_a_comment() {
    for interface in ours(Aliases::Keep).interfaces {
        assert_ne!(interface.docs, "", "{}", interface.name);
        for item in &interface.items {
            assert_ne!(item.docs, "", "{}.{}", interface.name, item.name);
            for member in item.members.iter().filter(|_| item.kind != FUNCTION) {
                assert_ne!(member.docs, "", "{}.{}.{}", interface.name, item.name, member.name);
            }
        }
    }
}
