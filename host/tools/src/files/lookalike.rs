//! Finds a text in a file where the two differ only in what a reader cannot see: tabs or spaces in
//! an indent, white space at a line's end, the kind of a space, and characters with no width.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// The usual widths of a tab, the likeliest first.
const TAB_WIDTHS: [usize; 3] = [4, 8, 2];
/// A larger file would take too much memory to compare this way.
const LARGEST_FILE: usize = 4 << 20;

pub enum Lookalikes {
    None,
    /// Its place, and the new text in the file's own style.
    One(Range<usize>, String),
    /// The start of each.
    Several(Vec<usize>),
}

/// All three texts have LF line endings.
pub fn find(file: &str, old: &str, new: &str) -> Lookalikes {
    if file.len() > LARGEST_FILE || old.trim().is_empty() {
        return Lookalikes::None;
    }
    let mut found = Vec::new();
    for width in TAB_WIDTHS {
        let places = Look::of(file, width, true).places_of(&Look::of(old, width, false).text);
        found.extend(places.into_iter().map(|place| (place, width)));
    }
    let ends = BTreeSet::from_iter(found.iter().map(|(place, _)| place.end));
    match found.first().cloned() {
        None => Lookalikes::None,
        Some((place, width)) if ends.len() == 1 => {
            let new = in_style_of(&file[place.clone()], old, new, width);
            Lookalikes::One(place, new)
        }
        _ => Lookalikes::Several(
            BTreeSet::from_iter(found.iter().map(|it| it.0.start)).into_iter().collect(),
        ),
    }
}

/// A text as it looks, and the way back to it.
struct Look {
    text: String,
    /// For each byte, the place of the character that it stands for.
    sources: Vec<Range<u32>>,
}

impl Look {
    /// Unless it `is_whole`, its last line may go on, so white space there counts.
    fn of(source: &str, tab_width: usize, is_whole: bool) -> Self {
        let mut look = Self { text: String::new(), sources: Vec::new() };
        let mut start = 0;
        for line in source.split_inclusive('\n') {
            let has_end = is_whole || line.ends_with('\n');
            let shown =
                if has_end { line.trim_end_matches(|it| is_blank(it) || it == '\n') } else { line };
            let (indent, mut column) = (indent_of(shown).len(), 0);
            for (at, character) in shown.char_indices().filter(|(_, it)| !has_no_width(*it)) {
                let is_indent = at < indent && character == '\t';
                let count = if is_indent { tab_width - column % tab_width } else { 1 };
                let seen = if is_indent || is_space(character) { ' ' } else { character };
                (0..count)
                    .for_each(|_| look.push(seen, start + at..start + at + character.len_utf8()));
                column += count;
            }
            start += line.len();
            if line.ends_with('\n') {
                look.push('\n', start - 1..start);
            }
        }
        look
    }

    fn push(&mut self, character: char, source: Range<usize>) {
        self.text.push(character);
        self.sources.resize(self.text.len(), source.start as u32..source.end as u32);
    }

    /// A text that starts with an indent must have the whole of it, or it would fit every depth.
    fn places_of(&self, wanted: &str) -> Vec<Range<usize>> {
        let Some(first) = wanted.chars().next() else { return Vec::new() };
        let after = |at: usize| Some(at + self.text[at..].find(wanted)?);
        let starts = std::iter::successors(after(0), |at| after(at + first.len_utf8()));
        let is_whole = |at: &usize| {
            let end = at + wanted.len();
            let has_whole_indent = first != ' ' || *at == 0 || self.text[..*at].ends_with('\n');
            has_whole_indent && self.sources.get(end) != Some(&self.sources[end - 1])
        };
        let place = |at: usize| {
            self.sources[at].start as usize..self.sources[at + wanted.len() - 1].end as usize
        };
        starts.filter(is_whole).map(place).take(16).collect()
    }
}

/// A line that the edit keeps stays as the file has it. A new one is indented as the file's are.
fn in_style_of(found: &str, old: &str, new: &str, tab_width: usize) -> String {
    let pairs: Vec<_> = old.split('\n').zip(found.split('\n')).collect();
    let mut kept: HashMap<_, Vec<_>> = HashMap::new();
    pairs.iter().rev().for_each(|(typed, real)| kept.entry(*typed).or_default().push(*real));
    let indented = pairs.iter().filter(|(typed, _)| !typed.trim().is_empty());
    let other_indent = indented
        .map(|(typed, real)| (indent_of(typed), indent_of(real)))
        .find(|(typed, real)| typed != real);
    let uses_tabs = other_indent.map(|(_, real)| real.contains('\t'));
    let restyle = |line: &str| {
        let (indent, rest) = line.split_at(indent_of(line).len());
        let width = indent
            .chars()
            .fold(0, |at, it| if it == '\t' { at + tab_width - at % tab_width } else { at + 1 });
        match uses_tabs {
            Some(true) => "\t".repeat(width / tab_width) + &" ".repeat(width % tab_width) + rest,
            Some(false) => " ".repeat(width) + rest,
            None => line.into(),
        }
    };
    let lines = new.split('\n').map(|line| {
        kept.get_mut(line).and_then(Vec::pop).map_or_else(|| restyle(line), String::from)
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}')
}

fn has_no_width(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}')
}

fn is_blank(character: char) -> bool {
    character == '\t' || is_space(character) || has_no_width(character)
}
