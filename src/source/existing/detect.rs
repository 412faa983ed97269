//! Which reader a file is for. Several formats share an extension, so the content decides.

use std::path::Path;

use super::raw::Findings;
use super::tree::Node;
use super::{cocos, json, libgdx, mlem, plist, sparrow, texture_packer, xml};
use crate::mlem::Pivots;
use crate::model::Diagnostic;

/// Unity wants Spine's files to end in `.atlas.txt`.
const ENDINGS: [&str; 5] = [".atlas", ".atlas.txt", ".json", ".xml", ".plist"];

fn ending(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    ENDINGS.into_iter().find(|ending| name.ends_with(ending))
}

pub(crate) fn is_data_file(path: &Path) -> bool {
    ending(path).is_some()
}

pub(super) fn read(path: &Path, text: &str, pivots: Pivots, findings: &mut Findings) -> Result<(), Diagnostic> {
    match (ending(path), text.trim_start().chars().next()) {
        (Some(".json"), _) => read_json(text, findings),
        (Some(".xml" | ".plist"), _) => read_xml(text, findings),
        _ if mlem::has_location(text) => mlem::read(text, pivots, findings),
        (_, Some('{')) => read_json(text, findings),
        (_, Some('<')) => read_xml(text, findings),
        _ if libgdx::has_rectangle(text) => libgdx::read(text, findings),
        (Some(_), _) => mlem::read(text, pivots, findings),
        (None, _) => Err("this is no atlas's data file; give its .atlas, .json, .xml or .plist".into()),
    }
}

pub(super) fn read_json(text: &str, findings: &mut Findings) -> Result<(), Diagnostic> {
    let root = Node::from_json(text)?;
    if root.has("atlasImages") { json::read(&root, findings) } else { texture_packer::read(&root, findings) }
}

pub(super) fn read_xml(text: &str, findings: &mut Findings) -> Result<(), Diagnostic> {
    let mut document = xml::Document::new(text);
    match document.next_child()? {
        Some(root) if root.name() == "TextureAtlas" => sparrow::read(&root, &mut document, findings)?,
        Some(root) if root.name() == "plist" => cocos::read(&plist::read(&mut document)?, findings)?,
        _ => return Err("expected <TextureAtlas> or <plist>; export the atlas as Sparrow XML or for Cocos2d".into()),
    }
    document.finish()
}
