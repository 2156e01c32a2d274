//! Reads one settings file, and tells the user what of it is not used.

use agent_files::{Place, Project, is_news};
use sideroom_sdk::Value;
use sideroom_sdk::storage::Scope;

/// The file's `deny` rules. The error is for a file whose rules cannot be known.
pub fn rules_of(project: &Project, file: &Place) -> Result<Vec<String>, String> {
    let text = file.text().map_err(|failure| failure.message)?.unwrap_or_default();
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let settings: Value = match json5::from_str(&text) {
        Ok(settings) => settings,
        Err(error) if text.contains("deny") => return Err(error.to_string()),
        Err(error) => {
            project.leave_out(file, &error.to_string());
            return Ok(Vec::new());
        }
    };
    report_ignored(project, file, &settings);
    let rule = |rule: &Value| {
        let wrong = || format!("`permissions.deny` has {rule} where it needs a rule in quotes");
        // A rule that was copied from a web page may have no-break spaces.
        rule.as_str().map(|text| text.trim().replace('\u{a0}', " ")).ok_or_else(wrong)
    };
    match &settings["permissions"]["deny"] {
        Value::Null => Ok(Vec::new()),
        Value::Array(rules) => rules.iter().map(rule).collect(),
        one => rule(one).map(|rule| vec![rule]),
    }
}

/// Says it once, and again only when the list has changed.
fn report_ignored(project: &Project, file: &Place, settings: &Value) {
    let keys = |object: &Value, start: &str, used: &[&str]| -> Vec<String> {
        let all = object.as_object().into_iter().flatten();
        let said =
            all.filter(|(_, it)| !it.is_null() && it.as_array().is_none_or(|it| !it.is_empty()));
        let ignored = said.map(|(key, _)| key).filter(|key| !used.contains(&key.as_str()));
        ignored.map(|key| format!("{start}{key}")).collect()
    };
    let mut ignored = keys(settings, "", &["$schema", "permissions"]);
    ignored.extend(keys(&settings["permissions"], "permissions.", &["deny"]));
    let text = format!(
        "Of {}, only permissions.deny is used. These are ignored: {}.",
        file.path,
        sideroom_sdk::clip(&ignored.join(", "), 2000)
    );
    if !ignored.is_empty() && is_news(&Scope::Everywhere, &text) {
        project.call.warn(&text);
    }
}
