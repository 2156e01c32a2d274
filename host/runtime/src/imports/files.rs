use std::path::{Path, PathBuf};

use sideroom_api::{Error, FileInfo, Located, Result};
use sideroom_manifest::PathPattern;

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
        let manifest = self.manifest().clone();
        let (verb, patterns) = match wanted {
            Use::Read => ("read", &manifest.files.read),
            Use::Write => ("write", &manifest.files.write),
        };
        if matches!(wanted, Use::Read) && manifest.files.follows(path) {
            let call = self.nested_call()?;
            return Ok(call.agent.files()?.locate(&call, Path::new(path), false).await?.path);
        }
        if let Some(located) =
            self.locate_if(Path::new(path), patterns, PathPattern::covers).await?
        {
            return Ok(located.path);
        }
        Err(self.ungranted(
            &format!("{verb} {path}"),
            &format!("a glob for it under `{verb}` in [files]"),
        ))
    }

    /// Where the path leads, if `fits` holds for that place and one of the patterns.
    async fn locate_if(
        &mut self,
        path: &Path,
        patterns: &[PathPattern],
        fits: fn(&PathPattern, &Located) -> bool,
    ) -> Result<Option<Located>> {
        // The other roots cost a call into each plugin that has some, so they come second.
        for with_roots in [false, true] {
            if !patterns.iter().any(|pattern| pattern.is_relative() || !with_roots) {
                break;
            }
            let call = self.nested_call()?;
            let located = call.agent.files()?.locate(&call, path, with_roots).await?;
            if patterns.iter().any(|pattern| fits(pattern, &located)) {
                return Ok(Some(located));
            }
        }
        Ok(None)
    }

    /// Of a folder that no glob covers: what may be read in it, and the folders on the way to more. None if
    /// no glob leads through it.
    async fn list_readable(&mut self, path: &Path) -> Result<Option<Vec<FileInfo>>> {
        let manifest = self.manifest().clone();
        let patterns = &manifest.files.read;
        let Some(folder) = self.locate_if(path, patterns, PathPattern::leads_through).await? else {
            return Ok(None);
        };
        let entries =
            self.agent()?.files()?.list_folder(&folder.path).map_err(|error| match error {
                // The plugin may not know whether a file has that name.
                Error::NotFound(_) | Error::Invalid(_) => {
                    Error::NotFound(format!("there is no folder {}", path.display()))
                }
                other => other,
            })?;
        let mut readable = Vec::new();
        for entry in entries {
            let fits: fn(&PathPattern, &Located) -> bool = match entry.is_folder {
                true => |pattern, it| pattern.covers(it) || pattern.leads_through(it),
                false => PathPattern::covers,
            };
            let by_name = Located {
                path: folder.path.join(&entry.name),
                from_root: folder.from_root.as_ref().map(|it| it.join(&entry.name)),
            };
            // Its name may fit while it is a link to elsewhere, or protected.
            if patterns.iter().any(|pattern| fits(pattern, &by_name))
                && matches!(self.locate_if(&by_name.path, patterns, fits).await, Ok(Some(_)))
            {
                readable.push(entry);
            }
        }
        Ok(Some(readable))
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
        Ok(all(match self.granted_path(&path, Use::Read).await {
            Ok(covered) => self.agent()?.files()?.list_folder(&covered)?,
            Err(refusal) => self.list_readable(Path::new(&path)).await?.ok_or(refusal)?,
        }))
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
