//! Hosts by name. A name in `.localhost` leads to loopback, and any other goes to the test's own proxy.

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::desk::{Desk, STOPPED, no, users_server, yes};

tests![
    one_question_names_the_host_while_the_command_waits,
    a_host_that_is_not_allowed_is_reached_by_neither_name_nor_address,
    each_request_on_one_connection_is_checked,
    run_takes_hosts_from_its_command_line_and_from_config,
    it_goes_through_the_users_proxy_whose_login_no_command_sees,
    a_host_that_cannot_be_reached_says_why,
    large_bodies_pass_both_ways,
    a_read_only_aside_reaches_no_configured_host,
];

const CURL: &str = "curl -fsS --noproxy ''";

/// The user's own proxy. It answers with each request's first line, also inside a tunnel.
fn users_proxy(desk: &mut Desk, login: &str) -> Site {
    let proxy = Site::start(|visit| {
        if visit.text.starts_with("CONNECT") {
            visit.send(b"HTTP/1.1 200 -\r\n\r\n");
            let mut inner = std::io::BufReader::new(&visit.stream);
            while std::io::BufRead::read_line(&mut inner, &mut String::new()).unwrap() > 2 {}
        }
        let line = format!("{}\n", visit.text.lines().next().unwrap());
        visit.reply(200, "", line.as_bytes());
    });
    ["HTTP_PROXY", "HTTPS_PROXY"]
        .iter()
        .for_each(|name| desk.set(name, format!("http://{login}{}", proxy.host)));
    proxy
}

fn one_question_names_the_host_while_the_command_waits(mut desk: Desk) {
    let proxy = users_proxy(&mut desk, "");
    let line = "for n in 1 2 3; do curl -fsS http://Pypi.test/$n & done; wait; curl -fsSp http://pypi.test:443/";
    let did = desk.bash_deciding(line, &yes("session")).asking(1);
    assert_eq!(did.asked[0]["title"], "Connect to pypi.test");
    assert_eq!(did.asked[0]["rule"], json!({ "type": "host", "host": "pypi.test" }));
    assert_contains(did.ok(), "CONNECT pypi.test:443");
    assert_eq!(proxy.seen().len(), 4);
    desk.works("curl -fsS http://pypi.test/later");
    desk.bash("curl -fsS http://files.pypi.test/").asking(1).error();
    let other = json!({ "command": "curl -fsS http://pypi.test/" });
    desk.call_in(&desk.server().session(), "bash", other, &no()).asking(1).error();
}

fn a_host_that_is_not_allowed_is_reached_by_neither_name_nor_address(desk: Desk) {
    let ((allowed, open), (other, shut)) = (users_server(), users_server());
    desk.configure(&format!("commands.hosts = ['a.localhost:{open}']"));
    assert_eq!(
        desk.works(&format!("{CURL} a.localhost:{open}; {CURL} -p a.localhost:{open}")),
        "pongpong"
    );
    let names =
        ["a.localhost", "localhost", "127.0.0.1", "0.0.0.0", "[::ffff:127.0.0.1]", "2130706433"];
    for address in names
        .map(|name| format!("{name}:{shut}"))
        .into_iter()
        .chain([format!("b.localhost:{open}")])
    {
        for how in [CURL, &format!("{CURL} -p"), "curl -fsS --noproxy '*'"] {
            assert_contains(desk.bash(&format!("{how} '{address}'")).asking(1).error(), STOPPED);
        }
    }
    // The address decides, whatever a header says.
    desk.works(&format!("{CURL} -H 'Host: localhost:{shut}' a.localhost:{open}"));
    assert_contains(allowed.seen()[2].to_lowercase(), format!("host: a.localhost:{open}"));
    assert_eq!((allowed.seen().len(), other.seen().len()), (3, 0));
    let own = format!("{CURL} a.localhost:{}", desk.server().port);
    assert_contains(desk.bash_deciding(&own, &yes("once")).error(), "Sideroom's own server");
}

