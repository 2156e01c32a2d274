use std::collections::BTreeMap;

use serde_json::Value;

use crate::Manifest;
use crate::toml_text::suggestion;

/// The user's values for the settings and the secrets that a manifest declares.
pub type SettingValues = BTreeMap<String, Value>;

impl Manifest {
    /// The error says what the setting or secret takes.
    pub fn check_setting(&self, key: &str, value: &Value) -> Result<(), String> {
        match (self.settings.get(key).map(|setting| &setting.default), value) {
            (None, Value::String(secret)) if self.secrets.contains_key(key) && is_token(secret) => {
                Ok(())
            }
            (None, _) if self.secrets.contains_key(key) => {
                Err(format!("the secret `{key}` must be one line of ASCII text; copy it again"))
            }
            (None, _) => {
                let known = self.settings.keys().chain(self.secrets.keys()).map(String::as_str);
                Err(format!("there is no setting `{key}`{}", suggestion(key, known)))
            }
            (Some(default), _) => {
                let same_kind = std::mem::discriminant(value) == std::mem::discriminant(default);
                if same_kind && default.is_u64() && !value.is_u64() {
                    return Err(format!(
                        "`{key}` cannot be {value}: it takes a whole number from 0 up; use a value like {default}"
                    ));
                }
                if same_kind {
                    return Ok(());
                }
                Err(format!("`{key}` cannot be {value}; use a value like {default}"))
            }
        }
    }
}

/// The user's values over the manifest's defaults, and apart from them the secrets.
pub fn settle(
    manifest: &Manifest,
    mut chosen: SettingValues,
) -> Result<(SettingValues, Vec<(String, String)>), String> {
    for (key, value) in &chosen {
        let check = manifest.check_setting(key, value);
        check.map_err(|why| format!("{why} (see [plugins.{}] in config.toml)", manifest.name))?;
    }
    let take = |name: &String| Some((name.clone(), chosen.remove(name)?.as_str()?.to_owned()));
    let secrets = manifest.secrets.keys().filter_map(take).collect();
    for (key, setting) in &manifest.settings {
        chosen.entry(key.clone()).or_insert_with(|| setting.default.clone());
    }
    Ok((chosen, secrets))
}

fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}
