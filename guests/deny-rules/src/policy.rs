//! The rules of all settings files, and what they say of a call.

use std::path::{Path, PathBuf};

use agent_files::tool_names::{self, fits, stands_for};
use agent_files::{Place, Project};
use sideroom_sdk::{Value, clip, workspaces};

use crate::commands::{self, Use};
use crate::paths::{Anchors, Patterns, spellings, without_dots};
use crate::{settings, shell};

const MOST_EXPLAINED: usize = 8 * 1024;

pub struct Policy {
    workspace: PathBuf,
    home: PathBuf,
    sources: Vec<Source>,
    /// The rules that the model is told of.
    shown: Vec<String>,
    /// Why a file's rules cannot be known. Until that is mended, no tool runs.
    damage: Option<String>,
}

/// The rules of one file.
#[derive(Default)]
struct Source {
    file: String,
    unreadable: Patterns,
    unchangeable: Patterns,
    /// Those that are not about paths.
    others: Vec<String>,
}

impl Policy {
    pub fn of(project: &Project) -> Self {
        let (workspace, home) =
            (&project.workspace, workspaces::normalize("~").unwrap_or_default());
        let own_folder = format!("{home}/.claude");
        let mut files = vec![(Place::of_user("~/.claude/settings.json"), &own_folder, workspace)];
        for folder in &project.folders {
            let names = [".claude/settings.json", ".claude/settings.local.json"];
            let in_folder = names.map(|name| (folder.join(name), &folder.path, &folder.path));
            // In the home folder, the first is the user's own.
            files.extend(in_folder.into_iter().skip(usize::from(folder.path == home)));
        }
        let (mut sources, mut shown, mut damage) = (Vec::new(), Vec::new(), None);
        for (file, source, top) in files {
            let anchors = Anchors { home: &home, source, current: &[top, workspace] };
            // Worktrees often share one file by a link. Its rules hold, but the model is not given them.
            let is_shown = file.real().is_ok();
            match settings::rules_of(project, &Place::of_user(&file.path)) {
                Ok(rules) if rules.is_empty() => {}
                Ok(rules) => {
                    sources.push(Source::new(file.path, &rules, &anchors));
                    shown.extend(rules.into_iter().filter(|_| is_shown));
                }
                Err(why) => {
                    let text = format!(
                        "No tool runs, as the deny rules of {} cannot be read: {why}. Mend that file, or run `sideroom plugin disable deny-rules`.",
                        file.path
                    );
                    project.warn(&text);
                    damage = Some(text);
                }
            }
        }
        Self { workspace: workspace.into(), home: home.into(), sources, shown, damage }
    }

    /// For the model, which then need not find each rule by running into it.
    pub fn explain(&self) -> String {
        if self.shown.is_empty() {
            return String::new();
        }
        format!(
            "# Denied\n\nThe user's settings deny these. Do not reach the same files or effects in another way.\n{}",
            clip(&self.shown.join("\n"), MOST_EXPLAINED)
        )
    }

    /// Why a call may not run.
    pub fn objection(&self, tool: &str, arguments: &Value) -> Option<String> {
        if self.damage.is_some() || self.sources.is_empty() {
            return self.damage.clone();
        }
        let text = |key: &str| arguments[key].as_str();
        let about_file = |wanted| {
            let path = text("path").unwrap_or(".");
            self.about_file(&self.absolute(&self.workspace, path), wanted)
        };
        // A rule with no specifier is about every call of its tool.
        self.find(|source| source.other(tool, Option::is_none)).or_else(|| match tool {
            "read" | "grep" | "glob" => about_file(Use::Read),
            "write" | "edit" => about_file(Use::Change),
            "bash" => self.about_line(text("command")?, text("workdir").unwrap_or(".")),
            "fetch" => {
                let host = host_of(text("url")?);
                let domain = |it: &str| it.strip_prefix("domain:").map(|it| host_of(it.trim()));
                self.specified(tool, |it| domain(it).is_some_and(|domain| fits(&domain, &host)))
            }
            "delegate" | "skill" => {
                let name = text("agent").or(text("name")).filter(|it| !it.is_empty());
                let name = name.unwrap_or("general-purpose");
                self.specified(tool, |it| commands::fits_pattern(it, name))
            }
            _ => None,
        })
    }

    /// A search's result without the lines of the files that may not be read. None if it has none.
    pub fn without_denied_files(&self, result: &str) -> Option<String> {
        if self.sources.iter().all(|source| source.unreadable.is_empty()) {
            return None;
        }
        // The lines of one file come together.
        let (mut last, mut kept, mut dropped) = (("", false), String::new(), 0);
        for line in result.split_inclusive('\n') {
            let is_denied = |path| {
                if last.0 != path {
                    let file = without_dots(&self.workspace.join(path));
                    last = (path, self.find(|it| it.unreadable.covering(&file)).is_some());
                }
                last.1
            };
            match paths_in(line.trim_end_matches('\n')).into_iter().any(is_denied) {
                true => dropped += 1,
                false => kept += line,
            }
        }
        let note = "[Files that a deny rule covers are left out.]";
        (dropped > 0).then(|| format!("{}\n{note}", kept.trim_end()).trim_start().into())
    }

