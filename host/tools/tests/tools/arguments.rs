use serde_json::{Value, json};
use sideroom_tools::{Invocation, definitions, is_builtin};

use crate::rig::{Rig, assert_has};

crate::tests![
    every_tool_has_a_plain_schema,
    bad_arguments_name_the_field_and_the_fix,
    calls_say_what_they_need,
];

async fn every_tool_has_a_plain_schema(_: Rig) {
    let names: Vec<_> = definitions().iter().map(|tool| tool.name.as_str()).collect();
    assert_eq!(names, ["read", "write", "edit", "glob", "grep", "bash", "job_output", "job_kill"]);
    assert!(names.iter().all(|name| is_builtin(name)) && !is_builtin("Read"));
    for tool in definitions() {
        let schema: Value = serde_json::from_str(&tool.schema).unwrap();
        assert!(!tool.description.is_empty());
        assert_eq!(schema["type"], "object");
        for (name, property) in schema["properties"].as_object().unwrap() {
            let kind = property.get("items").unwrap_or(property)["type"].as_str().unwrap();
            assert!(["string", "integer", "number", "boolean"].contains(&kind), "{name}: {kind}");
        }
    }
    let bash: Value = serde_json::from_str(&definitions()[5].schema).unwrap();
    assert_eq!(bash["properties"]["ports"]["items"], json!({"type": "integer"}));
    assert_eq!(bash["required"], json!(["command"]));
    assert_eq!(bash["properties"]["access"]["enum"], json!(["network", "write", "unconfined"]));
}

async fn bad_arguments_name_the_field_and_the_fix(_: Rig) {
    let huge = json!({"path": "a", "limit": "世".repeat(1 << 20)}).to_string();
    let deep = format!(r#"{{"path": {}}}"#, "[".repeat(100_000));
    for (tool, arguments, cause) in [
        ("read", "", "missing field `path`"),
        ("read", "[1]", "not a JSON object"),
        ("read", r#"{"path": "a"#, "not a JSON object"),
        ("read", &deep, "not a JSON object"),
        ("read", r#"{"path": 1}"#, "path: invalid type"),
        ("read", r#"{"path": "a", "offset": -1}"#, "offset: invalid value"),
        ("read", r#"{"path": "a", "offset": 0}"#, "offset: lines count from 1"),
        ("read", r#"{"path": "a\u0000"}"#, "path: it may not hold a NUL"),
        ("read", r#"{"file": "a"}"#, "unknown field `file`"),
        ("read", &huge, "limit: invalid type"),
        ("write", r#"{"path": "a/", "content": ""}"#, "path: it ends with /"),
        ("edit", r#"{"path": "a", "old_text": "", "new_text": "b"}"#, "old_text: it is empty"),
        ("bash", r#"{"command": "ls", "access": "network"}"#, "reason: it is required"),
        ("bash", r#"{"command": "ls", "access": "all"}"#, "access: unknown variant"),
        ("bash", r#"{"command": "ls", "ports": [3000]}"#, "ports: only a job"),
        ("bash", r#"{"command": "ls", "background": true, "ports": [0]}"#, "ports: each must"),
        ("bash", r#"{"command": "ls", "ports": [70000]}"#, "ports[0]: invalid value"),
        ("bash", r#"{"command": "ls", "timeout": 0}"#, "timeout: it must be more"),
    ] {
        let error = Invocation::parse(tool, arguments).unwrap_err();
        assert_has(&error, cause);
        assert_has(&error, format!("Call it again as {tool} {{"));
        assert!(error.len() < 1000);
    }
    assert_has(&Invocation::parse("cat", "{}").unwrap_err(), "Use one of: read, write");
}

async fn calls_say_what_they_need(rig: Rig) {
    for (tool, arguments, needs_roots, starts_job) in [
        ("read", json!({"path": "a", "limit": null}), false, false),
        ("grep", json!({"pattern": "a"}), false, false),
        ("write", json!({"path": "a", "content": ""}), true, false),
        ("bash", json!({"command": "ls"}), true, false),
        ("bash", json!({"command": "ls", "background": true}), true, true),
    ] {
        let invocation = Invocation::parse(tool, &arguments.to_string()).unwrap();
        assert_eq!((invocation.needs_roots(), invocation.starts_job()), (needs_roots, starts_job));
        assert_eq!(rig.prepare(tool, arguments).await.unwrap().changes_things(), needs_roots);
    }
}
