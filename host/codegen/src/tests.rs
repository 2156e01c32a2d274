use std::fs;

use crate::contract::Contract;
use crate::file::read_all;
use crate::{repository, stale_files};

#[test]
fn the_generated_files_are_up_to_date() {
    let stale = Vec::from_iter(stale_files(&repository()).unwrap().into_iter().map(|it| it.path));
    assert!(stale.is_empty(), "run `scripts/generate`, as these are stale: {stale:#?}");
}

/// Adds the interface `new` with this body, and these declarations, and expects them to be refused.
#[track_caller]
fn check_refused(body: &str, declarations: &str, expected: &str) {
    let (ours, folder) = (repository().join("wit"), tempfile::tempdir().unwrap());
    let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
    read_all(&ours, "wit").unwrap().into_iter().for_each(|(name, text)| write(&name, text));
    write("new.wit", format!("interface new {{\nuse calls.{{call}};\n{body}\n}}"));
    let earlier = fs::read_to_string(ours.join("declarations.toml")).unwrap();
    write("declarations.toml", earlier + declarations);
    let error = format!("{:#}", Contract::read(folder.path()).err().expect("it was accepted"));
    assert!(error.contains(expected), "{error}");
}

const HOOK: &str = "[[hook]]\nname = 'new'\nneeds = 'prompt'\n";
const IMPORT: &str = "[[import]]\ninterface = 'new'\n";
const PLAIN: &str = "run: func(call: borrow<call>);";

#[test]
fn a_declaration_that_does_not_fit_the_wit_is_named_with_its_fix() {
    check_refused(PLAIN, "", "give `new` either a [[hook]] or an [[import]]");
    check_refused(PLAIN, "[[hook]]\nname = 'new'", "add `key` or `needs`");
    check_refused(PLAIN, &HOOK.replace("prompt", "promt"), "add a [[permission]]");
    check_refused(
        PLAIN,
        &format!("{HOOK}key = {{ name = 'k', holds = 'names' }}"),
        "`name: string`",
    );
    check_refused(PLAIN, &format!("{IMPORT}async = ['walk']"), "`new` has no function `walk`");
    let permission = "[[permission]]\nname = 'p'\nallows = ''\nimports = ['new.walk']";
    check_refused(PLAIN, &format!("{IMPORT}{permission}"), "starts with `new.walk`");
}

#[test]
fn wit_that_the_glue_cannot_carry_is_named_with_its_fix() {
    check_refused("run: func(what: unknown);", HOOK, "new.wit:3");
    check_refused("run: func();", HOOK, "must first take `call: borrow<call>`");
    check_refused(
        &format!("{PLAIN} walk: func(call: borrow<call>);"),
        HOOK,
        "exactly one function",
    );
    check_refused(&format!("use roots.{{root}}; {PLAIN}"), HOOK, "define it in an import");
    check_refused("run: func() -> result<_, string>;", IMPORT, "must be `error`");
    check_refused("run: func() -> list<u32>;", IMPORT, "set `handwritten`");
    check_refused("enum root { a } run: func() -> root;", IMPORT, "two types are named `root`");
}
