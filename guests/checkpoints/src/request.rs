//! What follows the name of a command.

pub struct Request<'a> {
    pub skips_obstacles: bool,
    pub path: Option<&'a str>,
}

const REST: &str = "--rest";

impl<'a> Request<'a> {
    /// All but the flag is one path, which may be quoted, or start with the `@` of a completed mention.
    pub fn parse(arguments: &'a str) -> Self {
        let is_apart = |rest: &&str| rest.is_empty() || rest.trim().len() < rest.len();
        let without_flag =
            arguments.strip_prefix(REST).or(arguments.strip_suffix(REST)).filter(is_apart);
        let path = without_flag.unwrap_or(arguments).trim();
        let path = path.strip_prefix('@').unwrap_or(path);
        let unquoted =
            ['"', '\''].iter().find_map(|quote| path.strip_prefix(*quote)?.strip_suffix(*quote));
        let path = Some(unquoted.unwrap_or(path)).filter(|path| !path.is_empty());
        Self { skips_obstacles: without_flag.is_some(), path }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_taken_as_people_type_it() {
        for (typed, skips, path) in [
            ("", false, None),
            ("--rest", true, None),
            ("my notes.txt", false, Some("my notes.txt")),
            ("--rest 'my notes.txt'", true, Some("my notes.txt")),
            ("@\"my notes.txt\" --rest", true, Some("my notes.txt")),
            ("--restore.md", false, Some("--restore.md")),
            ("'@types'", false, Some("@types")),
        ] {
            let request = Request::parse(typed);
            assert_eq!((request.skips_obstacles, request.path), (skips, path), "{typed}");
        }
    }
}
