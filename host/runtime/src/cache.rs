//! Compiled components on disk. They are trusted native code, so no tool or plugin may be able to
//! write to the folder.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::package::Source;

pub(crate) struct CompileCache {
    folder: PathBuf,
    capacity: u64,
}

impl CompileCache {
    pub fn new(folder: PathBuf, capacity: u64) -> Self {
        Self { folder, capacity }
    }

    /// The error gives the cause and the fix.
    pub fn load_or_compile(&self, engine: &Engine, source: &Source) -> Result<Component, String> {
        let mut settings = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut settings);
        let entry = self.folder.join(format!("{}-{:016x}", source.key(), settings.finish()));
        if let Ok(component) = load(engine, &entry) {
            return Ok(component);
        }
        let component = Component::from_binary(engine, &source.bytes()?)
            .map_err(|error| format!("it does not compile ({error:#}); build it again"))?;
        // A cache that cannot be written costs only time.
        let _ = component.serialize().map(|code| self.store(&entry, &code));
        Ok(component)
    }

    /// An entry appears whole or not at all, even after a power cut.
    fn store(&self, entry: &Path, code: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        self.evict_down_to(self.capacity.saturating_sub(code.len() as u64))?;
        if code.len() as u64 > self.capacity {
            return Ok(());
        }
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(code)?;
        file.as_file().sync_data()?;
        file.persist(entry)?;
        Ok(())
    }

    /// Keeps what was read last.
    fn evict_down_to(&self, room: u64) -> io::Result<()> {
        let mut entries: Vec<_> = fs::read_dir(&self.folder)?
            .filter_map(|entry| {
                let entry = entry.ok()?;
                let metadata = entry.metadata().ok()?;
                Some((metadata.accessed().ok()?, metadata.len(), entry.path()))
            })
            .collect();
        entries.sort();
        let mut kept = 0;
        for (_, size, path) in entries.into_iter().rev() {
            kept += size;
            if kept > room {
                // Another process may have been first.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

#[allow(unsafe_code)]
fn load(engine: &Engine, entry: &Path) -> wasmtime::Result<Component> {
    // SAFETY: only `store` writes here, with this compiler's output, and it replaces a file rather
    // than changing one that may be mapped. wasmtime rejects an entry that is cut short.
    unsafe { Component::deserialize_file(engine, entry) }
}
