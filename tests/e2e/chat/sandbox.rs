//! What a terminal asks and tells about the sandbox, in `chat` and in `run`.

use sideroom_test_support::{Output, Reply, Site, assert_contains, json};

use super::*;

/// Has the model make one call of `bash`, and then say `answer`.
fn will_run(world: &World, command: &str, answer: &str) {
    world.model.push(Reply::call("bash", json!({ "command": command }))).push(Reply::text(answer));
}

fn will_push(world: &World, remotes: &[&str]) {
    for remote in remotes {
        let call = json!({ "command": format!("git push {remote}"), "access": "unconfined", "reason": "to publish" });
        world.model.push(Reply::call("bash", call));
    }
    world.model.push(Reply::text("All pushed"));
}

fn curl_by_port(site: &Site) -> String {
    format!("curl -s {}", site.url("/"))
}

fn curl_by_name(site: &Site) -> String {
    curl_by_port(site).replace("http://127.0.0.1", "--noproxy '' http://shop.localhost")
}

fn run(world: &World) -> Terminal {
    Terminal::start(world.command(&["run", "Go"]))
}

fn last_results(world: &World) -> String {
    world.model.requests().last().unwrap().results().join("\n")
}

#[test]
#[ignore = "needs curl"]
fn a_port_is_allowed_for_one_command_or_until_it_is_revoked() {
    let (world, site) = (world(), Site::echoing());
    let twice = format!("{0}; {0}", curl_by_port(&site));
    ["First", "Second", "Third", "Fourth"].iter().for_each(|it| will_run(&world, &twice, it));
    let mut chat = chat(&world, &[]);
    chat.send("Go").sees("Ctrl+G to answer").control('g').sees("y allow for this command");
    chat.press("y").sees("First").send("Go").sees("Ctrl+G to answer");
    chat.control('g').sees("Allow this port for all commands").press("s").sees("Second");
    chat.send("Go").sees("Third");
    assert_eq!(site.seen().len(), 6);

    chat.send("/permissions ").sees("In this session:");
    let text = chat.text();
    let listed = text.lines().rfind(|line| line.contains("  Connect to port")).unwrap();
    let id = listed.split("  Connect").next().unwrap().rsplit(' ').next().unwrap();
    chat.send(&format!("/permissions revoke {id}")).sees("Revoked.");
    chat.send("Go").sees("Ctrl+G to answer").control('g').press("n").sees("Fourth");
    assert_eq!(site.seen().len(), 6);
}

#[test]
#[ignore = "needs curl"]
fn a_job_asks_about_a_host_when_no_turn_runs() {
    let (world, site) = (world(), Site::echoing());
    let command = format!("until [ -e go ]; do sleep 0.05; done; {}", curl_by_name(&site));
    world.model.push(Reply::call("bash", json!({ "command": command, "background": true })));
    world.model.push(Reply::text("It runs"));
    let mut chat = chat(&world, &[]);
    chat.send("Go").sees("It runs").sees_no("Esc stops");
    world.write("go", "");
    chat.sees("This background job waits").control('g').sees("Allow this host for all commands");
    chat.press("w").sees_no("This background job waits");
    chat.send("/permissions ").sees("In this workspace:").sees("  Connect to shop.localhost:");
}

#[test]
fn chat_remembers_the_exact_command_by_one_key_and_its_prefix_by_two() {
    let world = world();
    will_push(&world, &["one", "one", "two", "three"]);
    let mut chat = chat(&world, &[]);
    chat.send("Go").sees("Ctrl+G to answer").control('g').sees("this exact command");
    chat.sees("Allow any `git push …` with no sandbox: p, then s or w").press("s");
    chat.sees("│ git push two").control('g').press("py").sees("Ctrl+G to answer");
    chat.control('g').press("p").sees_no("y allow").press("w").sees("All pushed");
    chat.send("/permissions ").sees("Run `git push …` with no sandbox");
}

