//! The runtime's example, which runs an unchanged guest without `host/agent`.

#[expect(dead_code, reason = "its `main` only prints what `converse` returns")]
#[path = "../../../host/runtime/examples/another_agent.rs"]
mod example;

#[tokio::test]
async fn a_bundled_guest_works_in_another_agents_loop() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().canonicalize().unwrap().display().to_string();
    let guest = sideroom_test_support::in_checkout("bundle/guests/multi-folder.wasm");
    let said = example::converse(&guest, &[format!("/multi-folder add {folder}")]).await.unwrap();
    let kinds: Vec<_> = said
        .iter()
        .filter(|it| it.contains(&folder))
        .filter_map(|it| it.split(':').next())
        .collect();
    assert_eq!(kinds, ["command", "notice", "prompt", "root"]);
}
