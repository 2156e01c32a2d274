//! Gathers AGENTS.md files and rules, with the files that they import.

use std::collections::HashSet;

use agent_files::{Place, Project, front_matter};

use crate::markdown;

/// Of these, a folder gives the first that it has.
const MAIN_FILES: [&str; 3] = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"];
const MOST_HOPS: usize = 4;
const MOST_BYTES: usize = 512 * 1024;

pub struct Instruction {
    pub path: String,
    /// With a heading that says where it comes from.
    pub text: String,
    /// It applies only to the files that these globs match. With none, it applies to all.
    pub globs: Vec<String>,
    /// The folder that the globs start in.
    pub base: String,
}

/// The files that are given once, whichever way they are reached.
#[derive(Clone, Default)]
pub struct Given {
    real_paths: HashSet<String>,
    bytes: usize,
}

pub struct Gatherer<'a> {
    pub project: &'a Project<'a>,
    pub given: Given,
    pub found: Vec<Instruction>,
}

/// Where the instructions of one file apply, and those of its imports.
#[derive(Clone, Copy)]
struct Extent<'a> {
    base: &'a str,
    globs: &'a [String],
    hops: usize,
}

impl Gatherer<'_> {
    pub fn add_the_users(&mut self) {
        let project = self.project;
        for path in ["{sideroom}/AGENTS.md", "~/.claude/CLAUDE.md"] {
            self.add_file(&Place::of_user(path), &project.workspace);
        }
        self.add_rules(&Place::of_user("~/.claude/rules"), &project.workspace);
    }

    pub fn add_folder(&mut self, folder: &Place) {
        let base = &folder.path;
        let _ = MAIN_FILES.iter().any(|name| self.add_file(&folder.join(name), base));
        self.add_file(&folder.join(".claude/CLAUDE.md"), base);
        self.add_rules(&folder.join(".claude/rules"), base);
        self.add_file(&folder.join("CLAUDE.local.md"), base);
    }

    /// Returns whether the file has any text.
    fn add_file(&mut self, file: &Place, base: &str) -> bool {
        let Some(text) = self.project.read(file) else { return false };
        self.add(file, &text, Extent { base, globs: &[], hops: 0 });
        true
    }

    fn add_rules(&mut self, folder: &Place, base: &str) {
        for (file, _) in self.project.markdown_in(folder) {
            let Some(text) = self.project.read(&file) else { continue };
            let globs = front_matter::list(&text, "paths");
            self.add(&file, front_matter::body(&text), Extent { base, globs: &globs, hops: 0 });
        }
    }

    fn add(&mut self, file: &Place, text: &str, extent: Extent<'_>) {
        let Ok(real) = file.real() else { return };
        // What one rule imports, another may too, for other files.
        let key = [std::slice::from_ref(&real), extent.globs].concat().join("\0");
        if self.given.real_paths.contains(&real) || !self.given.real_paths.insert(key) {
            return;
        }
        if self.given.bytes + text.len() > MOST_BYTES {
            let why = format!("the model is given at most {MOST_BYTES} bytes of instructions");
            return self.project.leave_out(file, &why);
        }
        self.given.bytes += text.len();
        // Only Claude Code's files are written in the belief that no model reads their comments.
        let is_whole = MAIN_FILES[..2].iter().any(|name| file.path.ends_with(name));
        let text = if is_whole { text.into() } else { markdown::without_comments(text) };
        let heading = match file.is_aliased() {
            true => "the user, for every project".into(),
            false => format!("{:?}", file.path),
        };
        self.found.push(Instruction {
            path: file.path.clone(),
            text: format!("# Instructions from {heading}\n\n{text}"),
            globs: extent.globs.into(),
            base: extent.base.into(),
        });
        if extent.hops < MOST_HOPS {
            let folder = file.with_path(real.rsplit_once('/').unwrap_or_default().0.into());
            for path in markdown::imports(&text) {
                self.import(&folder, path, Extent { hops: extent.hops + 1, ..extent });
            }
        }
    }

    fn import(&mut self, folder: &Place, path: String, extent: Extent<'_>) {
        // Nobody needs to hear that `@types/node` or `@alice` cannot be read.
        let has_extension = path.rsplit('/').next().is_some_and(|name| name.contains('.'));
        let is_surely_a_file = has_extension || path.starts_with("~/");
        let is_absolute = path.starts_with('/') || path.starts_with("~/");
        let file = if is_absolute { folder.with_path(path) } else { folder.join(&path) };
        let real = sideroom_sdk::workspaces::normalize(&file.path);
        if real.is_ok_and(|real| self.given.real_paths.contains(&real))
            || !(is_surely_a_file || file.text().is_ok())
        {
            return;
        }
        if let Some(text) = self.project.read(&file) {
            self.add(&file, &text, extent);
        }
    }
}
