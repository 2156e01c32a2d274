use sideroom_sdk::{Call, Commands, Failure, Result};

use crate::MultiFolder;
use crate::folders::{self, Listing, Request};

const USAGE: &str = "use /multi-folder [list | add PATH [--read-only] | remove PATH | set PATH...]";
const READ_ONLY: &str = "--read-only";

impl Commands for MultiFolder {
    fn run_command(call: &Call, _: &str, arguments: &str) -> Result<String> {
        let request = read(arguments)?;
        let listing = folders::handle(call, &call.workspace().unwrap_or_default(), &request)?;
        let is_idle = !listing.changed && !matches!(request, Request::List);
        Ok(format!("{}{}", if is_idle { "Nothing changed. " } else { "" }, show(&listing)))
    }
}

fn read(arguments: &str) -> Result<Request> {
    let (verb, rest) = arguments.split_once(char::is_whitespace).unwrap_or((arguments, ""));
    let rest = rest.trim();
    match verb {
        "" | "list" if rest.is_empty() => Ok(Request::List),
        "add" => {
            let unflagged = rest.strip_suffix(READ_ONLY).or_else(|| rest.strip_prefix(READ_ONLY));
            Ok(Request::Add {
                path: one_path(unflagged.unwrap_or(rest))?,
                read_only: unflagged.is_some(),
            })
        }
        "remove" => Ok(Request::Remove { path: one_path(rest)? }),
        "set" => Ok(Request::Set { paths: words(rest)?, read_only: None }),
        _ => Err(Failure::invalid(USAGE)),
    }
}

/// Where just one path fits, spaces and apostrophes need no quotes.
fn one_path(text: &str) -> Result<String> {
    match (words(text).as_deref(), text.trim()) {
        (_, "") => Err(Failure::invalid(USAGE)),
        (Ok([path]), _) => Ok(path.clone()),
        (_, text) => Ok(text.into()),
    }
}

fn words(text: &str) -> Result<Vec<String>> {
    // shlex would drop the rest of the line at a `#`, and so name another folder. No path holds a NUL.
    let words =
        shlex::split(&text.replace(['“', '”'], "\"").replace('#', "\0")).ok_or_else(|| {
            Failure::invalid("a quote is not closed; put each path with spaces in quotes")
        })?;
    Ok(words.iter().map(|word| word.replace('\0', "#")).collect())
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
            ("add --read-only '/a b'", "/a b", true),
            ("add /a\\ b", "/a b", false),
            ("add /my notes/it's", "/my notes/it's", false),
            ("add “~/a b”", "~/a b", false),
        ] {
            let Ok(Request::Add { path, read_only }) = read(line) else { panic!("{line}") };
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
