//! The benchmark's guard, for Extism. It leaves the arguments unparsed, as ours does.

use extism_pdk::{FnResult, plugin_fn};
use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct Call<'a> {
    name: &'a str,
    #[serde(borrow)]
    arguments: &'a RawValue,
}

#[plugin_fn]
pub fn before_tool(input: Vec<u8>) -> FnResult<&'static str> {
    let call: Call = serde_json::from_slice(&input)?;
    let is_denied = call.name == "forbidden" || call.arguments.get().is_empty();
    Ok(if is_denied { r#"{"verdict":"deny"}"# } else { r#"{"verdict":"pass"}"# })
}
