//! Images, which are stored apart from the messages that show them.

use sideroom_test_support::*;

use crate::common::*;

/// The start of a GIF of one pixel. It has a multiple of three bytes, so its base64 can be extended.
const GIF: &[u8] = b"GIF89a\x01\0\x01\0\0\0";
const GIF_BASE64: &str = "R0lGODlhAQABAAAA";

/// Writes an image that differs for each letter, and returns the call that reads it.
fn image_to_read(world: &World, letter: u8, bytes: usize) -> Value {
    json!({ "path": world.write(format!("{letter}.gif"), [GIF, &vec![letter; bytes]].concat()) })
}

fn images_of(messages: &Value) -> Vec<Value> {
    let parts = items(messages).iter().flat_map(|message| items(&message["parts"]));
    parts.filter(|part| part["type"] == "image").cloned().collect()
}

#[test]
fn a_finished_calls_image_and_context_outlast_a_stop_or_a_crash_later_in_its_step() {
    for is_crash in [false, true] {
        let world = echoing().with_plugin(fixture("probe"));
        world.configure("sandbox = \"full-access\"");
        shell(&world, "mkfifo alive");
        let mut server = world.serve();
        let session = server.session();
        session.command("/probe on after-tool say From the hook");
        let step = Reply::call("read", image_to_read(&world, b'a', 3))
            .and_call("bash", json!({ "command": "sleep 600 > alive" }))
            .and_call("glob", json!({ "pattern": "*" }));
        world.model.push(step);
        session.send("Go").ok();
        let _alive = open_pipe(&world, "alive");
        if is_crash {
            server.kill();
            server = world.serve();
        } else {
            session.stop();
        }
        server.attach(&session.id).ask("Go on");
        let request = last_request(&world);
        let images: Vec<_> = request.messages.iter().flat_map(|it| it.images.clone()).collect();
        assert_eq!(images, [format!("data:image/gif;base64,{GIF_BASE64}YWFh")]);
        // After a stop, the hook has also seen the result of the command.
        assert_eq!(request.count("From the hook"), if is_crash { 1 } else { 2 });
    }
}

#[test]
fn an_image_reaches_each_kind_of_model_in_each_later_request() {
    for format in [Format::OpenAi, Format::Responses, Format::Anthropic] {
        let world = echoing().speaking(format);
        world.model.push(Reply::call("read", image_to_read(&world, b'a', 3)));
        world.run(&["Look"]).succeeds();
        world.run(&["--continue", "Again"]).succeeds();
        let requests = world.model.requests();
        assert!(requests[2].extends(&requests[1]));
        let images: Vec<_> = requests[2].messages.iter().flat_map(|it| it.images.clone()).collect();
        assert_eq!(images, [format!("data:image/gif;base64,{GIF_BASE64}YWFh")]);
    }
}

#[test]
fn a_client_gets_images_inline_or_as_links_and_they_go_with_their_last_session() {
    let world = echoing();
    let server = world.serve();
    let (sessions, marker) = ([server.session(), server.session()], "YWFh".repeat(20));
    for session in &sessions {
        use_tool(&world, session, "read", image_to_read(&world, b'a', 60)).ok();
    }
    let inline = json!({ "type": "image", "media_type": "image/gif", "base64": format!("{GIF_BASE64}{marker}") });
    assert_eq!(images_of(&sessions[0].state()["messages"]), [inline]);

    server.delete(&sessions[0].path("")).ok();
    let linked =
        images_of(&server.get(&sessions[1].path("/messages?images=link")).ok()["messages"]);
    assert_eq!(linked[0]["base64"], "");
    let image = server.get(&sessions[1].path(&format!("/images/{}", text(&linked[0]["id"]))));
    assert_eq!(image.body.as_bytes(), [GIF, &[b'a'; 60]].concat());
    server.get(&sessions[1].path("/images/none")).fails(404);

    server.delete(&sessions[1].path("")).ok();
    assert_eq!(world.files_holding(&marker), [] as [&std::path::Path; 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn many_large_images_are_in_memory_only_while_their_request_is() {
    const IMAGES: u8 = 12;
    const BYTES: usize = 3_600_000;
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    session.ask("Warm up");
    let before = server.process.usage();
    let mut events = server.events();
    for letter in 0..IMAGES {
        world.model.push(Reply::call("read", image_to_read(&world, letter, BYTES)));
    }
    session.send("Look at them all").ok();
    events.wait_for("session.turn-ended");
    let (after, request_kib) = (server.process.usage(), last_request(&world).body.len() / 1024);
    assert!(request_kib > usize::from(IMAGES) * BYTES / 1024);
    assert!(
        after.resident_kib - before.resident_kib < request_kib * 3 / 4,
        "{before:?}, {after:?}"
    );
    assert!(after.peak_kib - before.peak_kib < request_kib * 2, "{before:?}, {after:?}");
}
