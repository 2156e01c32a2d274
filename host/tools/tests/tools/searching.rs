use serde_json::json;
use sideroom_api::Limits;

use crate::rig::{Rig, assert_has};

crate::tests![
    globs_match_in_path_order,
    ignore_files_are_respected,
    grep_gives_path_line_and_text,
    grep_passes_over_what_is_not_text,
    a_bad_pattern_or_path_is_explained,
    an_ignore_file_that_is_a_pipe_hangs_nothing,
    too_many_matches_give_the_first_ones,
];

async fn globs_match_in_path_order(rig: Rig) {
    for path in ["z.rs", "src/b.rs", "src/a.ts", "src/deep/c.rs", ".ci/run.rs", "../outside/o.rs"] {
        rig.put(path, "");
    }
    let outside = format!("{}/o.rs\n", rig.outside.display());
    for (pattern, expected) in [
        ("*.rs", ".ci/run.rs\nsrc/b.rs\nsrc/deep/c.rs\nz.rs\n"),
        ("./*.rs", "z.rs\n"),
        ("src/*.{rs,ts}", "src/a.ts\nsrc/b.rs\n"),
        ("src/**/*.rs", "src/b.rs\nsrc/deep/c.rs\n"),
        ("*/deep/?.rs", "src/deep/c.rs\n"),
        ("src/deep/", "src/deep/c.rs\n"),
        ("src/b.rs", "src/b.rs\n"),
        ("*.py", "[No matches]"),
        ("../outside/*", &outside),
        (&format!("{}/*.rs", rig.outside.display()), &outside),
    ] {
        assert_eq!(rig.ok("glob", json!({"pattern": pattern})).await, expected, "{pattern}");
    }
    assert_eq!(rig.ok("glob", json!({"pattern": "*.ts", "path": "src"})).await, "src/a.ts\n");
}

async fn ignore_files_are_respected(rig: Rig) {
    rig.put(".gitignore", "build/\n*.log\n");
    rig.put("src/.ignore", "made\n");
    for path in ["build/a", "src/a.log", "src/made", "src/kept"] {
        rig.put(path, "needle\n");
    }
    let grep = |path| rig.ok("grep", json!({"pattern": "needle", "path": path}));
    assert_eq!(grep(".").await, "src/kept:1:needle\n");
    assert_eq!(grep("src").await, "src/kept:1:needle\n");
    assert_eq!(grep("build").await, "build/a:1:needle\n");

    rig.put(".git/HEAD", "needle\n");
    rig.put("../.gitignore", "*\n");
    assert_eq!(grep(".").await, "src/kept:1:needle\n");
    assert_eq!(
        rig.ok("glob", json!({"pattern": "*"})).await,
        ".gitignore\nsrc/.ignore\nsrc/kept\n"
    );
}

async fn grep_gives_path_line_and_text(rig: Rig) {
    rig.put("a.rs", "one\nTwo\n\nend");
    rig.put("b.txt", "two\r\n\r\nthree\r\n");
    for (arguments, expected) in [
        (json!({"pattern": "(?i)^two$"}), "a.rs:2:Two\nb.txt:1:two\n"),
        (json!({"pattern": "^$"}), "a.rs:3:\nb.txt:2:\n"),
        (json!({"pattern": "e", "glob": "*.txt"}), "b.txt:3:three\n"),
        (json!({"pattern": "d$", "path": "a.rs"}), "a.rs:4:end\n"),
        (json!({"pattern": "absent"}), "[No matches]"),
    ] {
        assert_eq!(rig.ok("grep", arguments).await, expected);
    }
    rig.put("wide", format!("{0}needle{0}\n", "世".repeat(10_000)));
    let line = rig.ok("grep", json!({"pattern": "needle"})).await;
    assert!(line.starts_with("wide:1:…世") && line.ends_with("世…\n") && line.len() < 600);
    assert_has(&line, "needle");
}

async fn grep_passes_over_what_is_not_text(rig: Rig) {
    rig.put("binary", format!("needle\n{}\0", "filler\n".repeat(20_000)));
    rig.put("../outside/a", "needle\n");
    rig.link("link", "../outside/a");
    rig.link("cycle", ".");
    rig.make_pipe("pipe");
    assert_eq!(rig.ok("grep", json!({"pattern": "needle"})).await, "[No matches]");
    assert_has(&rig.fails("grep", json!({"pattern": "needle", "path": "binary"})).await, "binary;");
}

async fn a_bad_pattern_or_path_is_explained(rig: Rig) {
    let nested = format!("{}a{}", "{a,".repeat(500), "}".repeat(500));
    for (tool, arguments, cause) in [
        ("grep", json!({"pattern": "f("}), "unclosed group"),
        ("grep", json!({"pattern": "a\nb"}), "within one line"),
        ("grep", json!({"pattern": "a", "path": "missing"}), "does not exist"),
        ("glob", json!({"pattern": "{a"}), "glob is not valid"),
        ("glob", json!({"pattern": nested}), "glob is not valid"),
        ("glob", json!({"pattern": "missing/*"}), "Cannot search missing: it does not exist"),
    ] {
        assert_has(&rig.fails(tool, arguments).await, cause);
    }
}

async fn an_ignore_file_that_is_a_pipe_hangs_nothing(rig: Rig) {
    rig.put("a", "");
    rig.put("sub/b", "");
    rig.make_pipe("sub/.gitignore");
    let listed = rig.ok("glob", json!({"pattern": "*"})).await;
    assert!(listed.starts_with("a\n[1 path could not be searched"), "{listed}");
    assert_has(&rig.fails("glob", json!({"pattern": "sub/*"})).await, "not a regular file");
}

async fn too_many_matches_give_the_first_ones(rig: Rig) {
    let rig = rig.with_limits(Limits { tool_output_kept_bytes: 8192, ..Limits::default() });
    let mut all = String::new();
    for number in 100..400 {
        let path = format!("{}/{number}", number / 10);
        rig.put(&path, "needle\n".repeat(3));
        all.extend((1..=3).map(|line| format!("{path}:{line}:needle\n")));
    }
    let found = rig.ok("grep", json!({"pattern": "needle"})).await;
    let (lines, note) = found.split_once('[').unwrap();
    assert!(all.starts_with(lines) && lines.len() > 4096);
    assert_has(note, "raise `tool_output_kept_bytes`");
}
