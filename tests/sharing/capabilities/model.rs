use sideroom_test_support::*;

use super::Rig;

#[test]
fn a_completion_uses_the_sessions_model_and_stays_out_of_its_conversation() {
    let rig = Rig::new(&["model"], "");
    let model = &rig.world.model;
    let complete = |session: &str, model: Option<&str>| {
        let request = json!({ "text": "A riddle", "model": model });
        rig.call_with(session, "complete", "Be brief.", request)
    };
    for session in [rig.session.clone(), rig.in_mode("read-only"), rig.ephemeral()] {
        model.push(Reply::text("An answer"));
        assert_eq!(complete(&session, None).ok(), "An answer");
        let request = model.requests().pop().unwrap();
        assert_eq!(request.json()["model"], "mock");
        assert_eq!(request.last_user_text(), "A riddle");
        assert_eq!((request.system.as_str(), request.tool_names().len()), ("Be brief.", 0));
        assert_eq!(rig.server.attach(&session).state()["messages"], json!([]));
    }
    assert!(rig.world.files_holding("A riddle").is_empty());

    model.push(Reply::text("From another"));
    assert_eq!(complete("", Some("openai/other")).ok(), "From another");
    assert_eq!(model.requests().pop().unwrap().json()["model"], "other");
    assert_contains(complete(&rig.session, Some("nobody/model")).fails(400), "nobody");
    model.push(Reply::text("An ans").at_output_limit());
    assert_contains(complete(&rig.session, None).fails(500), "cut off");
    model.push(Reply::context_overflow());
    complete(&rig.session, None).fails(413);
}
