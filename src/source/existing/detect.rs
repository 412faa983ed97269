//! Which reader a file is for. Several formats share an extension, so the content decides.

use std::path::Path;

use super::claims::Claims;
use super::tree::Node;
use super::{cocos, json, libgdx, mlem, plist, sparrow, texture_packer, xml};
use crate::mlem::Pivots;

/// Unity wants Spine's files to end in `.atlas.txt`.
const ENDINGS: [&str; 5] = [".atlas", ".atlas.txt", ".json", ".xml", ".plist"];

fn ending(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    ENDINGS.into_iter().find(|ending| name.ends_with(ending))
}

pub(crate) fn is_data_file(path: &Path) -> bool {
    ending(path).is_some()
}

pub(super) fn read(path: &Path, text: &str, pivots: Pivots, claims: &mut Claims) -> Result<(), String> {
    match (ending(path), text.trim_start().chars().next()) {
        (Some(".json"), _) => read_json(text, claims),
        (Some(".xml" | ".plist"), _) => read_xml(text, claims),
        _ if mlem::has_location(text) => mlem::read(text, pivots, claims),
        (_, Some('{')) => read_json(text, claims),
        (_, Some('<')) => read_xml(text, claims),
        _ if libgdx::has_rectangle(text) => libgdx::read(text, claims),
        (Some(_), _) => mlem::read(text, pivots, claims),
        (None, _) => Err("this is no atlas's data file; give its .atlas, .json, .xml or .plist".into()),
    }
}

pub(super) fn read_json(text: &str, claims: &mut Claims) -> Result<(), String> {
    let root = Node::from_json(text)?;
    if root.has("atlasImages") { json::read(&root, claims) } else { texture_packer::read(&root, claims) }
}

pub(super) fn read_xml(text: &str, claims: &mut Claims) -> Result<(), String> {
    let mut document = xml::Document::new(text);
    match document.next_child()? {
        Some(root) if root.name() == "TextureAtlas" => sparrow::read(&root, &mut document, claims)?,
        Some(root) if root.name() == "plist" => cocos::read(&plist::read(&mut document)?, claims)?,
        _ => return Err("expected <TextureAtlas> or <plist>; export the atlas as Sparrow XML or for Cocos2d".into()),
    }
    document.finish()
}