#[test]
fn run_remembers_the_exact_command_or_its_prefix() {
    let world = world();
    will_push(&world, &["one", "one", "two", "three"]);
    let mut run = run(&world);
    let asked = |times| {
        move |run: &Terminal| {
            String::from_utf8_lossy(&run.written).matches("type n and").count() == times
        }
    };
    run.sees("any `git push …` with no sandbox: [ps]").wait("a question", asked(1)).send("S");
    run.wait("another question", asked(2)).sees("\ngit push two").send("ps").sees("All pushed");
    assert!(run.ends().success() && asked(2)(&run));
}

#[test]
fn a_refusal_gives_the_model_its_reason() {
    let refusing = || {
        let world = world();
        let call = json!({ "command": "mkdir out", "access": "write", "reason": "to keep files" });
        world.model.push(Reply::call("bash", call)).push(Reply::text("As you wish"));
        world
    };
    let (in_chat, in_run) = (refusing(), refusing());
    let mut chat = chat(&in_chat, &["--sandbox", "read-only"]);
    chat.send("Go").sees("Ctrl+G to answer").control('g').press("r").sees("Enter refuses");
    chat.press("yes, but ")
        .paste("Later")
        .sees("❯ yes, but Later")
        .press(ENTER)
        .sees("As you wish");
    let mut run = Terminal::start(in_run.command(&["run", "--sandbox", "read-only", "Go"]));
    run.sees("type n and your reason").send("No, yes, but Later").sees("As you wish");
    for world in [&in_chat, &in_run] {
        assert_contains(last_results(world), "Their reason: yes, but Later");
        assert!(!world.workspace.join("out").exists());
    }
}

#[test]
#[ignore = "needs curl"]
fn run_goes_on_to_the_next_question_when_a_command_stops_waiting() {
    let (world, given_up, wanted) = (world(), Site::echoing(), Site::echoing());
    let impatient =
        format!("{} & until [ -e go ]; do sleep 0.05; done; kill $!", curl_by_port(&given_up));
    world.model.push(Reply::call("bash", json!({ "command": impatient })));
    will_run(&world, &curl_by_name(&wanted), "Fetched");
    let mut run = run(&world);
    run.sees("[y]es for this command");
    world.write("go", "");
    run.sees("no longer waits");
    run.wait("the next question", |it| it.text().matches("type n and").count() == 2);
    run.sees("Connect to shop.localhost").send("y").sees("Fetched");
    assert!(run.ends().success());
    assert_eq!((given_up.seen().len(), wanted.seen().len()), (0, 1));
}

#[test]
fn what_the_sandbox_stops_is_told_once_a_turn_though_the_command_hides_it() {
    let hiding = || {
        let world = world();
        world.write(world.user_home.join(".made-up/token"), "made up");
        let command = "cat ~/.made-up/token 2>/dev/null; true";
        world.model.push(Reply::call("bash", json!({ "command": command })));
        will_run(&world, command, "Nothing there");
        world
    };
    let (in_chat, in_run) = (hiding(), hiding());
    let mut chat = chat(&in_chat, &[]);
    chat.send("Go").sees("Nothing there").sees("The sandbox stopped a read of");
    let mut run = run(&in_run);
    run.sees("Nothing there");
    assert_eq!(run.text().matches("warning: The sandbox stopped a read of").count(), 1);
}

#[test]
#[ignore = "needs curl"]
fn run_without_a_terminal_says_how_to_allow_a_host_that_it_could_not_ask_about() {
    let (world, site) = (world(), Site::echoing());
    will_run(&world, &format!("{}; true", curl_by_name(&site)), "No luck");
    let told = Output::of(&mut world.command(&["run", "Go"])).succeeds().stderr;
    assert_contains(&told, "warning: The sandbox stopped a connection to shop.localhost:");
    assert_contains(&told, "--allow-host shop.localhost:");
    assert!(site.seen().is_empty());
}
