//! Tells a command from a message.

use std::path::Path;

use sideroom_manifest::Manifest;

#[derive(Debug, PartialEq, Eq)]
pub struct SlashCommand<'a> {
    pub name: &'a str,
    pub arguments: &'a str,
}

/// A message may start with an absolute path: `/usr/bin/env fails`, or even `/tmp is full`.
pub fn parse(text: &str, is_known: impl Fn(&str) -> bool) -> Option<SlashCommand<'_>> {
    let line = text.trim().strip_prefix('/')?;
    let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let is_command =
        is_known(name) || (Manifest::is_name(name) && !Path::new("/").join(name).exists());
    is_command.then(|| SlashCommand { name, arguments: arguments.trim_start() })
}

/// `!ls` is one. A Markdown image, `!= 0` and `!!!` are not.
pub fn shell_line(text: &str) -> Option<&str> {
    let line = text.strip_prefix('!')?.trim();
    line.starts_with(|first: char| first.is_ascii_alphanumeric() || "./~_($\"'".contains(first))
        .then_some(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_takes_the_rest_of_the_text() {
        let parsed = parse(" /ask\n why  not? ", |_| false);
        assert_eq!(parsed, Some(SlashCommand { name: "ask", arguments: "why  not?" }));
    }

    #[test]
    fn a_path_starts_a_message() {
        for text in ["/usr/bin/env fails", "/tmp is full", "/notes.txt", "/", "// why?", "a /b"] {
            assert_eq!(parse(text, |_| false), None, "{text}");
        }
    }

    #[test]
    fn an_exclamation_mark_starts_a_shell_line_only_before_a_command() {
        assert_eq!(shell_line("! ./build.sh -v "), Some("./build.sh -v"));
        for text in ["![shot](a.png)", "!= 0 is wrong", "!!! help", "!", "so !ls"] {
            assert_eq!(shell_line(text), None, "{text}");
        }
    }

    #[test]
    fn a_known_command_wins_over_a_folder() {
        assert!(parse("/tmp", |name| name == "tmp").is_some());
    }
}
