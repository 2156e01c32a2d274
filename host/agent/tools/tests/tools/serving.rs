use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

use serde_json::{Value, json};
use sideroom_api::Mode;

use crate::rig::{Rig, assert_has, suggested_call};

crate::tests![
    an_approved_port_is_reached_from_the_host_and_its_session_only,
    a_port_that_another_server_has_is_refused,
    an_approval_names_its_ports,
];

/// Answers each client in capitals, after trying the host's server at its second argument.
const SERVER: &str = r#"
import socket, sys
server = socket.create_server(("0.0.0.0", int(sys.argv[1])))
reached = socket.socket().connect_ex(("127.0.0.1", int(sys.argv[2]))) == 0
with open("ready", "w") as ready:
    ready.write(f"reached the host: {reached}")
while True:
    with server.accept()[0] as client:
        client.sendall(client.makefile("rb").read().upper())
"#;

const CLIENT: &str = r#"
import socket, sys
server = socket.create_connection(("localhost", int(sys.argv[1])))
server.sendall(b"from a command")
server.shutdown(socket.SHUT_WR)
print(server.makefile().read())
"#;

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
    rig.put("server.py", SERVER);
    rig.put("client.py", CLIENT);
    rig.make_pipe("ready");
    let client = |port: u16| json!({"command": format!("python3 client.py {port}")});
    // The second round shows that the port is free as soon as the job has ended.
    for _ in 0..2 {
        let serve = job(&format!("python3 server.py {port} {hosts_port} || : > ready"), port);
        let started = rig.run(rig.asks("bash", serve.clone()).await.1).await.text;
        assert_has(&started, format!("localhost:{port}"));
        assert_eq!(
            rig.ok("bash", json!({"command": "cat ready"})).await,
            "reached the host: False"
        );

        let mut server = TcpStream::connect(("127.0.0.1", port)).unwrap();
        server.write_all(&[b'a'; 1 << 20]).unwrap();
        server.shutdown(Shutdown::Write).unwrap();
        let mut answer = Vec::new();
        server.read_to_end(&mut answer).unwrap();
        assert!(answer == [b'A'; 1 << 20]);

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
