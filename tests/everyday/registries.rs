//! The user's proxy, which itself answers for each registry from a folder named for its host.

use std::path::PathBuf;

use sideroom_test_support::{Site, Visit};

pub fn serve(folder: PathBuf) -> Site {
    Site::start(move |visit| answer(visit, &folder))
}

fn answer(visit: &mut Visit, folder: &std::path::Path) {
    let address = visit.path.trim_start_matches("http://").split('?').next().unwrap_or_default();
    let mut file = folder.join(address);
    let kind = if file.is_dir() { "text/html" } else { "application/octet-stream" };
    if file.is_dir() {
        file.push("index.html");
    }
    let headers = format!("content-type: {kind}\r\ncache-control: max-age=3600\r\n");
    match std::fs::read(file) {
        Ok(body) => visit.reply(200, &headers, &body),
        Err(_) => visit.reply(404, "", b""),
    }
}
