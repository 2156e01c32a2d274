//! Compiled components on disk. They are trusted native code, so no tool or plugin may be able to
//! write to the folder. Each ends with a checksum, as damaged code would crash the process.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::package::Source;

/// The CRC-32 of any bytes that are followed by their own, least significant byte first.
const CRC_RESIDUE: u32 = 0x2144_df1c;
/// Small enough to stay in the processor's cache between being read and being summed.
const CHECKED_AT_ONCE: usize = 128 * 1024;

const MEMO_SHARE: u64 = 16;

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
        let _ = component.serialize().map(|code| self.store(&entry, &with_checksum(code)));
        Ok(component)
    }

    /// What was last given to `keep` under this key, unless it is gone or damaged.
    pub fn recall(&self, key: blake3::Hash) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.folder.join(format!("memo-{key}"))).ok()?;
        let length = bytes.len().checked_sub(size_of::<u32>())?;
        (crc32fast::hash(&bytes) == CRC_RESIDUE).then(|| {
            bytes.truncate(length);
            bytes
        })
    }

    /// An engine's memo is small beside the cache, so that it cannot push the compiled code out.
    pub fn keep(&self, key: blake3::Hash, memo: &[u8]) {
        if memo.len() as u64 <= self.capacity / MEMO_SHARE {
            let _ =
                self.store(&self.folder.join(format!("memo-{key}")), &with_checksum(memo.into()));
        }
    }

    /// An entry that a power cut leaves in part fails its checksum.
    fn store(&self, entry: &Path, code: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        self.evict_down_to(self.capacity.saturating_sub(code.len() as u64))?;
        if code.len() as u64 > self.capacity {
            return Ok(());
        }
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(code)?;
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

/// It guards against accidents only, so the quickest sum will do. wasmtime ignores the extra bytes.
fn with_checksum(mut code: Vec<u8>) -> Vec<u8> {
    code.extend(crc32fast::hash(&code).to_le_bytes());
    code
}

/// Reads rather than maps the file, so that code which is never run does not become resident.
fn is_intact(entry: &Path) -> io::Result<bool> {
    let mut reader = BufReader::with_capacity(CHECKED_AT_ONCE, File::open(entry)?);
    let mut sum = crc32fast::Hasher::new();
    while let piece @ [_, ..] = reader.fill_buf()? {
        sum.update(piece);
        let length = piece.len();
        reader.consume(length);
    }
    Ok(sum.finalize() == CRC_RESIDUE)
}

#[allow(unsafe_code)]
fn load(engine: &Engine, entry: &Path) -> wasmtime::Result<Component> {
    wasmtime::ensure!(is_intact(entry)?, "the entry is damaged");
    // SAFETY: only `store` writes here, with this compiler's output, and it replaces a file rather
    // than changing one that may be mapped. The checksum shows that this file is as it was written.
    unsafe { Component::deserialize_file(engine, entry) }
}
