//! plugin.toml, and the front matter of a SKILL.md.

use std::collections::BTreeMap;

use serde_json::json;
use sideroom_api::Located;
use sideroom_manifest::{Manifest, settle};

use crate::Input;
use crate::guests::front_matter::field;

const SAMPLES: [&str; 4] = [
    include_str!("../../../guests/fetch/plugin.toml"),
    include_str!("../../../guests/instructions/plugin.toml"),
    include_str!("../../../guests/multi-folder/plugin.toml"),
    include_str!("../../../guests/side-chat/plugin.toml"),
];

const SYNTAX: [&str; 12] =
    ["\"", "\"\"\"", "[", "]", "=", "#", "\n", ".", "`", "\\", "name", "[secrets.a]\n"];
const NAMES: [&str; 16] = [
    "ask",
    "a",
    "*",
    "**",
    "*.",
    "/",
    ".",
    ":",
    "8080",
    "{",
    "}",
    ",",
    "[",
    "~/",
    "{sideroom}/",
    "{id}",
];

pub fn check(input: &mut Input) {
    input.pick(&[damaged_sample, odd_names, odd_names, skill])(input);
}

fn damaged_sample(input: &mut Input) {
    let sample = input.pick(&SAMPLES);
    let text = input.damage(sample, &SYNTAX).replace(['\r', '\u{feff}'], "");
    let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let [plain, from_windows] = [&text, &from_windows].map(|text| Manifest::parse(text));
    assert_eq!(format!("{:?}", plain.as_ref().ok()), format!("{:?}", from_windows.ok()), "{text}");
    match plain {
        Ok(manifest) => check_usable(&manifest),
        Err(error) => assert!(error.contains("at line ") || error.contains("[secrets."), "{error}"),
    }
}

fn odd_names(input: &mut Input) {
    let depth = input.pick(&[0, 0, 0, 1, 300]);
    let nested = format!("{}{}", "{a,".repeat(depth), "}".repeat(depth));
    let kind = input.up_to(4);
    let mut name = |start: &str| json!(format!("{start}{}", input.text(4, &NAMES)));
    let table = match kind {
        0 => format!("[files]\nread = [{}]\nwrite = [{}]", name(&nested), name("")),
        1 => format!("[http]\nask = true\nhosts = [{}, {}]", name(""), name("a")),
        2 => format!("[secrets.{}]\nheader = {}\nhosts = [{}]", name(""), name("x"), name("")),
        3 => format!("[[remotes]]\nname = 'a/b'\nroute = {}", name("GET /api/")),
        _ => format!("[[commands]]\nname = {}", name("")),
    };
    if let Ok(manifest) = Manifest::parse(&format!("name = 'demo'\nversion = '1'\n{table}")) {
        check_usable(&manifest);
    }
}

/// What the runtime does with a manifest that it has accepted.
fn check_usable(manifest: &Manifest) {
    let mut names = manifest.commands.iter().map(|command| &command.name).chain([&manifest.name]);
    assert!(names.all(|name| Manifest::is_name(name)), "{manifest:?}");
    assert_eq!(settle(manifest, BTreeMap::new()).unwrap().0.len(), manifest.settings.len());

    // Consent is kept by name, so one name must not stand for two powers.
    let mut meanings = BTreeMap::new();
    for grant in manifest.requested_grants() {
        let earlier = meanings.insert(grant.name, grant.meaning.clone());
        assert!(earlier.is_none_or(|earlier| earlier == grant.meaning), "{manifest:?}");
    }
    let outside_every_root = Located { path: "/a/ask".into(), from_root: None };
    for pattern in manifest.files.read.iter().chain(&manifest.files.write) {
        assert!(!(pattern.covers(&outside_every_root) && pattern.is_relative()), "{pattern:?}");
    }
    for host in &manifest.http.hosts {
        let own = format!("https://{}/", host.as_str().replacen("*.", "sub.", 1));
        assert!(own.parse().is_ok_and(|url| host.covers(&url)), "{host:?}");
        let lookalike = format!("https://not{}/", host.as_str().trim_start_matches("*."));
        assert!(!lookalike.parse().is_ok_and(|url| host.covers(&url)), "{host:?}");
    }
    for route in manifest.remotes.iter().filter_map(|remote| remote.route.as_ref()) {
        assert!(route.capture(&route.method, &route.path).is_some(), "{route:?}");
        assert_eq!(route.capture(&route.method, &format!("{}/more", route.path)), None);
    }
}

fn skill(input: &mut Input) {
    let text = input.text(10, &[":", "#", "'", "\"", "\\", "---", ">", "description"]);
    let value = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let written = match input.up_to(2) {
        0 => format!("'{}'", value.replace('\'', "''")),
        1 => format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"")),
        _ => format!(">-\n  {}", value.replace(' ', "\n  ")),
    };
    let file = format!("---\nname: a\ndescription: {written}\nlicense: MIT\n---\n{text}");
    assert_eq!(field(&file, "description"), Some(value).filter(|it| !it.is_empty()), "{file}");
}
