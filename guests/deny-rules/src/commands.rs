//! What one command of a shell line runs, and which files it names.

use agent_files::tool_names::fits;

/// These stand before a command, and are none.
const KEYWORDS: [&str; 10] = ["!", "{", "do", "elif", "else", "if", "then", "until", "while", "}"];
/// These run the rest of their words, after their own options.
const WRAPPERS: [&str; 12] = [
    "builtin", "command", "env", "exec", "nice", "noglob", "nohup", "stdbuf", "sudo", "time",
    "timeout", "xargs",
];
const READERS: [&str; 24] = [
    ".", "base64", "bat", "cat", "cmp", "cut", "diff", "head", "hexdump", "less", "more", "nl",
    "od", "paste", "rev", "sort", "source", "strings", "tac", "tail", "uniq", "wc", "xxd", "zcat",
];
/// Their first operand is a pattern or a script, unless an option gives that.
const SEARCHERS: [&str; 7] = ["awk", "egrep", "fgrep", "grep", "jq", "rg", "sed"];
const CHANGERS: [&str; 6] = ["mv", "rm", "rmdir", "tee", "touch", "truncate"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Change,
}

/// Whether a command fits the pattern of a `Bash(...)` rule. `ls *` and `ls:*` also match a bare `ls`.
pub fn fits_pattern(pattern: &str, command: &str) -> bool {
    let pattern = pattern.strip_suffix(":*").map_or(pattern.into(), |start| format!("{start} *"));
    let bare = pattern.strip_suffix(" *").filter(|start| !start.contains('*'));
    // A command's words have lost their quotes.
    bare == Some(command)
        || fits(&pattern, command)
        || fits(&pattern.replace(['"', '\''], ""), command)
}

/// The command's words, and then those of each command that it wraps.
pub fn forms(mut words: &[String]) -> Vec<&[String]> {
    let mut forms = Vec::new();
    loop {
        let is_assignment = |word: &str| {
            let name = word.split_once('=').map_or("", |(name, _)| name);
            !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        };
        words = skipping(words, |word| KEYWORDS.contains(&word) || is_assignment(word));
        let Some((program, rest)) = words.split_first() else { return forms };
        forms.push(words);
        let only_looks =
            program == "command" && rest.first().is_some_and(|it| it.eq_ignore_ascii_case("-v"));
        if !WRAPPERS.contains(&program.as_str()) || only_looks {
            return forms;
        }
        // An option's value is a number, a signal's name, or what `xargs` replaces.
        let is_value = |word: &str| {
            word.starts_with(|first: char| first.is_ascii_digit())
                || word.chars().all(|letter| letter.is_ascii_uppercase() || "{}".contains(letter))
        };
        words = skipping(rest, |word| word.starts_with('-') || is_value(word));
    }
}

/// The files that a known program is given.
pub fn files(words: &[String]) -> Vec<(&str, Use)> {
    let Some((program, rest)) = words.split_first() else { return Vec::new() };
    let program = program.rsplit('/').next().unwrap_or_default();
    let (options, operands): (Vec<_>, Vec<_>) =
        rest.iter().map(String::as_str).partition(|word| word.starts_with('-'));
    let has = |starts: &[&str]| options.iter().any(|it| starts.iter().any(|s| it.starts_with(s)));
    let use_of = |index: usize| match program {
        _ if CHANGERS.contains(&program) => Some(Use::Change),
        _ if READERS.contains(&program) => Some(Use::Read),
        "cp" if index + 1 == operands.len() => Some(Use::Change),
        "cp" => Some(Use::Read),
        _ if index == 0 && !has(&["-f", "--file", "--regexp=", "--expression="]) => None,
        "sed" if has(&["-i", "-Ei", "-ni", "-ri", "--in-place"]) => Some(Use::Change),
        _ => SEARCHERS.contains(&program).then_some(Use::Read),
    };
    operands.iter().enumerate().filter_map(|(index, path)| Some((*path, use_of(index)?))).collect()
}

fn skipping(words: &[String], is_skipped: impl Fn(&str) -> bool) -> &[String] {
    &words[words.iter().take_while(|word| is_skipped(word)).count()..]
}
