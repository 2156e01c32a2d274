use std::fs::File;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use serde_json::json;
use sideroom_api::{Image, Limits, Mode, ToolOutput};

use crate::rig::{Rig, assert_has, names_in, suggested_call};

crate::tests![
    a_small_read_finishes_without_leaving_the_thread,
    offset_and_limit_choose_lines,
    following_the_notes_gives_a_long_file_whole,
    a_line_past_the_limit_is_cut_with_the_way_on,
    what_is_not_a_text_file_gets_a_clear_answer,
    an_image_is_told_by_its_content,
    protected_places_stay_closed_by_any_route,
    cut_output_can_be_paged_back_by_its_session_only,
    kept_output_is_bounded,
];

fn numbered_lines(count: usize) -> String {
    (1..=count).map(|n| format!("line {n} 世界\n")).collect()
}

async fn a_small_read_finishes_without_leaving_the_thread(rig: Rig) {
    rig.put("a", "one\r\ntwo");
    let read = pin!(rig.ok("read", json!({"path": "a"})));
    let polled = read.poll(&mut Context::from_waker(Waker::noop()));
    assert_eq!(polled, Poll::Ready("one\r\ntwo".to_owned()));
}

async fn offset_and_limit_choose_lines(rig: Rig) {
    rig.put("a", "1\n2\n3\n4\n");
    rig.put("empty", "");
    let middle = rig.ok("read", json!({"path": "a", "offset": 2, "limit": 2})).await;
    assert_eq!(
        middle,
        "2\n3\n[Lines 2 to 3 of a file of 8 bytes. For more, call read with offset 4]"
    );
    assert_eq!(rig.ok("read", json!({"path": "a", "offset": 4, "limit": u64::MAX})).await, "4\n");
    for offset in [5, u64::MAX] {
        assert_has(&rig.fails("read", json!({"path": "a", "offset": offset})).await, "has 4 lines");
    }
    assert_eq!(rig.ok("read", json!({"path": "empty"})).await, "[The file is empty]");
}

async fn following_the_notes_gives_a_long_file_whole(rig: Rig) {
    let whole = numbered_lines(20_000);
    rig.put("long", &whole);
    let (mut seen, mut offset) = (String::new(), 1);
    loop {
        let page = rig.ok("read", json!({"path": "long", "offset": offset})).await;
        assert!(page.len() <= Limits::default().read_bytes);
        let Some((lines, note)) = page.split_once('[') else {
            return assert_eq!(seen + &page, whole);
        };
        seen.push_str(lines);
        offset = note.trim_end_matches(']').rsplit(' ').next().unwrap().parse().unwrap();
    }
}

async fn a_line_past_the_limit_is_cut_with_the_way_on(rig: Rig) {
    rig.put("wide", format!("a\n{}\nz\n", "世".repeat(100_000)));
    let page = rig.ok("read", json!({"path": "wide", "offset": 2})).await;
    assert!(page.starts_with("世世") && !page.contains('\u{fffd}'));
    for part in ["Line 2 is too long", "read_bytes", "byte 3;", "offset 3"] {
        assert_has(&page, part);
    }
    assert_eq!(rig.ok("read", json!({"path": "wide", "offset": 3})).await, "z\n");
}

async fn what_is_not_a_text_file_gets_a_clear_answer(rig: Rig) {
    rig.make_pipe("pipe");
    rig.put("image", b"\x89PNG\r\n\0\0");
    rig.link("loop", "loop");
    File::create(rig.path("huge")).unwrap().set_len(8 << 30).unwrap();
    for (path, cause) in [
        ("pipe", "named pipe"),
        ("/dev/zero", "a device"),
        ("image", "binary"),
        ("huge", "binary (8589934592 bytes)"),
        (".", "it is a folder"),
        ("/", "it is a folder"),
        ("missing", "does not exist"),
        ("image/child", "not a folder"),
        ("loop", "form a loop"),
    ] {
        assert_has(&rig.fails("read", json!({"path": path})).await, cause);
    }
    let edit = |path| json!({"path": path, "old_text": "PNG", "new_text": "GIF"});
    assert_has(&rig.fails("edit", edit("huge")).await, "takes at most");
    assert_has(&rig.fails("edit", edit("image")).await, "binary");
    assert_has(&rig.fails("write", json!({"path": "pipe", "content": ""})).await, "named pipe");
    assert_has(&rig.fails("grep", json!({"path": "pipe", "pattern": "a"})).await, "named pipe");
}