    fn about_line(&self, line: &str, workdir: &str) -> Option<String> {
        let Some(commands) = shell::commands(line) else {
            return Some("the line nests too deep to be checked against the deny rules.".into());
        };
        let as_text = |text: &str| self.specified("bash", |it| commands::fits_pattern(it, text));
        // A `cd` may fail or be in a subshell, so each folder so far may be the current one.
        let mut folders = vec![self.absolute(&self.workspace, workdir)];
        as_text(line.trim()).or_else(|| {
            commands.iter().find_map(|command| {
                let forms = commands::forms(&command.words);
                let words = forms.last().copied().unwrap_or_default();
                if let ([program, .., path], Some(last)) = (words, folders.last())
                    && matches!(program.as_str(), "cd" | "pushd")
                {
                    folders.push(self.absolute(last, path));
                }
                let about_file = |(path, wanted): (&str, Use)| {
                    folders.iter().find_map(|it| self.about_file(&self.absolute(it, path), wanted))
                };
                let redirected = command.redirections.iter().map(|(it, used)| (it.as_str(), *used));
                (forms.iter().find_map(|words| as_text(&words.join(" "))))
                    .or_else(|| redirected.chain(commands::files(words)).find_map(about_file))
            })
        })
    }

    /// What may not be read may not be changed either.
    fn about_file(&self, path: &Path, wanted: Use) -> Option<String> {
        spellings(path).iter().find_map(|path| {
            self.find(|source| {
                let unchangeable = || source.unchangeable.covering(path);
                let unchangeable = (wanted == Use::Change).then(unchangeable).flatten();
                unchangeable.or_else(|| source.unreadable.covering(path))
            })
        })
    }

    fn specified(&self, tool: &str, matches: impl Fn(&str) -> bool) -> Option<String> {
        self.find(|source| source.other(tool, |specifier| specifier.is_some_and(&matches)))
    }

    fn find<'a>(&'a self, rule_in: impl Fn(&'a Source) -> Option<&'a str>) -> Option<String> {
        self.sources.iter().find_map(|source| {
            Some(format!("the rule {} in {} denies this.", rule_in(source)?, source.file))
        })
    }

    fn absolute(&self, folder: &Path, path: &str) -> PathBuf {
        let in_home =
            ["~", "$HOME", "${HOME}"].iter().find_map(|it| Path::new(path).strip_prefix(it).ok());
        in_home.map_or_else(|| folder.join(path), |rest| self.home.join(rest))
    }
}

impl Source {
    fn new(file: String, rules: &[String], anchors: &Anchors) -> Self {
        let mut source = Self { file, ..Self::default() };
        for rule in rules {
            // Claude Code has only `Read` and `Edit` match paths, but what the others mean is plain.
            match specifier_of(rule) {
                ("Read" | "Grep" | "Glob", Some(it)) => source.unreadable.add(rule, it, anchors),
                ("Edit" | "Write" | "MultiEdit" | "NotebookEdit", Some(it)) => {
                    source.unchangeable.add(rule, it, anchors);
                }
                ("Read", None) => source.unreadable.add(rule, "//**", anchors),
                ("Edit", None) => source.unchangeable.add(rule, "//**", anchors),
                _ => source.others.push(rule.clone()),
            }
        }
        source
    }

    fn other<'a>(&'a self, tool: &str, fits: impl Fn(&Option<&'a str>) -> bool) -> Option<&'a str> {
        self.others.iter().map(String::as_str).find(|rule| {
            let (name, specifier) = specifier_of(rule);
            stands_for(name, tool) && fits(&specifier)
        })
    }
}

fn specifier_of(rule: &str) -> (&str, Option<&str>) {
    let (name, specifier) = tool_names::split(rule);
    (name, specifier.filter(|it| !matches!(*it, "" | "*")))
}

/// The paths that a line of a search's result may be about: what comes before `:12:` or `-12-`, or else all of it.
fn paths_in(line: &str) -> Vec<&str> {
    let is_number_at = |(at, mark): &(usize, &str)| {
        let after = line[at + 1..].trim_start_matches(|it: char| it.is_ascii_digit());
        after.len() < line.len() - at - 1 && after.starts_with(mark)
    };
    let mut paths = Vec::new();
    for (at, mark) in line.match_indices([':', '-']).filter(is_number_at) {
        paths.push(&line[..at]);
        if mark == ":" {
            return paths;
        }
    }
    paths.push(line);
    paths
}

fn host_of(url: &str) -> String {
    let rest = url.trim().split_once("://").map_or(url.trim(), |(_, rest)| rest);
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default().split(':').next();
    host.unwrap_or_default().trim_end_matches('.').to_lowercase()
}
