//! What follows the name of a command.

use sideroom_sdk::{Failure, Result};

#[derive(Debug, Default, PartialEq)]
pub struct Request<'a> {
    pub skips_obstacles: bool,
    pub overwrites_edits: bool,
    pub path: Option<&'a str>,
}

impl<'a> Request<'a> {
    /// All but the flags is one path, which may be quoted, or start with the `@` of a completed mention.
    pub fn parse(mut arguments: &'a str) -> Result<Self> {
        let mut request = Self::default();
        loop {
            let first = arguments.split_once(' ').unwrap_or((arguments, ""));
            let last = arguments.rsplit_once(' ').map(|(rest, word)| (word, rest));
            let is_flag =
                |(word, _): &(&str, &str)| word.starts_with("--") && !word.ends_with(['"', '\'']);
            let Some((flag, rest)) = Some(first).filter(is_flag).or(last.filter(is_flag)) else {
                break;
            };
            match flag {
                "--rest" => request.skips_obstacles = true,
                "--force" => request.overwrites_edits = true,
                _ => return Err(Failure::invalid(USAGE)),
            }
            arguments = rest.trim();
        }
        let path = arguments.strip_prefix('@').unwrap_or(arguments);
        let unquoted =
            ['"', '\''].iter().find_map(|quote| path.strip_prefix(*quote)?.strip_suffix(*quote));
        request.path = Some(unquoted.unwrap_or(path)).filter(|path| !path.is_empty());
        Ok(request)
    }
}

const USAGE: &str = "the flags are --rest, to leave what is in the way as it is, and --force, to go over later edits. \
    Quote a path that starts with --";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_taken_as_people_type_it() {
        for (typed, skips_obstacles, overwrites_edits, path) in [
            ("", false, false, None),
            ("--rest --force", true, true, None),
            ("my notes.txt", false, false, Some("my notes.txt")),
            ("--rest 'my notes.txt'", true, false, Some("my notes.txt")),
            ("@\"my notes.txt\" --force", false, true, Some("my notes.txt")),
            ("'--restore.md'", false, false, Some("--restore.md")),
            ("'@types'", false, false, Some("@types")),
        ] {
            assert_eq!(
                Request::parse(typed).unwrap(),
                Request { skips_obstacles, overwrites_edits, path }
            );
        }
        assert!(Request::parse("--help").is_err());
    }
}
