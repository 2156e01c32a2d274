use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::unix::net::{UnixDatagram, UnixListener};

use sideroom_confine::{Command, Reach};

use crate::acts;
use crate::fixture::Fixture;

on_each_backend![
    asyncio_serves_and_connects_within_one_command needs "python3 --version",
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

async fn run_with(f: &Fixture, reach: Reach, act: &str) -> Option<i32> {
    f.run_command(Command { reach, ..f.command(&acts::line(act)) }).await.ending.code
}

async fn asyncio_serves_and_connects_within_one_command(f: Fixture) {
    f.write("workspace/echo.py", ECHO);
    let output = f.succeeds("python3 echo.py").await;
    assert_eq!(output, "127.0.0.1\n0.0.0.0\nrelative\ntemporary\nabstract\n");
}

async fn the_hosts_tcp_servers_are_reached_only_with_the_network(f: Fixture) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let address = server.local_addr().unwrap();
    let connect = format!("tcp connect {address}");
    for how in ["connect", "fast-open", "connect-beside-own"] {
        let act = format!("tcp {how} {address}");
        assert_eq!(run_with(&f, Reach::Confined, &act).await, Some(1), "{how}");
    }
    assert!(server.accept().is_err());
    assert_eq!(run_with(&f, Reach::Network, &connect).await, Some(0));
    assert!(server.accept().is_ok());
    assert_eq!(run_with(&f, Reach::Confined, &connect).await, Some(1));
}

async fn datagrams_do_not_reach_the_host(f: Fixture) {
    let server = UdpSocket::bind("127.0.0.1:0").unwrap();
    let send = |text| format!("udp {text} {}", server.local_addr().unwrap());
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
    let name = f.base.to_str().unwrap();
    #[cfg(target_os = "linux")]
    let _abstract = {
        use std::os::linux::net::SocketAddrExt;
        let address = std::os::unix::net::SocketAddr::from_abstract_name(name).unwrap();
        UnixListener::bind_addr(&address).unwrap()
    };
    let attempts = [
        "unix connect ../outside/stream",
        "unix connect stream",
        "unix datagram ../outside/datagrams",
        "unix datagram-from-pair ../outside/datagrams",
        "unix connect-in-place-of-own ../outside/stream",
        &format!("unix connect-abstract {name}"),
    ];
    for (reach, code) in [(Reach::Confined, 1), (Reach::Network, 1), (Reach::Unconfined, 0)] {
        for act in attempts {
            assert_eq!(run_with(&f, reach, act).await, Some(code), "{reach:?}: {act}");
        }
    }
}

async fn a_port_that_a_command_has_closed_is_not_its_own(f: Fixture) {
    // Holding the port on another address keeps the system from giving it to anything else.
    let reserved = TcpListener::bind("127.0.0.3:0").unwrap();
    let address = format!("127.0.0.4:{}", reserved.local_addr().unwrap().port());
    f.succeeds(&acts::line(&format!("tcp listen-and-close {address}"))).await;
    let _server = TcpListener::bind(&address).unwrap();
    TcpStream::connect(&address).unwrap();
    // The same helper runs this one, and remembers the first as a server.
    let output = f.fails(&acts::line(&format!("tcp connect {address}"))).await;
    assert!(output.contains("Connection refused"), "{output}");
}
