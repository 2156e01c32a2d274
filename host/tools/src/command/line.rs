//! Reads a shell line, to tell whether a rule for a command's first words covers it. Pure.

use tree_sitter::{Node, Parser};

/// A longer line is covered by no rule, so that reading one is always quick.
const LONGEST_LINE: usize = 64 * 1024;

/// These run whatever they are given, so a rule for one of them would cover anything.
const RUNNERS: &[&str] = &[
    "awk", "bash", "bun", "bunx", "command", "dash", "deno", "doas", "env", "eval", "exec", "find",
    "fish", "git", "java", "lua", "nice", "node", "nohup", "npx", "perl", "php", "python", "ruby",
    "sed", "sh", "source", "sudo", "time", "timeout", "uvx", "watch", "xargs", "zsh",
];

/// The words of each command in a line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PlainLine(Vec<Vec<String>>);

impl PlainLine {
    /// Gives none unless the line is only commands of literal words, joined by `&&`, `||`, `;`, `|` or line ends.
    pub fn parse(line: &str) -> Option<Self> {
        let mut parser = Parser::new();
        parser
            .set_language(&tree_sitter_bash::LANGUAGE.into())
            .ok()
            .filter(|()| line.len() <= LONGEST_LINE)?;
        let tree = parser.parse(line, None).filter(|tree| !tree.root_node().has_error())?;
        let (mut commands, mut pending, mut read) = (Vec::new(), vec![tree.root_node()], 0);
        while let Some(node) = pending.pop() {
            match node.kind() {
                "program" | "list" | "pipeline" => {
                    pending.extend(children(node).into_iter().rev());
                    continue;
                }
                "command" => commands.push(words(node, line)?),
                "&&" | "||" | ";" | "|" => {}
                _ => return None,
            }
            // The grammar passes over more kinds of space than bash does.
            is_blank(line.get(read..node.start_byte())?, "\n").then_some(())?;
            read = node.end_byte();
        }
        (!commands.is_empty() && is_blank(&line[read..], "\n")).then_some(Self(commands))
    }

    /// Whether each command starts with one of the prefixes.
    pub fn is_covered_by<'a>(&self, prefixes: impl Iterator<Item = &'a str>) -> bool {
        let prefixes: Vec<_> = prefixes.filter_map(Self::words_of_one).collect();
        self.0.iter().all(|command| prefixes.iter().any(|prefix| command.starts_with(prefix)))
    }

    /// The words of a text that is one plain command.
    pub fn words_of_one(text: &str) -> Option<Vec<String>> {
        <[_; 1]>::try_from(Self::parse(text)?.0).ok().map(|[words]| words)
    }

    /// The program and its subcommand, where a rule for those would be sensible.
    pub fn prefix(&self) -> Option<String> {
        let is_name = |word: &&String| {
            word.starts_with(|first: char| first.is_ascii_lowercase())
                && word.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
        };
        let prefix_of = |command: &Vec<String>| {
            let program = command.first().filter(is_name)?;
            let is_runner =
                RUNNERS.contains(&program.trim_end_matches(|it: char| it.is_ascii_digit()));
            match command.get(1).filter(is_name) {
                Some(subcommand) if !is_runner || program == "git" => {
                    Some(format!("{program} {subcommand}"))
                }
                _ => (!is_runner).then(|| program.clone()),
            }
        };
        prefix_of(&self.0[0]).filter(|prefix| self.is_covered_by([prefix.as_str()].into_iter()))
    }
}

fn words(command: Node, line: &str) -> Option<Vec<String>> {
    let parts = children(command);
    let mut gaps = parts.windows(2).map(|pair| line.get(pair[0].end_byte()..pair[1].start_byte()));
    gaps.all(|gap| gap.is_some_and(|gap| !gap.is_empty() && is_blank(gap, ""))).then_some(())?;
    parts.into_iter().map(|word| literal(word, line)).collect()
}

/// A word as bash would pass it on, but for its globs and braces.
fn literal(word: Node, line: &str) -> Option<String> {
    let text = line.get(word.byte_range())?;
    let without = |text: &str, special: &str| {
        (!text.contains(|it| special.contains(it))).then(|| text.to_owned())
    };
    match word.kind() {
        "command_name" | "concatenation" => {
            let parts = children(word);
            let is_whole =
                parts.iter().map(|part| part.byte_range().len()).sum::<usize>() == text.len();
            is_whole.then(|| parts.into_iter().map(|part| literal(part, line)).collect())?
        }
        "word" | "number" => without(text, "$`\\\"'<>()&|; \t\r\n"),
        "raw_string" => without(text.strip_prefix('\'')?.strip_suffix('\'')?, "'"),
        "string" => without(text.strip_prefix('"')?.strip_suffix('"')?, "$`\\\""),
        _ => None,
    }
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

fn is_blank(text: &str, also: &str) -> bool {
    text.chars().all(|letter| matches!(letter, ' ' | '\t') || also.contains(letter))
}

#[cfg(test)]
mod tests {
    use super::PlainLine;

    fn is_covered(line: &str) -> bool {
        PlainLine::parse(line).is_some_and(|it| it.is_covered_by(["git push", "psql"].into_iter()))
    }

    #[test]
    fn a_prefix_covers_commands_that_start_with_its_words() {
        for line in [
            "git push",
            "  git\tpush -u origin 'a b' \"c d\"\n",
            "git 'push' --tags && git push; psql -c 'select $1; `x` > y' | psql",
            "git push\n\ngit push origin HEAD:refs/heads/a",
            "psql -p 5432 --set=a='b c'",
        ] {
            assert!(is_covered(line), "{line}");
        }
    }

    #[test]
    fn a_prefix_covers_no_other_command_substitution_or_redirection() {
        let tails = [
            "x",
            "; id",
            " && id",
            " || id",
            " | id",
            " & id",
            " &",
            "\nid",
            "\n\nid",
            "\r\nid",
            " |& id",
            " $(id)",
            " `id`",
            " \"$(id)\"",
            " \"`id`\"",
            " a$(id)",
            " <(id)",
            " >(id)",
            " $X",
            " ${X:-a}",
            " $((1))",
            " $'a'",
            " > a",
            " 2>&1",
            " < a",
            " <<E\na\nE",
            " <<< a",
            " \\\nid",
            " # a\nid",
            " 'a",
            "\u{b}id",
            " \\; id",
            "() { id; }",
            " a\\'; id #'",
            " !(a)",
        ];
        let heads = ["A=b ", "(", "{ ", "! ", "sudo ", "./", "cd a && ", "> a ", "time "];
        let lines = tails
            .map(|it| format!("git push{it}"))
            .into_iter()
            .chain(heads.map(|it| format!("{it}git push")));
        for line in lines
            .chain(["", "git", "git -c a=b push", "'git push'", "(git push)"].map(String::from))
        {
            assert!(!is_covered(&line), "{line:?}");
        }
    }

    #[test]
    fn a_rule_is_offered_only_where_it_says_what_runs() {
        let prefix = |line| PlainLine::parse(line).and_then(|it| it.prefix());
        assert_eq!(prefix("git push -u origin a").as_deref(), Some("git push"));
        assert_eq!(prefix("psql -c 'select 1'").as_deref(), Some("psql"));
        for line in
            ["python3 a.py", "sh -c id", "git -C a push", "./run.sh", "npm ci && id", "env a"]
        {
            assert_eq!(prefix(line), None, "{line}");
        }
    }
}
