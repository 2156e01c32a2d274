//! Holds what a step has led to against what it expects.

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::format::{Aspect, Step};
use super::names::Names;
use super::pattern::mismatches;

pub fn judge(step: &Step, outcome: &Value) -> Result<()> {
    for aspect in [Aspect::Crashes, Aspect::Error] {
        let name = aspect.name();
        let trouble = &outcome[&name];
        if let Some(text) = trouble[0].as_str().or(trouble["message"].as_str()) {
            ensure!(
                step.expect.contains_key(&aspect),
                "{text}\nIf that is right, add `expect.{name}`."
            );
        }
    }
    let each = step.expect.iter().map(|(aspect, pattern)| (aspect.name(), pattern));
    let failures: Vec<_> =
        each.flat_map(|(name, pattern)| mismatches(&name, pattern, &outcome[&name])).collect();
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok(())
}

pub fn save(step: &Step, outcome: &Value, names: &mut Names) -> Result<()> {
    for (name, pointer) in &step.save {
        match outcome.pointer(pointer) {
            Some(Value::String(text)) => names.set(name, text),
            None | Some(Value::Null) => {
                bail!("there is nothing at {pointer} to save; --verbose shows what there is")
            }
            Some(other) => names.set(name, other),
        }
    }
    Ok(())
}
