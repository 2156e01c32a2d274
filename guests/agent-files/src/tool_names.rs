//! The names that Claude Code's files use for tools.

/// Each with the tools that it stands for here.
const TOOLS: [(&str, &[&str]); 15] = [
    ("Agent", &["delegate"]),
    ("AskUserQuestion", &["ask_user"]),
    ("Bash", &["bash", "job_output", "job_kill"]),
    ("Edit", &["edit"]),
    ("Glob", &["glob"]),
    ("Grep", &["grep"]),
    ("LS", &["glob"]),
    ("MultiEdit", &["edit"]),
    ("NotebookRead", &["read"]),
    ("Read", &["read"]),
    ("Skill", &["skill"]),
    ("Task", &["delegate"]),
    ("TodoWrite", &["todo_write"]),
    ("WebFetch", &["fetch"]),
    ("Write", &["write"]),
];

/// Splits `Tool(specifier)`.
pub fn split(rule: &str) -> (&str, Option<&str>) {
    let parts = rule.trim().strip_suffix(')').and_then(|it| it.split_once('('));
    parts.map_or((rule.trim(), None), |(name, inside)| (name.trim(), Some(inside.trim())))
}

/// Whether a name, which may hold `*` or be Sideroom's own, stands for this tool.
pub fn stands_for(name: &str, tool: &str) -> bool {
    if let Some(rest) = name.strip_prefix("mcp__") {
        // A server's tools are `SERVER__TOOL` here, and its name alone stands for all of them.
        let end = if rest.contains("__") { "" } else { "__*" };
        return fits(&format!("{rest}{end}"), tool);
    }
    let is_known_as = |theirs: &str| theirs.eq_ignore_ascii_case(name) || fits(name, theirs);
    fits(name, tool)
        || TOOLS.iter().any(|(theirs, ours)| ours.contains(&tool) && is_known_as(theirs))
}

/// Whether all of a text fits a pattern, in which `*` stands for any text.
pub fn fits(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = text.strip_prefix(first).and_then(|it| it.strip_suffix(last));
    inside.is_some_and(|inside| {
        middle.split('*').try_fold(inside, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    })
}
