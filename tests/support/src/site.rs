//! A web server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub struct Site {
    /// With its port.
    pub host: String,
    seen: Arc<Mutex<Vec<String>>>,
}

pub struct Visit {
    pub path: String,
    /// The whole request.
    pub text: String,
    pub stream: TcpStream,
}

impl Site {
    pub fn start(answer: impl Fn(&mut Visit) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let site = Self { host: listener.local_addr().unwrap().to_string(), seen: Arc::default() };
        let (seen, answer) = (site.seen.clone(), Arc::new(answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (seen, answer) = (seen.clone(), answer.clone());
                thread::spawn(move || {
                    let mut visit = Visit::read(stream);
                    seen.lock().unwrap().push(visit.text.clone());
                    answer(&mut visit);
                });
            }
        });
        site
    }

    /// `/to/URL` redirects with a 302 and `/keep/URL` with a 307. Any other path repeats the
    /// request, in its body and in the header `x-echo`.
    pub fn echoing() -> Self {
        Self::start(|visit| {
            let (path, text) = (visit.path.clone(), visit.text.clone());
            match (path.strip_prefix("/to/"), path.strip_prefix("/keep/")) {
                (Some(url), _) => visit.reply(302, &format!("location: {url}\r\n"), b""),
                (_, Some(url)) => visit.reply(307, &format!("location: {url}\r\n"), b""),
                _ => {
                    let echo = format!("x-echo: {}\r\n", text.replace("\r\n", " "));
                    visit.reply(200, &echo, text.as_bytes());
                }
            }
        })
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    pub fn seen(&self) -> Vec<String> {
        self.seen.lock().unwrap().clone()
    }
}

impl Visit {
    fn read(stream: TcpStream) -> Self {
        let (mut reader, mut text) = (BufReader::new(&stream), String::new());
        while !text.ends_with("\r\n\r\n") && reader.read_line(&mut text).unwrap() > 0 {}
        let length =
            text.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        reader.take(length.unwrap_or(0)).read_to_string(&mut text).unwrap();
        Self { path: text.split(' ').nth(1).unwrap_or_default().into(), text, stream }
    }

    /// Each of `headers` ends with CRLF.
    pub fn reply(&mut self, status: u16, headers: &str, body: &[u8]) {
        self.begin(status, &format!("{headers}content-length: {}\r\n", body.len()));
        self.send(body);
    }

    /// With no length among the headers, the body ends with the connection.
    pub fn begin(&mut self, status: u16, headers: &str) {
        self.send(format!("HTTP/1.1 {status} -\r\nconnection: close\r\n{headers}\r\n").as_bytes());
    }

    /// False once the client has gone.
    pub fn send(&mut self, bytes: &[u8]) -> bool {
        self.stream.write_all(bytes).is_ok()
    }
}
