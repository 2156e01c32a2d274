use sideroom_sdk::{Call, Commands, Failure, Result};

use crate::folders::{self, Folder, Listing, Request};
use crate::{MultiFolder, paths};

const USAGE: &str = "use /multi-folder [list | add PATH [--read-only] [--instructions] | remove PATH | set PATH...]";

impl Commands for MultiFolder {
    fn run_command(call: &Call, _: &str, arguments: &str) -> Result<String> {
        let request = read(arguments)?;
        let listing = folders::handle(call, &call.workspace().unwrap_or_default(), &request)?;
        if listing.changed || matches!(request, Request::List) {
            return Ok(show(&listing));
        }
        Ok(format!("Nothing changed. {}", show(&listing)))
    }
}

fn read(arguments: &str) -> Result<Request> {
    let (verb, rest) = arguments.split_once(char::is_whitespace).unwrap_or((arguments, ""));
    let one_path = |text| paths::one(text).ok_or_else(|| Failure::invalid(USAGE));
    match verb {
        "" | "list" if rest.trim().is_empty() => Ok(Request::List),
        "add" => {
            let (path, [read_only, instructions]) =
                paths::without_flags(rest, ["--read-only", "--instructions"]);
            Ok(Request::Add(Folder { path: one_path(path)?, read_only, instructions }))
        }
        "remove" => Ok(Request::Remove { path: one_path(rest)? }),
        "set" => {
            let paths = paths::several(rest).ok_or_else(|| {
                Failure::invalid("a quote is not closed; put each path with spaces in quotes")
            })?;
            Ok(Request::Set { paths, read_only: None })
        }
        _ => Err(Failure::invalid(USAGE)),
    }
}

fn show(Listing { workspace, folders, .. }: &Listing) -> String {
    if folders.is_empty() {
        return format!("{workspace} has no secondary folders.");
    }
    let mut text = format!("Secondary folders of {workspace}:");
    for folder in folders {
        text += &format!("\n  {}", folder.path);
        if folder.read_only {
            text += " (read-only)";
        }
        if folder.instructions {
            text += " (with its AGENTS.md)";
        }
        if folder.has_vanished() {
            text += " (warning: it no longer exists; /multi-folder remove drops it)";
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_read_as_people_type_it() {
        for (line, expected, flag) in [
            ("add /a/b", "/a/b", false),
            ("add  \"/a b\" --read-only", "/a b", true),
            ("add /a --read-only --instructions", "/a", true),
            ("add --read-only '/a b'", "/a b", true),
            ("add /a\\ b", "/a b", false),
            ("add /my notes/it's", "/my notes/it's", false),
            ("add “~/a b”", "~/a b", false),
        ] {
            let Ok(Request::Add(Folder { path, read_only, .. })) = read(line) else {
                panic!("{line}")
            };
            assert_eq!((path.as_str(), read_only), (expected, flag));
        }
    }

    #[test]
    fn a_malformed_line_is_refused() {
        for line in ["add", "add --read-only", "remove", "list all", "ad /a", "set \"/a"] {
            assert!(read(line).is_err(), "{line}");
        }
    }
}
