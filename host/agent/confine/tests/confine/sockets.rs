use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::unix::net::{UnixDatagram, UnixListener};

use sideroom_confine::{Command, Progress, Reach};

use crate::fixture::Fixture;

on_each_backend![
    asyncio_serves_and_connects_within_one_command,
    the_hosts_tcp_servers_are_reached_only_with_the_network,
    datagrams_do_not_reach_the_host,
    the_hosts_unix_sockets_are_out_of_reach,
    a_port_that_a_command_has_closed_is_not_its_own,
];

const ECHO: &str = r#"
import asyncio, os

async def echo(reader, writer):
    writer.write(await reader.readline())
    writer.close()

async def talk(name, connection):
    reader, writer = await connection
    writer.write(name.encode() + b"\n")
    print((await reader.readline()).decode(), end="")

async def main():
    for bound, host in [("127.0.0.1", "localhost"), ("0.0.0.0", "127.0.0.1")]:
        server = await asyncio.start_server(echo, bound, 0)
        await talk(bound, asyncio.open_connection(host, server.sockets[0].getsockname()[1]))
    for name, path in [("relative", "socket"), ("temporary", os.environ["TMPDIR"] + "/socket"),
                       ("abstract", "\0" + os.getcwd())]:
        server = await asyncio.start_unix_server(echo, path)
        await talk(name, asyncio.open_unix_connection(path))

asyncio.run(main())
"#;

fn python(script: &str) -> String {
    format!("python3 -u -c 'from socket import *\n{script}'")
}

async fn run_with(f: &Fixture, reach: Reach, script: &str) -> Option<i32> {
    f.run_command(Command { reach, ..f.command(&python(script)) }).await.ending.code
}

async fn asyncio_serves_and_connects_within_one_command(f: Fixture) {
    f.write("workspace/echo.py", ECHO);
    let output = f.succeeds("python3 echo.py").await;
    assert_eq!(output, "127.0.0.1\n0.0.0.0\nrelative\ntemporary\nabstract\n");
}

async fn the_hosts_tcp_servers_are_reached_only_with_the_network(f: Fixture) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let port = server.local_addr().unwrap().port();
    let connect = format!(r#"socket().connect(("127.0.0.1", {port}))"#);
    let fast_open = format!(r#"socket().sendto(b"x", MSG_FASTOPEN, ("127.0.0.1", {port}))"#);
    let beside_own = format!("own = create_server((\"127.0.0.2\", {port}))\n{connect}");
    for script in [&connect, &fast_open, &beside_own] {
        assert_eq!(run_with(&f, Reach::Confined, script).await, Some(1), "{script}");
    }
    assert!(server.accept().is_err());
    assert_eq!(run_with(&f, Reach::Network, &connect).await, Some(0));
    assert!(server.accept().is_ok());
    assert_eq!(run_with(&f, Reach::Confined, &connect).await, Some(1));
}

async fn datagrams_do_not_reach_the_host(f: Fixture) {
    let server = UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let send =
        |text| format!(r#"socket(type=SOCK_DGRAM).sendto(b"{text}", ("127.0.0.1", {port}))"#);
    run_with(&f, Reach::Confined, &send("confined")).await;
    assert_eq!(run_with(&f, Reach::Network, &send("approved")).await, Some(0));
    let mut first = [0; 8];
    server.recv(&mut first).unwrap();
    assert_eq!(&first, b"approved");
}

async fn the_hosts_unix_sockets_are_out_of_reach(f: Fixture) {
    let _streams =
        ["outside/stream", "workspace/stream"].map(|n| UnixListener::bind(f.path(n)).unwrap());
    let _datagrams = UnixDatagram::bind(f.path("outside/datagrams")).unwrap();
    let swapped = r#"import os, tempfile
path = tempfile.mkdtemp() + "/own"
own = socket(AF_UNIX); own.bind(path)
os.remove(path); os.symlink(os.path.abspath("../outside/stream"), path)
own.listen(); socket(AF_UNIX).connect(path)"#;
    #[cfg_attr(not(target_os = "linux"), allow(unused_mut))]
    let mut scripts = vec![
        r#"socket(AF_UNIX).connect("../outside/stream")"#.to_owned(),
        r#"socket(AF_UNIX).connect("stream")"#.to_owned(),
        r#"socket(AF_UNIX, SOCK_DGRAM).sendto(b"x", "../outside/datagrams")"#.to_owned(),
        r#"socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b"x", "../outside/datagrams")"#.to_owned(),
        swapped.to_owned(),
    ];
    #[cfg(target_os = "linux")]
    let _abstract = {
        use std::os::linux::net::SocketAddrExt;
        let name = f.base.to_str().unwrap();
        scripts.push(format!(r#"socket(AF_UNIX).connect("\0{name}")"#));
        let address = std::os::unix::net::SocketAddr::from_abstract_name(name).unwrap();
        UnixListener::bind_addr(&address).unwrap()
    };
    for (reach, code) in [(Reach::Confined, 1), (Reach::Network, 1), (Reach::Unconfined, 0)] {
        for script in &scripts {
            assert_eq!(run_with(&f, reach, script).await, Some(code), "{reach:?}: {script}");
        }
    }
}

async fn a_port_that_a_command_has_closed_is_not_its_own(f: Fixture) {
    // Holding the port on another address keeps the system from giving it to anything else.
    let reserved = TcpListener::bind("127.0.0.3:0").unwrap();
    let port = reserved.local_addr().unwrap().port();
    let script = format!(
        "import os\ncreate_server((\"127.0.0.4\", {port})).close()\nos.write(1, b\"ready\\n\")\n\
         open(\"go\").read()\nos.write(1, b\"%d\" % socket().connect_ex((\"127.0.0.4\", {port})))"
    );
    let mut process = f.start(&format!("mkfifo go; {}", python(&script))).await;
    let _server = TcpListener::bind(("127.0.0.4", port)).unwrap();
    TcpStream::connect(("127.0.0.4", port)).unwrap();
    f.write("workspace/go", "");
    assert_eq!(process.next().await, Progress::Output(libc::ECONNREFUSED.to_string().into()));
}
