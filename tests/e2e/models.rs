//! Which model is asked, and what is sent back to it.

use std::fs;

use sideroom_test_support::*;

use crate::common::*;
use crate::world;

#[test]
fn a_key_in_the_environment_picks_the_default_model() {
    let world = echoing();
    fs::remove_file(world.home.join("config.toml")).unwrap();
    for (unset, provider) in [("OPENAI_API_KEY", "anthropic/"), ("ANTHROPIC_API_KEY", "openai/")] {
        let mut command = world.command(&[]);
        command.env_remove(unset);
        let model = text(&Server::start(command, &world.workspace).session().state()["model"]);
        assert!(model.starts_with(provider), "{model}");
    }
}

#[test]
fn with_no_model_run_says_how_to_add_one_and_serve_starts_on_offline() {
    let world = world();
    fs::remove_file(world.home.join("config.toml")).unwrap();
    let keyless = |arguments: &[&str]| {
        let mut command = world.command(arguments);
        world.model.env().into_iter().for_each(|(name, _)| _ = command.env_remove(name));
        command
    };
    Output::of(&mut keyless(&["run", "Hi"])).fails_saying(&["OPENAI_API_KEY", "--model offline"]);
    let server = Server::start(keyless(&[]), &world.workspace);
    assert_eq!(server.session().state()["model"], "offline");
    assert_contains(text(&server.get("/api/models").ok()["advice"]), "OPENAI_API_KEY");
}

#[test]
fn a_provider_is_asked_with_its_own_key_whose_variable_is_named_if_it_fails() {
    let world = echoing();
    world.configure(&format!(
        "[providers.local]\nbase_url = \"{}\"\napi_key_env = \"LOCAL_KEY\"",
        world.model.base_url()
    ));
    world.run(&["--model", "local/m", "Hi"]).fails_saying(&["LOCAL_KEY"]);
    assert_eq!(world.model.request_count(), 0);
    let mut with_key = world.command(&["run", "--model", "local/m", "Hi"]);
    assert_eq!(Output::of(with_key.env("LOCAL_KEY", KEY)).succeeds().stdout, "re: Hi\n");
    world.model.push(Reply::error(401, "bad key"));
    world.run(&["Hi"]).fails_saying(&["bad key", "Check the key in OPENAI_API_KEY"]);
}

#[test]
fn an_unreachable_model_names_its_address_and_the_message_is_kept() {
    let world = echoing();
    // Bound and not listening: it refuses connections, and no other test can take its port.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/v1", closed.local_addr().unwrap());
    let output = Output::of(world.command(&["run", "first"]).env("OPENAI_BASE_URL", &url));
    output.fails_saying(&[&url, "Check that the server is up", "OPENAI_BASE_URL"]);
    world.run(&["--continue", "again"]).succeeds();
    assert_eq!(last_request(&world).texts(Role::User), ["first", "again"]);
}

#[test]
fn thinking_goes_back_after_a_resume_but_only_to_its_own_model() {
    for format in Format::ALL {
        let world = echoing().speaking(format);
        let call = Reply::thinking("A private thought").and_call("glob", json!({ "pattern": "*" }));
        world.model.push(call);
        world.run(&["Look"]).succeeds();
        world.run(&["--continue", "Again"]).succeeds();
        assert_eq!(last_request(&world).messages[1].thinking, "A private thought");

        for other in ["openai/other", "anthropic/other"] {
            world.run(&["--continue", "--model", other, "And you?"]).succeeds();
            assert_lacks(last_request(&world).json().to_string(), "A private thought");
        }
    }
}

#[test]
fn half_a_signature_is_not_replayed() {
    let world = echoing().speaking(Format::Anthropic);
    let broken = Reply::empty().and_half_signed_thinking("A broken thought").disconnected();
    world.model.push(broken.with_header("retry-after", 0));
    assert_eq!(world.run(&["Think"]).succeeds().stdout, "re: Think\n");
    world.run(&["--continue", "Again"]).succeeds();
    assert_lacks(last_request(&world).json().to_string(), "A broken thought");
}

#[test]
fn an_unknown_effort_is_refused_with_the_levels_wherever_it_is_given() {
    let world = world();
    let advice = ["hihg", "minimal, low, medium, high"];
    world.run(&["/effort hihg"]).fails_saying(&advice);
    assert_contains(world.run(&["--effort", "hihg", "Hi"]).stderr, advice[1]);
    world.configure("effort = 'hihg'");
    world.run(&["Hi"]).fails_saying(&[advice[0], advice[1], "config.toml"]);
    assert_eq!(world.model.request_count(), 0);
}
