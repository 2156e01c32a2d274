use std::path::{Path, PathBuf};

use sideroom_api::{FileInfo, Result};

use super::{Answer, State};
use crate::bindings::host::files::{Host, Info};
use crate::convert::all;

#[derive(Clone, Copy)]
enum Use {
    Read,
    Write,
}

impl State {
    /// Where the path leads, if the manifest covers that place.
    async fn granted_path(&mut self, path: &str, wanted: Use) -> Result<PathBuf> {
        let profile = self.profile.clone();
        let (verb, patterns) = match wanted {
            Use::Read => ("read", &profile.manifest.files.read),
            Use::Write => ("write", &profile.manifest.files.write),
        };
        if matches!(wanted, Use::Read) && profile.manifest.files.follows(path) {
            let call = self.nested_call()?;
            return Ok(call.agent.files()?.locate(&call, Path::new(path), false).await?.path);
        }
        // The other roots cost a call into each plugin that has some, so they come second.
        for with_roots in [false, true] {
            if !patterns.iter().any(|pattern| pattern.is_relative() || !with_roots) {
                break;
            }
            let call = self.nested_call()?;
            let located = call.agent.files()?.locate(&call, Path::new(path), with_roots).await?;
            if patterns.iter().any(|pattern| pattern.covers(&located)) {
                return Ok(located.path);
            }
        }
        Err(self.ungranted(
            &format!("{verb} {path}"),
            &format!("a glob for it under `{verb}` in [files]"),
        ))
    }

    async fn replace(&mut self, path: &str, content: Option<&[u8]>) -> Answer<()> {
        let (path, call) = (self.granted_path(path, Use::Write).await?, self.nested_call()?);
        Ok(call.agent.files()?.write(&call, &path, content).await?)
    }
}

impl Host for State {
    async fn read(&mut self, path: String) -> Answer<Vec<u8>> {
        if let Some(shipped) = self.shipped(&path).await? {
            return Ok(shipped.read(&path)?);
        }
        let path = self.granted_path(&path, Use::Read).await?;
        Ok(self.agent()?.files()?.read(&path)?)
    }

    async fn stat(&mut self, path: String) -> Answer<Option<Info>> {
        if let Some(shipped) = self.shipped(&path).await? {
            return Ok(shipped.stat(&path).map(Info::from));
        }
        let path = self.granted_path(&path, Use::Read).await?;
        Ok(self.agent()?.files()?.stat(&path)?.map(Info::from))
    }

    async fn list_folder(&mut self, path: String) -> Answer<Vec<Info>> {
        if let Some(shipped) = self.shipped(&path).await? {
            return Ok(all(shipped.list(&path)?));
        }
        let path = self.granted_path(&path, Use::Read).await?;
        Ok(all(self.agent()?.files()?.list_folder(&path)?))
    }

    async fn write(&mut self, path: String, content: Vec<u8>) -> Answer<()> {
        self.replace(&path, Some(&content)).await
    }

    async fn remove(&mut self, path: String) -> Answer<()> {
        self.replace(&path, None).await
    }
}

impl From<FileInfo> for Info {
    fn from(FileInfo { name, is_folder, bytes, modified }: FileInfo) -> Self {
        Self { name, is_folder, bytes, modified }
    }
}