async fn an_image_is_told_by_its_content(rig: Rig) {
    let read = json!({"path": "file.txt"});
    for (content, media_type, base64) in [
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", "image/png", "iVBORw0KGgoAAAAN"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01", "image/jpeg", "/9j/4AAQSkZJRgAB"),
        (b"GIF89a\x01\0\x01\0\0\0", "image/gif", "R0lGODlhAQABAAAA"),
        (b"RIFF\x24\0\0\0WEBP", "image/webp", "UklGRiQAAABXRUJQ"),
    ] {
        rig.put("file.txt", content);
        let output = rig.call("read", read.clone()).await;
        assert_eq!(output.images, [Image::new(media_type, base64)]);
        assert_has(&output.text, "file.txt is an image");
    }
    let file = File::options().write(true).open(rig.path("file.txt")).unwrap();
    file.set_len(5_000_000).unwrap();
    assert_eq!(rig.call("read", read.clone()).await.images[0].base64.len(), 6_666_668);
    file.set_len(5_000_001).unwrap();
    assert_has(&rig.fails("read", read).await, "the limit is 5 MB");
    rig.put("notes.gif", "GIF89a is a format");
    assert_eq!(rig.ok("read", json!({"path": "notes.gif"})).await, "GIF89a is a format");
}

async fn protected_places_stay_closed_by_any_route(rig: Rig) {
    let mut rig = rig.with_home_in_workspace();
    rig.link("to-folder", "home");
    rig.link("to-file", "home/secret");
    rig.put("open", "hunter1\n");
    assert!(rig.toolbox.is_protected(&rig.path("to-file")));
    assert!(!rig.toolbox.is_protected(&rig.path("open")));
    for mode in Mode::ALL {
        rig.mode = mode;
        for path in ["home/secret", "to-folder/secret", "to-file", "x/../home/secret", "home/new"] {
            rig.refused("read", json!({"path": path})).await;
            rig.refused("grep", json!({"path": path, "pattern": "."})).await;
            rig.refused("write", json!({"path": path, "content": ""})).await;
        }
        rig.refused("glob", json!({"path": "to-folder", "pattern": "*"})).await;
        rig.refused("glob", json!({"pattern": "to-folder/*"})).await;
        let skipped = format!(
            "\n[1 path could not be searched, such as {}: it is hidden]",
            rig.home.display()
        );
        assert_eq!(
            rig.ok("grep", json!({"pattern": "hunter"})).await,
            format!("open:1:hunter1{skipped}")
        );
        assert_eq!(
            rig.ok("glob", json!({"pattern": "secret"})).await,
            format!("[No matches]{skipped}")
        );
    }

    let checked = rig.prepare("read", json!({"path": "later/secret"})).await.unwrap();
    rig.link("later", "home");
    assert!(rig.run(checked).await.is_error);
}

async fn cut_output_can_be_paged_back_by_its_session_only(mut rig: Rig) {
    let whole = numbered_lines(20_000);
    let cut = rig.toolbox.cut(rig.session, ToolOutput::error(&whole));
    assert!(cut.is_error && cut.text.ends_with("line 20000 世界\n"));
    assert_eq!(rig.toolbox.cut(rig.session, cut.clone()), cut);

    let first_call = suggested_call(&cut.text).unwrap().0;
    let (mut seen, mut page) = (String::new(), cut.text);
    while let Some((arguments, before)) = suggested_call(&page) {
        assert!(page.len() <= Limits::default().tool_output_shown_bytes);
        seen.push_str(before);
        page = rig.ok("job_output", arguments).await;
    }
    assert_eq!(seen + &page, whole);
    assert!(names_in(&rig.home).is_empty());

    rig.session = "two";
    assert_has(&rig.fails("job_output", first_call.clone()).await, "has no job or output");
    rig.session = "one";
    rig.toolbox.end_session(rig.session);
    assert_has(&rig.fails("job_output", first_call).await, "has no job or output");
}

async fn kept_output_is_bounded(rig: Rig) {
    let small = Limits { tool_output_shown_bytes: 4096, ..Limits::default() };
    let rig = rig.with_limits(Limits { tool_output_kept_bytes: 16384, ..small });
    let cut = || rig.toolbox.cut(rig.session, ToolOutput::success(numbered_lines(5000))).text;
    let oldest = suggested_call(&cut()).unwrap().0;
    let middle = rig.ok("job_output", json!({"id": oldest["id"], "offset": 30_000})).await;
    assert_has(&middle, "raise `tool_output_kept_bytes`");

    assert!(!rig.ok("job_output", oldest.clone()).await.contains("no longer kept"));
    (0..10).for_each(|_| drop(cut()));
    assert_has(&rig.ok("job_output", oldest).await, "no longer kept");
}
