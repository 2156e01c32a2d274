use sideroom_test_support::{Format, Reply, Role, assert_contains, column, json, text};

use crate::common::{echoing, hold_answer};
use crate::world;

/// One transparent pixel.
pub const GIF: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff!\xf9\x04\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
const GIF_BASE64: &str = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==";

fn as_url() -> String {
    format!("data:image/gif;base64,{GIF_BASE64}")
}

#[test]
fn a_mention_attaches_its_file_and_any_other_at_word_is_sent_unchanged() {
    for format in Format::ALL {
        let world = world().speaking(format);
        world.write("my notes.md", "a teapot");
        world.write("dot.gif", GIF);
        world.model.answer_with(|_| Reply::text("Fine."));
        world
            .run(&["Ask @someone about @Override", "See @\"my notes.md\" and @dot.gif."])
            .succeeds();
        let request = world.model.wait_for_request(1);
        assert_eq!(request.texts(Role::User)[0], "Ask @someone about @Override");
        assert_contains(request.last_user_text(), "a teapot");
        assert_eq!(request.last().images, [as_url()]);
    }
}

#[test]
fn a_mention_cannot_read_what_no_tool_may() {
    let world = world();
    world.write(world.user_home.join(".ssh/id_test"), "PRIVATE-BYTES");
    world.write(world.user_home.join("notes.txt"), "a teapot");
    world.model.push(Reply::text("Fine."));
    world.run(&["See @~/.ssh/id_test and @~/notes.txt"]).succeeds();
    let request = world.model.wait_for_request(0);
    assert!(request.mentions("a teapot") && !request.mentions("PRIVATE-BYTES"));
}

#[test]
fn an_image_that_is_read_reaches_the_model_after_all_of_the_steps_results() {
    for format in Format::ALL {
        let world = world().speaking(format);
        world.write("dot.gif", GIF);
        world.write("a.txt", "text");
        world.model.push(
            Reply::call("read", json!({ "path": "dot.gif" }))
                .and_call("read", json!({ "path": "a.txt" })),
        );
        world.model.push(Reply::text("A dot."));
        world.run(&["Look"]).succeeds();
        assert_eq!(world.model.wait_for_request(1).last().images, [as_url()]);
    }
}

#[test]
fn a_pasted_image_goes_by_its_bytes_and_what_is_none_is_refused() {
    let world = world();
    world.model.push(Reply::text("A dot."));
    let server = world.serve();
    let session = server.session();
    let paste = |base64| {
        server.post(
            &session.path("/messages"),
            json!({ "text": "", "images": [{ "media_type": "image/png", "base64": base64 }] }),
        )
    };
    assert_contains(paste("bm90IGFuIGltYWdl").fails(400), "not a PNG");
    let cut_off_png = "iVBORw0KGgoAAAAN";
    assert_contains(paste(cut_off_png).fails(400), "not a PNG");
    paste(GIF_BASE64).ok();
    assert_eq!(world.model.wait_for_request(0).last().images, [as_url()]);
    assert_eq!(column(&session.wait_until_idle()["messages"], "role"), ["user", "assistant"]);
}

#[test]
fn a_queued_message_gives_back_its_pasted_images_and_drops_a_file_with_its_mention() {
    let world = echoing();
    world.write("dot.gif", GIF);
    world.write("kept.txt", "a teapot");
    world.write("private.txt", "PRIVATE-BYTES");
    let server = world.serve();
    let session = server.session();
    let gate = hold_answer(&world, || session.send("first").ok());
    let images = json!([{ "media_type": "image/gif", "base64": GIF_BASE64 }]);
    let queue = || {
        let message = json!({ "text": "See @private.txt @dot.gif @kept.txt", "images": images });
        let receipt = server.post(&session.path("/messages"), message).ok();
        session.path(&format!("/queue/{}", text(&receipt["id"])))
    };
    assert_eq!(server.delete(&queue()).ok()["images"], images);

    server.patch(&queue(), json!({ "text": "@\"kept.txt\", not @private.txt.bak" })).ok();
    gate.open();
    let request = world.model.wait_for_request(1);
    assert!(request.mentions("a teapot") && !request.mentions("PRIVATE-BYTES"));
    assert_eq!(request.last().images, [as_url()]);
}

#[test]
fn a_mention_is_completed_from_the_files_that_are_not_ignored() {
    let world = world();
    for path in ["src/main.rs", "docs/domain notes.md", "out/main.o", ".ignore"] {
        world.write(path, "out/\n");
    }
    let found = world
        .serve()
        .get(&format!("/api/files?workspace={}&typed=MAIN", world.workspace.display()))
        .ok();
    assert_eq!(found["mentions"], json!(["@src/main.rs", "@\"docs/domain notes.md\""]));
}

#[test]
fn piped_text_attaches_no_file() {
    let world = echoing();
    world.write("../private.txt", "nobody's business");
    let mention = "see @../private.txt";
    sideroom_test_support::Output::given(&mut world.command(&["run", "-", mention]), mention)
        .succeeds();
    let is_attached =
        [0, 1].map(|at| world.model.wait_for_request(at).mentions("nobody's business"));
    assert_eq!(is_attached, [false, true]);
}
