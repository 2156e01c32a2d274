//! Globs, as `glob` and `grep` take them.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};

const LONGEST_GLOB: usize = 4096;

#[derive(Debug, Clone)]
pub struct FilePattern {
    /// A set of one, because building a lone matcher panics on a glob that nests too deep.
    matcher: GlobSet,
    /// No match lies more folders down than this.
    pub depth: Option<usize>,
}

impl FilePattern {
    /// Splits off the leading folders that hold no wildcard, since a search can start there.
    pub fn parse(pattern: &str) -> Result<(&str, Self), String> {
        let literal = pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len());
        let (folder, rest) = pattern.split_at(pattern[..literal].rfind('/').map_or(0, |at| at + 1));
        let mut glob = if pattern.contains('/') { rest.to_owned() } else { format!("**/{rest}") };
        if pattern.ends_with('/') {
            glob.push_str("**");
        }
        let invalid = |cause: &dyn std::fmt::Display| {
            format!("The glob is not valid: {cause}. Put \\ before a literal *, ?, [ or {{.")
        };
        if glob.len() > LONGEST_GLOB {
            return Err(format!(
                "The glob is longer than {LONGEST_GLOB} bytes. Use a shorter one."
            ));
        }
        let built = GlobBuilder::new(&glob).literal_separator(true).empty_alternates(true).build();
        let matcher = GlobSet::new([built.map_err(|error| invalid(error.kind()))?])
            .map_err(|error| invalid(error.kind()))?;
        let depth = (!glob.contains("**")).then(|| glob.split('/').count());
        Ok((folder, Self { matcher, depth }))
    }

    pub fn matches(&self, relative: &Path) -> bool {
        self.matcher.is_match(relative)
    }
}
