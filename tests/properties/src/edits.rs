//! An edit changes only the bytes that it names, whatever the file's line endings.

use sideroom_tools::replace;

use crate::Input;

const WORDS: [&str; 7] = ["a", "aa", "b", "\n", "\n", "\r\n", "\u{feff}"];

pub fn check(input: &mut Input) {
    input.pick(&[text_file, text_file, any_bytes, lookalike])(input);
}

/// Models write LF, so the same edit of an LF copy says what the result must be.
fn text_file(input: &mut Input) {
    let lf_text = |input: &mut Input, most| input.text(most, &WORDS).replace(['\r', '\0'], "");
    let (text, new, all) = (lf_text(input, 40), lf_text(input, 6), input.flag());
    let old = if input.flag() { text[input.span(&text, 12)].to_owned() } else { lf_text(input, 3) };
    if old.is_empty() {
        return;
    }
    let endings = input.pick::<&[&str]>(&[&["\n"], &["\r\n"], &["\n", "\r\n"]]);
    let lines = text.split_inclusive('\n');
    let file: String = lines.map(|line| line.replace('\n', input.pick(endings))).collect();
    let case = format!("{old:?} to {new:?} in {file:?}, all: {all}");

    let starts = text.char_indices().filter(|(at, _)| text[*at..].starts_with(&old)).count();
    let replaced = replace(file.as_bytes(), &old, &new, all);
    if replaced.as_ref().is_ok_and(|it| it.is_loose) {
        return assert_eq!(starts, 0, "{case}");
    }
    assert_eq!(replaced.is_ok(), starts == 1 || all && starts > 1, "{case}");
    let Ok(replaced) = replaced else { return };
    let result = str::from_utf8(&replaced.bytes).unwrap();
    let expected = text.replace(&old, &new);
    assert_eq!(result.replace("\r\n", "\n"), expected, "{case}");
    if let [ending] = endings
        && text.contains('\n')
    {
        assert_eq!(result, expected.replace('\n', ending), "{case}");
    }

    let places: Vec<_> = text.match_indices(&old).map(|(at, _)| at).collect();
    let in_file = |offset| {
        let bytes = file.bytes().enumerate().filter(|(_, byte)| *byte != b'\r');
        bytes.take(offset).last().map_or(0, |(at, _)| at + 1)
    };
    let (before, after) = (in_file(places[0]), in_file(places[places.len() - 1] + old.len()));
    assert!(result.starts_with(&file[..before]) && result.ends_with(&file[after..]), "{case}");
    let line = 1 + file[..before].matches('\n').count();
    assert_eq!((replaced.count, replaced.first_line), (places.len(), line), "{case}");
    let same = replace(file.as_bytes(), &old, &old, all).unwrap();
    assert_eq!(same.bytes, file.as_bytes(), "{case}");
}

/// The model types some lines of a file with plain spaces, and changes a word in one of them.
fn lookalike(input: &mut Input) {
    let (unit, ending) = (input.pick(&["\t", "    "]), input.pick(&["\n", "\r\n"]));
    let mut lines = vec![(1, "first", "", "")];
    lines.extend(input.list(8, |input| {
        let word = input.pick(&["a", "b", "c", "é"]);
        (
            input.up_to(2),
            word,
            input.pick(&[" ", "\u{a0}", " \u{200b}"]),
            input.pick(&["", " ", "\t"]),
        )
    }));
    let real: Vec<_> = lines
        .iter()
        .map(|(depth, word, gap, tail)| {
            format!("{}{word}{gap};{tail}{ending}", unit.repeat(*depth))
        })
        .collect();
    let typed = |at: usize, word: &str| {
        format!("{}{word}{};\n", "    ".repeat(lines[at].0), if at == 0 { "" } else { " " })
    };
    let from = input.up_to(lines.len() - 1);
    let to = from + input.up_to(lines.len() - 1 - from);
    let changed = from + input.up_to(to - from);
    let old: String = (from..=to).map(|at| typed(at, lines[at].1)).collect();
    let new: String =
        (from..=to).map(|at| typed(at, if at == changed { "NEW" } else { lines[at].1 })).collect();
    let file = real.concat();
    let case = format!("{old:?} to {new:?} in {file:?}");

    let Ok(replaced) = replace(file.as_bytes(), &old, &new, false) else {
        let times = lines.iter().filter(|line| line.1 == lines[from].1).count();
        return assert!(times > 1, "{case}");
    };
    if !replaced.is_loose {
        return;
    }
    let result = String::from_utf8(replaced.bytes).unwrap();
    let (before, after) = (real[..from].concat(), real[to + 1..].concat());
    assert!(result.starts_with(&before) && result.ends_with(&after), "{case}");
    let result: Vec<_> = result.split_inclusive('\n').collect();
    assert_eq!(result.len(), real.len(), "{case}");
    assert!(
        result[changed].starts_with(&format!("{}NEW", unit.repeat(lines[changed].0))),
        "{case}"
    );
    assert!(result.iter().all(|line| line.ends_with(ending)), "{case}");
}

/// Bytes that are not UTF-8, and lone carriage returns, come through as they are.
fn any_bytes(input: &mut Input) {
    let text = |input: &mut Input, most| input.text(most, &["a", "\r", "\n", "\r\n"]);
    let (old, new) = (text(input, 3), text(input, 5));
    let piece = |input: &mut Input| match input.up_to(3) {
        0 => old.clone().into_bytes(),
        1 => vec![input.byte()],
        2 => vec![0xFF],
        _ => text(input, 4).into_bytes(),
    };
    let file = input.list(10, piece).concat();
    if old.is_empty() {
        return;
    }
    let exact = replace(&file, &old, &new, input.flag()).ok().filter(|it| !it.is_loose);
    let Some(replaced) = exact else { return };
    let case = format!("{old:?} to {new:?} in {}", file.escape_ascii());
    let foreign = |bytes: &[u8]| bytes.iter().filter(|byte| **byte == 0xFF).count();
    assert_eq!(foreign(&replaced.bytes), foreign(&file), "{case}");
    let size =
        |bytes: &[u8]| bytes.iter().filter(|byte| old.contains('\r') || **byte != b'\r').count();
    let [removed, added] = [&old, &new].map(|text| replaced.count * size(text.as_bytes()));
    assert_eq!(size(&replaced.bytes) + removed, size(&file) + added, "{case}");
}
