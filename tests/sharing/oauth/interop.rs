//! Against an authorization server that is not ours: `npm ci --prefix tests/sharing/oidc`, then `--ignored`.

use std::os::unix::fs::PermissionsExt;

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use super::browser::{Browser, request};
use super::{account, act, start_login, token_file, tokens};
use crate::{plugin, world};

/// oidc-provider, and a plugin whose token is for it and for an echoing site.
struct Cloud {
    world: World,
    site: Site,
    url: String,
    _process: Process,
}

impl Cloud {
    fn start() -> Self {
        let (world, site, folder) = (world(), Site::echoing(), in_checkout("tests/sharing/oidc"));
        assert!(
            folder.join("node_modules").exists(),
            "run `npm ci --prefix tests/sharing/oidc` first"
        );
        let mut node = world.program("node");
        let mut process = Process::spawn(node.arg(folder.join("server.mjs")));
        let url = process.wait_until(|output| {
            Some(output.stdout.split_once("listening on ")?.1.split_once('\n')?.0.to_owned())
        });
        let host = url.trim_start_matches("http://");
        connected::install(&world, "client", &account(host, &[host, &site.host]));
        Self { world, site, url, _process: process }
    }

    fn log_in(&self, options: &[&str]) {
        let (prompt, login) = start_login(&self.world, options);
        Browser::follow(&prompt);
        assert_eq!(login.wait().succeeds().stdout, "Signed in to cloud for client.\n");
    }

    /// Asks the server who the user is.
    fn me(&self, session: &Session) -> Response {
        act(session, json!(["get", format!("{}/me", self.url)]))
    }

    #[track_caller]
    fn assert_signed_in(&self, session: &Session) {
        assert_eq!(self.me(session).ok()["body"], r#"{"sub":"ada"}"#);
    }

    /// Makes the stored access token one that the server does not know.
    fn spoil_access_token(&self) {
        let (file, [access, _]) = (token_file(&self.world), tokens(&self.world));
        self.world.write(&file, self.world.read(&file).unwrap().replace(&access, "spoiled"));
    }
}

#[test]
#[ignore = "needs the npm packages"]
fn a_browser_signs_in_and_the_plugin_uses_a_token_that_it_never_sees() {
    let cloud = Cloud::start();
    let (world, server) = (&cloud.world, cloud.world.serve());
    let session = server.session();
    assert_contains(
        plugin(world, "config client").succeeds().stdout,
        "sideroom plugin login client cloud",
    );
    cloud.log_in(&[]);
    assert_contains(
        plugin(world, "config client").succeeds().stdout,
        "cloud: an account, signed in",
    );
    cloud.assert_signed_in(&session);

    let [access, _] = tokens(world);
    let echoed = act(&session, json!(["get", cloud.site.url("/")])).ok().to_string();
    assert_contains(&cloud.site.seen()[0], format!("authorization: Bearer {access}"));
    assert_contains(&echoed, "Bearer [secret]");
    assert_lacks(&echoed, &access);
    assert_eq!(world.files_holding(&access), [token_file(world)]);
    assert_eq!(token_file(world).metadata().unwrap().permissions().mode() & 0o777, 0o600);

    plugin(world, "logout client").succeeds();
    assert_eq!(world.files_holding(&access).len(), 0);
    assert_eq!(act(&session, json!(["is-signed-in", "cloud"])).ok(), false);
}

#[test]
#[ignore = "needs the npm packages"]
fn a_device_code_signs_in_and_the_tokens_go_with_the_plugin() {
    let cloud = Cloud::start();
    cloud.log_in(&["--device"]);
    cloud.assert_signed_in(&cloud.world.serve().session());
    let [_, refresh] = tokens(&cloud.world);
    plugin(&cloud.world, "remove client").succeeds();
    assert_eq!(cloud.world.files_holding(&refresh).len(), 0);
}

/// The server revokes the whole grant if a refresh token is used twice.
#[test]
#[ignore = "needs the npm packages"]
fn two_processes_renew_a_refused_token_once_and_a_revoked_one_signs_out() {
    let cloud = Cloud::start();
    cloud.log_in(&[]);
    let servers = [cloud.world.serve(), cloud.world.serve()];
    let sessions = servers.each_ref().map(Server::session);
    for _ in 0..2 {
        let [_, before] = tokens(&cloud.world);
        cloud.spoil_access_token();
        at_once(6, |index| cloud.assert_signed_in(&sessions[index % 2]));
        assert_ne!(tokens(&cloud.world)[1], before);
    }

    let form = format!("client_id=sideroom-test&token={}", tokens(&cloud.world)[1]);
    assert_eq!(request(&format!("{}/token/revocation", cloud.url), "", Some(form)).status, 200);
    cloud.spoil_access_token();
    assert_contains(cloud.me(&sessions[0]).fails(403), "sideroom plugin login client cloud");
    assert_eq!(act(&sessions[1], json!(["is-signed-in", "cloud"])).ok(), false);
}

#[test]
#[ignore = "needs the npm packages"]
fn a_plugins_own_command_signs_in_by_a_question_that_then_goes_away() {
    let cloud = Cloud::start();
    let server = cloud.world.serve();
    let session = server.session();
    for by_device_code in [false, true] {
        let output = std::thread::scope(|threads| {
            let line = format!("/client {}", json!(["sign-in", "cloud", by_device_code]));
            let session = &session;
            let output = threads.spawn(move || session.command(&line));
            let prompt = text(&session.wait_for_approval()["shown"]["text"]);
            assert_eq!(prompt.contains("type the code"), by_device_code);
            Browser::follow(&prompt);
            output.join().unwrap()
        });
        assert_eq!(output, "Got true");
        assert_eq!(server.get("/api/approvals").ok()["approvals"], json!([]));
        cloud.assert_signed_in(&session);
        act(&session, json!(["sign-out", "cloud"])).ok();
        assert_eq!(act(&session, json!(["is-signed-in", "cloud"])).ok(), false);
    }
}

#[test]
#[ignore = "needs the npm packages"]
fn the_terminal_chat_shows_the_whole_address_on_one_line() {
    let cloud = Cloud::start();
    let mut chat = Terminal::start(cloud.world.command(&["chat"]));
    chat.sees("Side Chat").send(r#"/client ["sign-in", "cloud"]"#).sees("Ctrl+G to answer");
    let screen = chat.text();
    Browser::follow(screen.split_whitespace().find(|it| it.starts_with("http://")).unwrap());
    chat.sees("Got true").sees_no("To sign in");
}
