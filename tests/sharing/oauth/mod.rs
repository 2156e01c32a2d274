//! Accounts that the host signs in to for a plugin.

mod browser;
mod interop;
mod rules;

use std::path::PathBuf;

use sideroom_test_support::*;

/// The manifest's lines for the account `cloud` at a server, whose token goes to `hosts`.
fn account(server: &str, hosts: &[&str]) -> String {
    format!(
        "http.hosts = {hosts:?}\n[oauth.cloud]\nclient-id = 'sideroom-test'\nhosts = {hosts:?}\n\
         authorization-url = 'http://{server}/auth'\ndevice-url = 'http://{server}/device/auth'\n\
         token-url = 'http://{server}/token'\nscopes = ['openid', 'offline_access']\n\
         parameters.prompt = 'consent'\n"
    )
}

/// Starts `sideroom plugin login client`, and returns once it has said what to do.
fn start_login(world: &World, options: &[&str]) -> (String, Process) {
    let mut login = world.spawn(&[&["plugin", "login", "client"], options].concat());
    let last = if options.contains(&"--device") { "type the code" } else { "http://" };
    let prompt = login.wait_until(|Output { stderr, .. }| {
        (stderr.contains(last) && stderr.ends_with('\n')).then(|| stderr.clone())
    });
    (prompt, login)
}

#[track_caller]
fn act(session: &Session, act: Value) -> Response {
    connected::act(session, "client", act)
}

/// The one file that holds tokens.
#[track_caller]
fn token_file(world: &World) -> PathBuf {
    let [file] = world.files_holding("issued_for").try_into().expect("one file has the tokens");
    file
}

/// The stored access token and refresh token.
#[track_caller]
fn tokens(world: &World) -> [String; 2] {
    let stored: Value = world.read(token_file(world)).unwrap().parse().unwrap();
    ["access", "refresh"].map(|kind| text(&stored["tokens"][kind]))
}
