use serde::Deserialize;
use sideroom_sdk::{Call, Failure, Remotes, Result, Value, json, parse};

use crate::MultiFolder;
use crate::folders::{self, Folder, Listing, Request};

#[derive(Deserialize)]
struct Target {
    workspace: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct One {
    path: String,
    read_only: Option<bool>,
    instructions: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Many {
    dirs: Vec<String>,
    read_only: Option<Vec<String>>,
}

impl Remotes for MultiFolder {
    fn run_remote(call: &Call, name: &str, body: &str) -> Result<Value> {
        let Target { workspace } = parse(body)?;
        let request = match name {
            "multiFolder/list" => Request::List,
            "multiFolder/add" => {
                let One { path, read_only, instructions } = parse(body)?;
                Request::Add(Folder {
                    path,
                    read_only: read_only == Some(true),
                    instructions: instructions == Some(true),
                })
            }
            "multiFolder/remove" => Request::Remove { path: parse::<One>(body)?.path },
            "multiFolder/set" => {
                let Many { dirs, read_only } = parse(body)?;
                Request::Set { paths: dirs, read_only }
            }
            _ => return Err(Failure::unknown(name)),
        };
        let Listing { workspace, folders, changed } = folders::handle(call, &workspace, &request)?;
        let paths = |wanted: fn(&Folder) -> bool| {
            folders.iter().filter(|it| wanted(it)).map(|it| it.path.as_str()).collect::<Vec<_>>()
        };
        let mut answer = json!({
            "workspace": workspace,
            "dirs": paths(|_| true),
            "readOnly": paths(|folder| folder.read_only),
            "changed": changed,
        });
        let vanished = paths(Folder::has_vanished);
        if !vanished.is_empty() {
            answer["warnings"] =
                vanished.iter().map(|path| format!("{path} no longer exists")).collect();
        }
        Ok(answer)
    }
}
