//! What users type: commands, their arguments, and mentions of files.

use sideroom_api::mentions;
use sideroom_core::slash::{self, SlashCommand};

use crate::Input;
use crate::guests::{paths, quote};

const FLAGS: [&str; 2] = ["--read-only", "--instructions"];
const WORDS: [&str; 20] = [
    "/", "!", "@", "ask", "a.rs", "\"", "'", "“", "”", "„", "「", "」", "\\", "#", " ", ".", "，",
    "$", FLAGS[0], FLAGS[1],
];

pub fn check(input: &mut Input) {
    input.pick(&[any_line, command, mention, quoted_passage, quoted_paths, bare_path])(input);
}

/// Nothing is made up: what a parser gives was typed.
fn any_line(input: &mut Input) {
    let line = input.text(40, &WORDS);
    if let Some(SlashCommand { name, arguments }) = slash::parse(&line, |_| true) {
        let between = line.trim()[1..].strip_prefix(name).and_then(|it| it.strip_suffix(arguments));
        assert_eq!(between.map(str::trim), Some(""), "{line:?}");
    }
    if let Some(command) = slash::shell_line(&line) {
        assert_eq!(command, line[1..].trim());
    }
    for path in mentions(&line, |path| path.contains("a.rs")) {
        assert!(["@", "@\""].iter().any(|at| line.contains(&format!("{at}{path}"))), "{line:?}");
    }
    if let Some((passage, question)) = quote::split(&line) {
        assert!(line.trim_end().ends_with(question), "{line:?}");
        assert!(line.replace('\\', "").contains(&passage.replace('\\', "")), "{line:?}");
    }
    assert_eq!(paths::one(&line).is_none(), line.trim().is_empty(), "{line:?}");
}

fn command(input: &mut Input) {
    let (gap, arguments) = (input.pick(&[" ", "\n", "\t ", "\u{3000}"]), input.text(20, &WORDS));
    let expected = SlashCommand { name: "side-2", arguments: arguments.trim() };
    assert_eq!(slash::parse(&format!("/side-2{gap}{arguments}"), |_| true), Some(expected));
}

fn mention(input: &mut Input) {
    let path = input.text(8, &WORDS).replace('"', "") + "z";
    let after = input.pick(&["", ".", "?!", "'s", ":12", "，好", ") or"]);
    let spelled =
        if path.contains(char::is_whitespace) { format!("\"{path}\"") } else { path.clone() };
    let line = format!("{} @{spelled}{after}", input.text(8, &WORDS));
    assert_eq!(mentions(&line, |it| it == path), [&path], "{line:?}");
}

fn quoted_passage(input: &mut Input) {
    let (open, close) = input.pick(&[('"', '"'), ('“', '”'), ('\'', '\''), ('「', '」')]);
    let (passage, question) = (input.text(10, &WORDS), input.text(10, &WORDS));
    let closers: &[char] = if "\"“".contains(open) { &['"', '”'] } else { &[close] };
    // Two readings fit when the passage ends in a backslash and there are more marks.
    let is_unclear = passage.ends_with('\\') && format!("{passage}{question}").contains(closers);
    if passage.trim().is_empty() || question.trim().is_empty() || is_unclear {
        return;
    }
    let escape = |text: String, mark: &char| text.replace(*mark, &format!("\\{mark}"));
    let line = format!("{open}{}{close} {question}", closers.iter().fold(passage.clone(), escape));
    assert_eq!(quote::split(&line), Some((passage, question.trim())), "{line:?}");
}

fn quoted_paths(input: &mut Input) {
    let all = input.list(3, path);
    let quoted: Vec<_> = all.iter().map(|it| format!("'{}'", it.replace('\'', r"'\''"))).collect();
    assert_eq!(paths::several(&quoted.join(" ")).as_ref(), Some(&all), "{quoted:?}");
    if let Some(spelled) = quoted.first() {
        check_flagged(input, spelled, &all[0]);
    }
}

fn bare_path(input: &mut Input) {
    let path = path(input).replace(['"', '\'', '“', '”', '\\'], "");
    let path = path.trim_end();
    if !path.split_whitespace().any(|word| FLAGS.contains(&word)) {
        check_flagged(input, path, path);
    }
}

fn path(input: &mut Input) -> String {
    format!("/{}", input.text(8, &WORDS).replace('\0', ""))
}

fn check_flagged(input: &mut Input, spelled: &str, path: &str) {
    let (mut words, given) = (vec![spelled], [input.flag(), input.flag()]);
    for (flag, _) in FLAGS.into_iter().zip(given).filter(|(_, is_given)| *is_given) {
        words.insert(input.up_to(words.len()), flag);
    }
    let line = words.join(" ");
    let (rest, found) = paths::without_flags(&line, FLAGS);
    assert_eq!((paths::one(rest).as_deref(), found), (Some(path), given), "{line:?}");
}
