//! Matches what was found against what a step expects, and says where they part.

use serde_json::{Map, Value};
use similar::TextDiff;

const CONDITIONS: [&str; 5] = ["absent", "contains", "equals", "lacks", "length"];

/// A paragraph for each mismatch, headed by its path.
pub fn mismatches(path: &str, pattern: &Value, found: &Value) -> Vec<String> {
    match (pattern, found) {
        (Value::Object(fields), _) if is_condition(fields) => {
            let failures = fields.iter().flat_map(|(name, operand)| unmet(name, operand, found));
            failures.map(|failure| format!("{path}: {failure}")).collect()
        }
        (Value::Object(fields), Value::Object(present)) => {
            let field = |(key, pattern): (&String, _)| match present.get(key) {
                None if !mismatches(path, pattern, &Value::Null).is_empty() => {
                    vec![format!("{path}: has no `{key}`\n{}", block("found", found))]
                }
                value => {
                    mismatches(&format!("{path}.{key}"), pattern, value.unwrap_or(&Value::Null))
                }
            };
            fields.iter().flat_map(field).collect()
        }
        (Value::Array(patterns), Value::Array(items)) if patterns.len() == items.len() => {
            let pairs = patterns.iter().zip(items).enumerate();
            pairs
                .flat_map(|(index, (pattern, item))| {
                    mismatches(&format!("{path}[{index}]"), pattern, item)
                })
                .collect()
        }
        _ if pattern == found => Vec::new(),
        _ => vec![format!("{path}: {}", difference(pattern, found))],
    }
}

pub fn indented(text: &str) -> String {
    format!("  {}", text.trim_end().replace('\n', "\n  "))
}

fn is_condition(fields: &Map<String, Value>) -> bool {
    !fields.is_empty() && fields.keys().all(|key| CONDITIONS.contains(&key.as_str()))
}

fn unmet(condition: &str, operand: &Value, found: &Value) -> Option<String> {
    let mut operands =
        operand.as_array().map_or(std::slice::from_ref(operand), Vec::as_slice).iter();
    let complaint = match condition {
        "equals" => return (operand != found).then(|| difference(operand, found)),
        "absent" if *operand == found.is_null() => return None,
        "absent" if found.is_null() => "should be there".into(),
        "absent" => "should be absent".into(),
        "length" if length(found).is_some_and(|length| *operand == length) => return None,
        "length" => format!("should have the length {operand}"),
        // Or a misspelt key would lack everything.
        "lacks" if found.is_null() => "should be there".into(),
        "lacks" => format!("should lack {}", operands.find(|it| contains(found, it))?),
        _ => format!("should contain {}", operands.find(|it| !contains(found, it))?),
    };
    Some(format!("{complaint}\n{}", block("found", found)))
}

fn length(value: &Value) -> Option<usize> {
    match value {
        Value::String(text) => Some(text.chars().count()),
        Value::Array(items) => Some(items.len()),
        other => other.as_object().map(Map::len),
    }
}

fn contains(found: &Value, part: &Value) -> bool {
    let holds = |inner: &Value| mismatches("", part, inner).is_empty() || contains(inner, part);
    match found {
        Value::String(text) => part.as_str().is_some_and(|part| text.contains(part)),
        Value::Array(items) => items.iter().any(holds),
        Value::Object(fields) => fields.values().any(holds),
        _ => false,
    }
}

fn difference(expected: &Value, found: &Value) -> String {
    let [expected, found] = match (expected, found) {
        (Value::String(one), Value::String(other))
            if one.trim_end() != other.trim_end()
                && (one.contains('\n') || other.contains('\n')) =>
        {
            [one, other].map(|text| format!("{text}\n"))
        }
        _ => [expected, found].map(|value| format!("{value:#}\n")),
    };
    let diff = TextDiff::from_lines(&expected, &found);
    let lines =
        diff.iter_all_changes().map(|change| format!("{} {}", change.tag(), change.value()));
    format!("differs (- expected, + found)\n{}", indented(&lines.collect::<String>()))
}

fn block(label: &str, value: &Value) -> String {
    let text = match value {
        Value::String(text) if text.contains('\n') => format!("{label}:\n{}", indented(text)),
        Value::Null => format!("{label} nothing"),
        other => format!("{label} {other:#}"),
    };
    indented(&text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(pattern: Value, matching: Value, other: Value, expected: &str) {
        assert_eq!(mismatches("it", &pattern, &matching), [""; 0]);
        assert_eq!(mismatches("it", &pattern, &other).join("\n"), expected);
    }

    #[test]
    fn a_mismatch_is_shown_at_its_path() {
        let message = "it.a[1]: differs (- expected, + found)\n  - 2\n  + \"2\"";
        check(json!({"a": [1, 2]}), json!({"a": [1, 2], "b": 3}), json!({"a": [1, "2"]}), message);
        check(json!({"a": 1}), json!({"a": 1}), json!({}), "it: has no `a`\n  found {}");
        check(
            json!([]),
            json!([]),
            json!(null),
            "it: differs (- expected, + found)\n  - []\n  + null",
        );
    }

    #[test]
    fn texts_are_compared_by_line_and_a_last_line_break_shows() {
        check(
            json!("a\nb"),
            json!("a\nb"),
            json!("a\nc"),
            "it: differs (- expected, + found)\n    a\n  - b\n  + c",
        );
        check(
            json!("a"),
            json!("a"),
            json!("a\n"),
            "it: differs (- expected, + found)\n  - \"a\"\n  + \"a\\n\"",
        );
    }

    #[test]
    fn each_condition_can_hold_and_fail() {
        let deep = json!([{"children": [{"type": "badge", "text": "two"}]}]);
        check(
            json!({"contains": [{"type": "badge"}, "tw"]}),
            deep,
            json!([]),
            "it: should contain {\"type\":\"badge\"}\n  found []",
        );
        check(
            json!({"lacks": ["x", "y"]}),
            json!("a"),
            json!("y"),
            "it: should lack \"y\"\n  found \"y\"",
        );
        check(
            json!({"lacks": "x"}),
            json!([]),
            json!(null),
            "it: should be there\n  found nothing",
        );
        check(
            json!({"length": 1}),
            json!("é"),
            json!([]),
            "it: should have the length 1\n  found []",
        );
        check(
            json!({"a": {"absent": true}}),
            json!({}),
            json!({"a": 1}),
            "it.a: should be absent\n  found 1",
        );
        let message = "it: differs (- expected, + found)\n  - {}\n  + {\n  +   \"a\": 1\n  + }";
        check(json!({"equals": {}}), json!({}), json!({"a": 1}), message);
    }
}
