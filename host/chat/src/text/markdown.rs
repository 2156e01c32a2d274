//! Markdown as lines. HTML stays text, and a link or an image shows its address.

use std::mem::take;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::passage::{Highlight, highlighted};
use super::table::Table;
use super::{Lines, diff, wrap, wrap_exactly};
use crate::theme;

/// Lays Markdown out as lines. `highlights` are places in [`plain`].
pub fn render(text: &str, width: usize, highlights: &[Highlight]) -> Lines {
    let mut writer = Writer { width, highlights, ..Writer::default() };
    for event in parse(text) {
        let length = read_as(&event).len();
        writer.write(event);
        writer.offset += length;
    }
    writer.end_row();
    writer.lines
}

/// Gives the text without its markup, which is what anchors count in. The page draws the same text,
/// and tests/vectors/markdown.json holds both to it.
pub fn plain(text: &str) -> String {
    let mut plain = String::new();
    parse(text).for_each(|event| plain += read_as(&event));
    plain.truncate(plain.trim_end().len());
    plain
}

fn parse(text: &str) -> Parser<'_> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(text, options)
}

fn read_as<'a>(event: &'a Event<'_>) -> &'a str {
    match event {
        Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => text,
        Event::SoftBreak | Event::HardBreak | Event::Start(Tag::List(_)) => "\n",
        Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::BlockQuote(_)) => "\n",
        Event::End(TagEnd::Item | TagEnd::TableCell) => "\n",
        Event::TaskListMarker(true) => "☑ ",
        Event::TaskListMarker(false) => "☐ ",
        _ => "",
    }
}

#[derive(Default)]
struct Writer<'a> {
    width: usize,
    highlights: &'a [Highlight],
    /// In the plain text.
    offset: usize,
    lines: Lines,
    row: Vec<Span<'static>>,
    styles: Vec<Style>,
    indents: Vec<Indent>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    /// Each open link's address, and where its text starts in `row`.
    links: Vec<(String, usize)>,
    /// The language of the open code block.
    code: Option<String>,
    table: Option<Table>,
    wants_gap: bool,
}

struct Indent {
    first: Option<Span<'static>>,
    rest: Span<'static>,
}

