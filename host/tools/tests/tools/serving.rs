use std::io::{Write, read_to_string};
use std::net::{Shutdown, TcpListener, TcpStream};

use serde_json::{Value, json};
use sideroom_api::Mode;

use crate::rig::{Rig, assert_has, suggested_call};

crate::tests![
    an_approved_port_is_reached_from_the_host_and_its_session_only,
    a_port_that_another_server_has_is_refused,
    an_approval_names_its_ports,
];

/// The line that runs this binary as a server or a client.
fn peer(arguments: &str) -> String {
    format!("'{}' {arguments}", std::env::current_exe().unwrap().display())
}

pub fn be_a_peer_if_asked() {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["--serve", port, hosts_port] => answer_in_capitals(port, hosts_port),
        ["--ask", port] => println!("{}", ask(port.parse().unwrap(), "from a command")),
        _ => return,
    }
    std::process::exit(0);
}

fn answer_in_capitals(port: &str, hosts_port: &str) {
    let server = TcpListener::bind(format!("0.0.0.0:{port}")).unwrap();
    let reached = TcpStream::connect(format!("127.0.0.1:{hosts_port}")).is_ok();
    std::fs::write("ready", format!("reached the host: {reached}")).unwrap();
    for mut client in server.incoming().flatten() {
        let question = read_to_string(&client).unwrap();
        client.write_all(question.to_uppercase().as_bytes()).unwrap();
    }
}

fn ask(port: u16, question: &str) -> String {
    let mut server = TcpStream::connect(("localhost", port)).unwrap();
    server.write_all(question.as_bytes()).unwrap();
    server.shutdown(Shutdown::Write).unwrap();
    read_to_string(server).unwrap()
}

fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

fn job(command: &str, port: u16) -> Value {
    json!({"command": command, "background": true, "ports": [port]})
}

async fn an_approved_port_is_reached_from_the_host_and_its_session_only(mut rig: Rig) {
    let ((_hosts_server, hosts_port), port) = (listen(), listen().1);
    rig.make_pipe("ready");
    let client = |port: u16| json!({"command": peer(&format!("--ask {port}"))});
    // The second round shows that the port is free as soon as the job has ended.
    for _ in 0..2 {
        let serve = job(&peer(&format!("--serve {port} {hosts_port} || : > ready")), port);
        let started = rig.run(rig.asks("bash", serve.clone()).await.1).await.text;
        assert_has(&started, format!("localhost:{port}"));
        assert_eq!(
            rig.ok("bash", json!({"command": "cat ready"})).await,
            "reached the host: false"
        );

        assert!(ask(port, &"a".repeat(1 << 20)) == "A".repeat(1 << 20));
        assert_eq!(rig.ok("bash", client(port)).await, "FROM A COMMAND\n");
        assert_has(&rig.fails("bash", client(hosts_port)).await, "refused");
        assert_has(&rig.run(rig.asks("bash", serve).await.1).await.text, "serves port");
        rig.session = "two";
        assert_has(&rig.fails("bash", client(port)).await, "refused");
        rig.session = "one";
        rig.ok("job_kill", suggested_call(&started).unwrap().0).await;
    }
    let _successor = TcpListener::bind(("127.0.0.1", port)).unwrap();
    assert_has(&rig.fails("bash", client(port)).await, "refused");
}

async fn a_port_that_another_server_has_is_refused(rig: Rig) {
    let (_server, port) = listen();
    let output = rig.run(rig.asks("bash", job("true", port)).await.1).await;
    assert!(output.is_error);
    assert_has(&output.text, format!("port {port} is in use"));
}

async fn an_approval_names_its_ports(mut rig: Rig) {
    let (one, other) =
        (rig.asks("bash", job("true", 3000)).await.0, rig.asks("bash", job("true", 3001)).await.0);
    assert_has(&one.title, "job serving localhost:3000, in");
    assert_ne!(one.remember_key, other.remember_key);
    rig.mode = Mode::FullAccess;
    assert_eq!(rig.prepare("bash", job("true", 3000)).await.unwrap().approval(), None);
}
