//! Servers on this machine: the user's, the session's own, and Sideroom's.

use std::os::unix::net::UnixListener;

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::desk::{Desk, STOPPED, no, users_server, visit, yes};

tests![
    the_user_is_asked_about_a_port_once_for_a_command,
    a_refusal_names_the_way_to_allow_it_and_carries_its_reason,
    a_port_where_nothing_listens_is_not_asked_about,
    the_time_that_the_user_takes_is_not_the_commands,
    a_stop_withdraws_the_question,
    a_job_asks_between_turns,
    nothing_reaches_sideroom_s_own_server,
];
tests![DEMANDING:
    a_session_reaches_its_own_jobs_and_no_other_sessions,
    what_cannot_use_the_proxy_is_told_so,
];

fn the_user_is_asked_about_a_port_once_for_a_command(desk: Desk) {
    let (site, port) = users_server();
    let twice = format!("{0}; {0}", visit(port));
    let did = desk.bash_deciding(&twice, &yes("once")).asking(1);
    assert_eq!(did.asked[0]["rule"], json!({ "type": "port", "port": port }));
    assert_contains(text(&did.asked[0]["title"]), port.to_string());
    assert_eq!(did.ok().matches("pong").count(), 2);
    desk.bash(&twice).asking(1).error();
    assert_eq!(site.seen().len(), 2);
}

fn a_refusal_names_the_way_to_allow_it_and_carries_its_reason(desk: Desk) {
    let (site, port) = users_server();
    let line = format!("({}) 2> /dev/null; true", visit(port));
    let said =
        desk.bash_deciding(&line, &json!({ "allow": false, "text": "That is production" })).ok();
    for part in
        [STOPPED, &format!("--allow-host localhost:{port}"), "Their reason: That is production"]
    {
        assert_contains(&said, part);
    }
    assert_contains(desk.run(&[], &line), "Nobody is there to approve it");
    assert_eq!(site.seen().len(), 0);
}

fn a_port_where_nothing_listens_is_not_asked_about(desk: Desk) {
    // It is bound, so that no other test takes it.
    let unused = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
    unused.bind(&"127.0.0.1:0".parse::<std::net::SocketAddr>().unwrap().into()).unwrap();
    let port = unused.local_addr().unwrap().as_socket().unwrap().port();
    assert_contains(desk.works(&format!("({}); true", visit(port))), "refused");
}

fn the_time_that_the_user_takes_is_not_the_commands(desk: Desk) {
    let ((_site, port), session) = (users_server(), desk.session());
    desk.world.model.push(Reply::call("bash", json!({ "command": visit(port), "timeout": 2 })));
    session.send("Go").ok();
    let request = session.wait_for_approval();
    std::thread::sleep(std::time::Duration::from_millis(2500));
    decide(session, &request, yes("once")).ok();
    session.wait_until_idle();
    assert_contains(last_result(session).ok(), "pong");
}

fn a_stop_withdraws_the_question(desk: Desk) {
    let ((site, port), session) = (users_server(), desk.session());
    desk.world.model.push(Reply::call("bash", json!({ "command": visit(port) })));
    session.send("Go").ok();
    let request = session.wait_for_approval();
    session.stop();
    decide(session, &request, yes("once")).fails(404);
    assert_eq!((items(&session.state()["approvals"]).len(), site.seen().len()), (0, 0));
}

fn a_job_asks_between_turns(desk: Desk) {
    let ((_site, port), session) = (users_server(), desk.session());
    desk.user("mkfifo go");
    let job = start_job(&desk.world, session, &format!("read < go; {}", visit(port)));
    desk.user("echo > go");
    let request = session.wait_for_approval();
    assert_eq!(request["call_id"], Value::Null);
    decide(session, &request, yes("once")).ok();
    assert_contains(job_ending(&desk.world, session, &job), "pong");
}

fn nothing_reaches_sideroom_s_own_server(desk: Desk) {
    desk.configure("commands.hosts = ['localhost']");
    let (line, other) = (visit(desk.server().port), users_server());
    assert_contains(desk.works(&visit(other.1)), "pong");
    let is_barred = |said: String| {
        assert!(said.contains("Sideroom's own server") && !said.contains("HTTP/"), "{said}")
    };
    is_barred(desk.bash_deciding(&line, &yes("once")).asking(0).error());
    is_barred(desk.bash(&line.replace("127.0.0.1", "0.0.0.0")).error());
    is_barred(desk.bash(&line.replace("127.0.0.1", "::ffff:127.0.0.1")).error());
    let with_network = json!({ "command": line, "access": "network", "reason": "To test" });
    is_barred(desk.call_in(desk.session(), "bash", with_network, &yes("once")).error());
    // These are other processes than the server.
    is_barred(desk.run(&[], &line));
    is_barred(desk.run(&["--sandbox", "full-access"], &line));
}

fn a_session_reaches_its_own_jobs_and_no_other_sessions(desk: Desk) {
    desk.user("mkfifo port; echo pong > index.html");
    let serve =
        "import http.server as h; s = h.HTTPServer(('127.0.0.1', 0), h.SimpleHTTPRequestHandler)
print(s.server_port, file=open('port', 'w'), flush=True); s.serve_forever()";
    start_job(&desk.world, desk.session(), &format!("python3 -c \"{serve}\""));
    let port = desk.user("head -n 1 port").trim().to_owned();
    assert_eq!(desk.works(&format!("curl -s localhost:{port}")), "pong\n");
    assert_eq!(desk.works(&format!("curl -s --noproxy '' localhost:{port}")), "pong\n");
    let job = start_job(&desk.world, desk.session(), &visit(&port));
    assert_contains(job_ending(&desk.world, desk.session(), &job), "pong");
    desk.call_in(&desk.server().session(), "bash", json!({ "command": visit(&port) }), &no())
        .error();
}

fn what_cannot_use_the_proxy_is_told_so(desk: Desk) {
    let quietly = |code: &str| {
        desk.bash(&format!("python3 -c \"from socket import *; {code}\" 2> /dev/null; true"))
            .asking(0)
            .ok()
    };
    // Connecting a datagram socket sends nothing.
    let said = quietly("socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK).connect(('127.0.0.1', 53))");
    assert!(said.contains("name lookup") && said.contains("\"network\""), "{said}");

    let socket = desk.world.root.join("users.sock");
    let _users = UnixListener::bind(&socket).unwrap();
    let said = quietly(&format!("socket(AF_UNIX).connect('{}')", socket.display()));
    assert_contains(
        &said,
        format!("{STOPPED} a connection to the unix socket {}", socket.display()),
    );
}
