use serde::Deserialize;
use sideroom_sdk::view::Anchor;
use sideroom_sdk::{Call, Failure, Remotes, Result, Value, json, parse};

use crate::AsidePlugin;
use crate::aside::{self, Aside};

const SCHEMA_VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body {
    parent_session_id: String,
    sub_session_id: Option<String>,
    anchor: Option<Anchor>,
    model: Option<String>,
}

impl Remotes for AsidePlugin {
    fn run_remote(call: &Call, name: &str, body: &str) -> Result<Value> {
        let body: Body = parse(body)?;
        let parent = aside::parent()?;
        let id = || body.sub_session_id.as_deref().ok_or_else(|| missing("subSessionId"));
        let record = |Aside { session, anchor }| {
            json!({
                "schemaVersion": SCHEMA_VERSION,
                "parentSessionId": body.parent_session_id,
                "subSessionId": session.id(),
                "anchor": anchor,
                "createdAt": session.created_at(),
                "updatedAt": session.updated_at(),
            })
        };
        match name {
            "aside/create" => {
                let anchor = body.anchor.ok_or_else(|| missing("anchor"))?;
                Ok(json!({ "record": record(Aside::at(&parent, anchor, body.model.as_deref())?) }))
            }
            "aside/list" => {
                let records = Aside::all(call, &parent)?.into_iter().map(record).collect();
                // `json!` would copy each record.
                Ok(Value::from_iter([("records", Value::Array(records))]))
            }
            "aside/delete" => Aside::delete(&parent, id()?).map(|()| json!({ "deleted": true })),
            "aside/send" => {
                Aside::find(&parent, id()?)?.send_to_parent(call).map(|()| json!({ "sent": true }))
            }
            "aside/promote" => {
                Ok(json!({ "sessionId": Aside::find(&parent, id()?)?.session.promote()? }))
            }
            _ => Err(Failure::unknown(name)),
        }
    }
}

fn missing(field: &str) -> Failure {
    Failure::invalid(format!("missing field `{field}`"))
}
