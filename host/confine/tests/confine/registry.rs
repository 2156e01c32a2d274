//! Serves a folder over HTTP on loopback, which is all that a package registry need do.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub struct Registry {
    /// `HOST:PORT`.
    pub address: String,
    heard: Arc<Mutex<String>>,
}

impl Registry {
    pub fn serve(folder: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let registry =
            Self { address: listener.local_addr().unwrap().to_string(), heard: Arc::default() };
        let heard = registry.heard.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let _ = answer(&client, &folder, &heard);
            }
        });
        registry
    }

    /// The heads of the requests since the last call, in lower case.
    pub fn take_requests(&self) -> String {
        std::mem::take(&mut *self.heard.lock().unwrap()).to_lowercase()
    }
}

fn answer(mut client: &TcpStream, folder: &Path, heard: &Mutex<String>) -> io::Result<()> {
    let lines = BufReader::new(client).lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
    heard.lock().unwrap().push_str(&head);
    let target = head.split(' ').nth(1).unwrap_or_default();
    // A proxy is sent the whole address.
    let path =
        target.strip_prefix("http://").map_or(target, |rest| &rest[rest.find('/').unwrap()..]);
    let file = folder.join(path.trim_start_matches('/'));
    let (kind, file) = if file.is_dir() {
        ("text/html", file.join("index.html"))
    } else {
        ("application/json", file)
    };
    let (status, body) = std::fs::read(file).map_or((404, Vec::new()), |body| (200, body));
    let length = body.len();
    write!(
        client,
        "HTTP/1.1 {status} -\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\n\
         ETag: \"{length}\"\r\nConnection: close\r\n\r\n"
    )?;
    client.write_all(&body)
}
