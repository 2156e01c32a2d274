//! Components with the manifest that a test needs.

use std::fs;

use crate::fixture;

const MANIFEST_SECTION: &str = "sideroom:manifest";
const EMPTY_COMPONENT: &[u8] = b"\0asm\x0d\0\x01\0";

/// A plugin with no code, which compiles at once. `more` is the rest of its manifest.
pub fn empty(name: &str, version: &str, more: &str) -> Vec<u8> {
    with_manifest(EMPTY_COMPONENT, &format!("name = {name:?}\nversion = {version:?}\n{more}"))
}

/// The `bare` fixture, whose command `/bare name` gives the version, as the default of a setting.
pub fn bare(version: &str, more: &str) -> Vec<u8> {
    let manifest = format!(
        "name = 'bare'\nversion = '{version}'\ncommands = [{{ name = 'bare' }}]\n\
         settings.name.default = '{version}'\n{more}"
    );
    with_manifest(&fs::read(fixture("bare")).unwrap(), &manifest)
}

/// The `capabilities` fixture. `permissions` are added to `sessions`.
pub fn capabilities(permissions: &[&str], more: &str) -> Vec<u8> {
    let own = include_str!("../../fixtures/capabilities/plugin.toml");
    let permissions = format!("{:?}", [&["sessions"], permissions].concat());
    let manifest = own.replace("[\"sessions\"]", &permissions) + more;
    with_manifest(&fs::read(fixture("capabilities")).unwrap(), &manifest)
}

/// An earlier manifest stays, under another name.
pub fn with_manifest(component: &[u8], manifest: &str) -> Vec<u8> {
    let (mut bytes, name) = (component.to_vec(), MANIFEST_SECTION.as_bytes());
    if let Some(at) = bytes.windows(name.len()).position(|window| window == name) {
        bytes[at] = b'_';
    }
    let section = [&[name.len() as u8], name, manifest.as_bytes()].concat();
    let length = section.len();
    // Section 0, and its length as LEB128 in four bytes.
    bytes.push(0);
    bytes.extend([0, 7, 14].map(|shift| (length >> shift) as u8 | 0x80));
    bytes.push((length >> 21) as u8);
    bytes.extend(section);
    bytes
}
