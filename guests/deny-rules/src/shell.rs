//! Finds the commands in a shell line, nested ones too. It expands nothing.

use crate::commands::Use;

const DEEPEST: usize = 64;

#[derive(Debug, Default)]
pub struct Command {
    /// Without their quotes.
    pub words: Vec<String>,
    pub redirections: Vec<(String, Use)>,
}

/// None if the line nests too deep.
pub fn commands(line: &str) -> Option<Vec<Command>> {
    let mut reader = Reader { rest: line, found: Vec::new(), documents: Vec::new(), depth: 0 };
    reader.list(None)?;
    Some(reader.found)
}

struct Reader<'a> {
    rest: &'a str,
    found: Vec<Command>,
    /// The here-documents that start on the next line: the word that ends each, and whether it is expanded.
    documents: Vec<(String, bool)>,
    depth: usize,
}

impl Reader<'_> {
    /// Reads commands up to and including `closer`.
    fn list(&mut self, closer: Option<char>) -> Option<()> {
        self.depth += 1;
        (self.depth <= DEEPEST).then_some(())?;
        let mut command = Command::default();
        loop {
            self.skip_blanks();
            let Some(first) = self.rest.chars().next() else { break };
            if Some(first) == closer {
                self.take();
                break;
            } else if first == '#' {
                self.rest = self.rest.trim_start_matches(|letter| letter != '\n');
            } else if self.eat("<(") || self.eat(">(") {
                self.list(Some(')'))?;
            } else if self.redirection(&mut command, closer)? {
                continue;
            } else if "\n;&|()".contains(first) {
                self.take();
                self.found.push(std::mem::take(&mut command));
                match first {
                    '(' => self.list(Some(')'))?,
                    '\n' => self.skip_documents()?,
                    _ => {}
                }
            } else {
                command.words.push(self.word(closer)?);
            }
        }
        self.found.push(command);
        self.depth -= 1;
        Some(())
    }

    /// Reads a redirection, and says whether there was one.
    fn redirection(&mut self, command: &mut Command, closer: Option<char>) -> Option<bool> {
        let operators = ["<<<", "<<-", "<<", "&>>", "&>", ">>", ">|", ">&", "<&", "<>", ">", "<"];
        let rest = self.rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let Some(operator) = operators.into_iter().find(|it| rest.starts_with(it)) else {
            return Some(false);
        };
        self.rest = &rest[operator.len()..];
        self.skip_blanks();
        let (start, target) = (self.rest, self.word(closer)?);
        let is_quoted = start.len() - self.rest.len() != target.len();
        match operator {
            "<<" | "<<-" => self.documents.push((target, !is_quoted)),
            "<<<" | "<&" => {}
            _ if target.is_empty() || target.starts_with("/dev/") => {}
            ">&" if target == "-" || target.parse::<u32>().is_ok() => {}
            "<" => command.redirections.push((target, Use::Read)),
            _ => command.redirections.push((target, Use::Change)),
        }
        Some(true)
    }

    fn word(&mut self, closer: Option<char>) -> Option<String> {
        let mut word = String::new();
        let is_end = |letter| " \t\n;&|()<>".contains(letter) || Some(letter) == closer;
        while !self.rest.is_empty() && !self.rest.starts_with(is_end) {
            if self.eat("'") {
                let (inside, rest) = self.rest.split_once('\'').unwrap_or((self.rest, ""));
                word += inside;
                self.rest = rest;
            } else if self.eat("\"") {
                while !self.rest.is_empty() && !self.eat("\"") {
                    self.piece(&mut word)?;
                }
            } else {
                self.piece(&mut word)?;
            }
        }
        Some(word)
    }

    /// Reads one letter of a word, or a substitution.
    fn piece(&mut self, word: &mut String) -> Option<()> {
        if self.eat("$((") {
            // In arithmetic, `<<` starts no here-document.
            let waiting = self.documents.len();
            self.list(Some(')'))?;
            self.documents.truncate(waiting);
            self.list(Some(')'))?;
        } else if self.eat("$(") {
            self.list(Some(')'))?;
        } else if self.eat("`") {
            self.list(Some('`'))?;
        } else if !self.eat("\\\n") {
            self.eat("\\");
            word.extend(self.take());
        }
        Some(())
    }

    fn skip_documents(&mut self) -> Option<()> {
        for (end, is_expanded) in std::mem::take(&mut self.documents) {
            while !self.rest.is_empty() {
                let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
                let is_last = line.trim_start_matches('\t') == end;
                self.rest = if is_expanded && !is_last { line } else { "" };
                while !self.rest.is_empty() {
                    self.piece(&mut String::new())?;
                }
                self.rest = rest;
                if is_last {
                    break;
                }
            }
        }
        Some(())
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }
}

#[cfg(test)]
mod tests {
    use crate::commands::{fits_pattern, forms};

    fn removes(line: &str) -> bool {
        let commands = super::commands(line).unwrap();
        let mut all = commands.iter().flat_map(|command| forms(&command.words));
        all.any(|words| fits_pattern("rm:*", &words.join(" ")))
    }

    #[test]
    fn a_command_is_found_wherever_it_would_run() {
        for line in [
            "rm",
            "cd a&&rm b",
            "a |& 'rm' b &",
            "(a; { r\\m b; })",
            "echo \"$(a `rm b`)\"",
            "for f in *; do A=1 timeout -s KILL 5 nice -n 2 rm $f; done",
            "if ! rm a; then b; fi",
            "case a in a) rm b;; esac",
            "diff <(rm a) b",
            "a # it's\n2>/dev/null rm \\\n b",
            "cat <<E\n$(rm a)\nE",
            "cat <<-'E'\nit's\n\tE\nrm a",
            "echo $((1 << 2))\nrm a",
            "find . | xargs -I {} rm {}",
        ] {
            assert!(removes(line), "{line}");
        }
    }

    #[test]
    fn text_that_names_a_command_is_none() {
        for line in [
            "rmdir a",
            "git rm a",
            "command -v rm",
            "echo 'a; rm b' \"| rm c\" \\; rm # ; rm d",
            "git commit -m \"$(cat <<'E'\nrm a (it's old)\n$(rm b)\nE\n)\"",
        ] {
            assert!(!removes(line), "{line}");
        }
    }

    #[test]
    fn a_line_that_nests_without_end_is_refused() {
        assert!(super::commands(&"$(".repeat(100_000)).is_none());
    }
}