impl Writer<'_> {
    fn write(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) if self.code.as_deref() == Some("diff") => {
                let mut offset = self.offset;
                for line in text.split_inclusive('\n') {
                    let style = diff::style_of(line);
                    self.row.extend(highlighted(line, offset, style, self.highlights));
                    offset += line.len();
                }
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.text(&text, theme::PLAIN)
            }
            Event::Code(text) => self.text(&text, theme::CODE),
            Event::SoftBreak | Event::HardBreak => self.row.push("\n".into()),
            Event::TaskListMarker(done) => self.row.push(if done { "[x] " } else { "[ ] " }.into()),
            Event::Rule => {
                self.start_block();
                self.row.push(Span::styled("─".repeat(self.room()), theme::MUTED));
                self.end_block();
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>) {
        match tag {
            Tag::Paragraph | Tag::HtmlBlock => self.start_block(),
            Tag::Heading { level, .. } => {
                self.start_block();
                let is_major = level <= HeadingLevel::H2;
                self.styles.push(if is_major { theme::STRONG.underlined() } else { theme::STRONG });
            }
            Tag::BlockQuote(_) => self.start_indented("▎ "),
            Tag::CodeBlock(kind) => {
                self.start_indented("│ ");
                self.code = Some(match kind {
                    CodeBlockKind::Fenced(language) => language.into_string(),
                    CodeBlockKind::Indented => String::new(),
                });
            }
            Tag::List(first) => {
                self.start_block();
                self.lists.push(first);
            }
            Tag::Item => {
                self.start_block();
                let marker = match self.lists.last_mut() {
                    Some(Some(next)) => format!("{}. ", std::mem::replace(next, *next + 1)),
                    _ => "• ".into(),
                };
                let rest = " ".repeat(marker.chars().count()).into();
                self.indents.push(Indent { first: Some(marker.into()), rest });
            }
            Tag::Table(alignments) => {
                self.start_block();
                self.table = Some(Table { alignments, rows: Vec::new() });
            }
            Tag::TableHead | Tag::TableRow => {
                self.styles.push(if tag == Tag::TableHead { theme::STRONG } else { theme::PLAIN });
                self.table.iter_mut().for_each(|table| table.rows.push(Vec::new()));
            }
            Tag::Emphasis => self.styles.push(theme::PLAIN.italic()),
            Tag::Strong => self.styles.push(theme::STRONG),
            Tag::Strikethrough => self.styles.push(theme::PLAIN.crossed_out()),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.styles.push(theme::LINK);
                self.links.push((dest_url.into_string(), self.row.len()));
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph | TagEnd::HtmlBlock => self.end_block(),
            TagEnd::Heading(_) => {
                self.styles.pop();
                self.end_block();
            }
            TagEnd::BlockQuote(_) | TagEnd::CodeBlock => {
                self.end_block();
                self.code = None;
                self.indents.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.wants_gap |= self.lists.is_empty();
            }
            TagEnd::Item => {
                // An empty item still shows its marker.
                if self.indents.last().is_some_and(|indent| indent.first.is_some()) {
                    self.row.push("".into());
                }
                self.end_row();
                self.indents.pop();
            }
            TagEnd::TableCell => {
                if let Some(row) = self.table.as_mut().and_then(|table| table.rows.last_mut()) {
                    row.push(take(&mut self.row));
                }
            }
            TagEnd::Table => {
                let lines = self.table.take().map(|table| table.lines(self.room()));
                self.add(lines.unwrap_or_default());
                self.end_block();
            }
            TagEnd::Link | TagEnd::Image => {
                self.styles.pop();
                if let Some((address, start)) = self.links.pop()
                    && !matches!(self.row.get(start..), Some([only]) if only.content == address)
                {
                    self.row.push(Span::styled(format!(" ({address})"), theme::MUTED));
                }
            }
            TagEnd::TableHead
            | TagEnd::TableRow
            | TagEnd::Emphasis
            | TagEnd::Strong
            | TagEnd::Strikethrough => drop(self.styles.pop()),
            _ => {}
        }
    }

    fn text(&mut self, text: &str, own: Style) {
        let style = self.styles.iter().fold(theme::PLAIN, |all, &one| all.patch(one)).patch(own);
        self.row.extend(highlighted(text, self.offset, style, self.highlights));
    }

    fn start_indented(&mut self, bar: &'static str) {
        self.start_block();
        self.indents.push(Indent { first: None, rest: Span::styled(bar, theme::MUTED) });
    }

    fn start_block(&mut self) {
        self.end_row();
        if take(&mut self.wants_gap) {
            self.add(vec![Line::default()]);
        }
    }

    fn end_block(&mut self) {
        self.end_row();
        self.wants_gap = true;
    }

    fn end_row(&mut self) {
        let row = take(&mut self.row);
        let Some(last) = row.last() else { return };
        let wrap = if self.code.is_some() { wrap_exactly } else { wrap };
        let mut lines = wrap(&row, self.room());
        lines.truncate(lines.len() - usize::from(last.content.ends_with('\n')));
        self.add(lines);
    }

    fn add(&mut self, lines: Lines) {
        let depth = self.depth();
        for line in lines {
            let indents = self.indents[..depth].iter_mut();
            let indents = indents.map(|it| it.first.take().unwrap_or_else(|| it.rest.clone()));
            self.lines.push(indents.chain(line.spans).collect());
        }
    }

    /// Deep nesting stops indenting, so that its text keeps some room.
    fn depth(&self) -> usize {
        self.indents.len().min(self.width / 6)
    }

    fn room(&self) -> usize {
        let indents = self.indents[..self.depth()].iter().map(|indent| indent.rest.width());
        self.width.saturating_sub(indents.sum()).max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(markdown: &str, expected: &[&str]) {
        let lines = render(markdown, 24, &[]);
        let rows: Vec<_> =
            lines.iter().map(|line| line.to_string().trim_end().to_owned()).collect();
        assert_eq!(rows, expected);
    }

    #[test]
    fn blocks_keep_their_shape() {
        check("# Plan\n1. one\n   - in\n2. two", &["Plan", "", "1. one", "   • in", "2. two"]);
        check("> a\n\n```rust\nlet a;\n  b\n```", &["▎ a", "", "│ let a;", "│   b"]);
        check("|a|名|\n|-|-:|\n|one|2|", &["a   │ 名", "────┼───", "one │  2"]);
    }

    #[test]
    fn nothing_is_hidden_or_obeyed() {
        check("[safe](http://a.test)", &["safe (http://a.test)"]);
        check("<b>x</b> &#27;[2J", &["<b>x</b> [2J"]);
    }

    #[test]
    fn a_highlight_crosses_markup() {
        let text = "- one\n\nuse **the** `cache` here";
        let start = plain(text).find("the cache").unwrap();
        let lines = render(text, 40, &[(start..start + 9, theme::PLAIN.on_red())]);
        let marked = lines.iter().flatten().filter(|span| span.style.bg.is_some());
        assert_eq!(marked.map(Span::to_string).collect::<String>(), "the cache");
    }
}