fn each_request_on_one_connection_is_checked(mut desk: Desk) {
    let proxy = users_proxy(&mut desk, "");
    desk.configure("commands.hosts = ['a.test']");
    let said =
        desk.bash("curl -s http://a.test/ http://b.test/ http://a.test/again").asking(1).text;
    assert!(
        said.contains("a.test/again")
            && said.contains(&format!("{STOPPED} a connection to b.test")),
        "{said}"
    );
    assert!(proxy.seen().iter().all(|request| !request.contains("b.test")));
}

fn run_takes_hosts_from_its_command_line_and_from_config(mut desk: Desk) {
    let _proxy = users_proxy(&mut desk, "");
    let line = "for h in pypi.test index.crates.test crates.test evilcrates.test; do curl -fs http://$h/; done; true";
    let reached =
        |said: String| {
            Vec::from_iter(said.lines().filter_map(|it| {
                Some(it.strip_prefix("GET http://")?.split('/').next()?.to_owned())
            }))
        };
    assert_contains(desk.run(&[], line), "`--allow-host pypi.test`");
    desk.world.model.push(Reply::call("bash", json!({ "command": line })));
    assert_contains(
        Output::of(&mut desk.command(&["run", "Go"])).stderr,
        "`--allow-host pypi.test`",
    );
    let flags = ["--allow-host", "PyPI.test", "--allow-host", "*.crates.test"];
    assert_eq!(reached(desk.run(&flags, line)), ["pypi.test", "index.crates.test"]);
    desk.configure("[commands]\nhosts = ['crates.test']");
    assert_eq!(reached(desk.run(&flags[..2], line)), ["pypi.test", "crates.test"]);
}

fn it_goes_through_the_users_proxy_whose_login_no_command_sees(mut desk: Desk) {
    let proxy = users_proxy(&mut desk, "me:made-up-password@");
    desk.configure("commands.hosts = ['*.test']");
    let line = "curl -fsSv http://a.test/; curl -fsSvp http://a.test/; env | rev";
    let with_network = json!({ "command": "env | rev", "access": "network", "reason": "To test" });
    for said in [
        desk.bash(line).ok(),
        desk.call_in(desk.session(), "bash", with_network, &yes("once")).ok(),
    ] {
        assert!(!said.contains("drowssap") && !said.contains("bWU6bWFk"), "{said}");
    }
    let logins =
        proxy.seen().iter().filter(|it| it.contains("Basic bWU6bWFkZS11cC1wYXNzd29yZA==")).count();
    assert_eq!(logins, 2);
}

fn a_host_that_cannot_be_reached_says_why(mut desk: Desk) {
    let proxy = Site::start(|visit| visit.reply(407, "", b""));
    desk.set("HTTPS_PROXY", format!("http://{}", proxy.host));
    desk.configure("commands.hosts = ['a.test']");
    let said = desk.bash("curl -s https://a.test/").asking(0).error();
    assert_contains(
        &said,
        "a.test:443 is allowed, but could not be reached: the user's proxy answered 407",
    );
}

fn large_bodies_pass_both_ways(desk: Desk) {
    let site = Site::start(|visit| {
        let body = visit.text.split_once("\r\n\r\n").unwrap().1.to_owned();
        visit.reply(200, "", body.as_bytes());
    });
    desk.configure("commands.hosts = ['localhost']");
    desk.user("seq 1000000 > sent");
    for how in [CURL, &format!("{CURL} -p"), "curl -fsS"] {
        let length = "-H Expect: -H \"content-length: $(wc -c < sent)\"";
        desk.works(&format!("{how} {length} --data-binary @sent {} | cmp - sent", site.host));
    }
}

fn a_read_only_aside_reaches_no_configured_host(mut desk: Desk) {
    let proxy = users_proxy(&mut desk, "");
    desk.configure("commands.hosts = ['a.test']");
    desk.session().ask("About this");
    let aside = desk.session().aside("About this");
    assert_contains(bash(&desk.world, &aside, "curl -fs http://a.test/").error(), STOPPED);
    assert_eq!(proxy.seen().len(), 0);
}
