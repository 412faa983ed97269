//! Which reader a file is for. Several formats share an extension, so the content decides.

use std::path::Path;

use super::findings::Findings;
use super::tree::Node;
use super::{cocos, json, libgdx, mlem, plist, sparrow, texture_packer, xml};
use crate::mlem::Pivots;
use crate::model::{Diagnostic, diagnostic};
use crate::support::files::ReadError;

/// Unity wants Spine's files to end in `.atlas.txt`.
const ENDINGS: [&str; 6] = [".atlas", ".atlas.txt", ".pack", ".json", ".xml", ".plist"];
const UNKNOWN: &str = "this is not a PNG, another known image, a folder or an atlas's data file; export it as a PNG, or give an .atlas, .json, .xml or .plist";

fn ending(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    ENDINGS.into_iter().find(|ending| name.ends_with(ending))
}

/// By its name. A file that is named as an input is read whatever that is.
pub(crate) fn is_data_file(path: &Path) -> bool {
    ending(path).is_some()
}

pub(super) fn read(path: &Path, bytes: &[u8], pivots: Pivots, findings: &mut Findings) -> Result<(), Diagnostic> {
    if bytes.starts_with(b"bplist") {
        return cocos::read(&Node::from_binary_plist(bytes)?, findings);
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // Some exporters end a file as C ends a string.
    let text = text.trim_end_matches('\0');
    let is_mlem = !matches!(ending(path), Some(".json" | ".xml" | ".plist")) && mlem::has_location(text);
    if text.contains('\0') || (is_malformed && is_mlem) {
        return Err(if is_data_file(path) || is_mlem { ReadError::NotText.into() } else { UNKNOWN.into() });
    }
    if is_malformed {
        findings.warnings.push(diagnostic!(
            OddDataFile,
            "the file is not UTF-8 text, so names beyond ASCII are spoilt; save it as UTF-8"
        ));
    }
    let stem = path.file_prefix().unwrap_or_default().to_string_lossy();
    match (text.trim_start().chars().next(), ending(path)) {
        _ if is_mlem => mlem::read(text, pivots, findings),
        (Some('{'), _) => read_json(text, &stem, findings),
        (Some('<'), _) => read_xml(text, findings),
        _ if libgdx::has_rectangle(text) => libgdx::read(text, findings),
        (_, Some(".json")) => read_json(text, &stem, findings),
        (_, Some(".xml" | ".plist")) => read_xml(text, findings),
        (_, Some(_)) => mlem::read(text, pivots, findings),
        (_, None) => Err(UNKNOWN.into()),
    }
}

/// `stem` is the name of an animation that has no other.
pub(super) fn read_json(text: &str, stem: &str, findings: &mut Findings) -> Result<(), Diagnostic> {
    let root = Node::from_json(text, &mut findings.warnings)?;
    if root.has("atlasImages") {
        json::read(&root, findings)
    } else if root.has("SubTexture") {
        sparrow::read_json(&root, findings)
    } else {
        texture_packer::read(&root, stem, findings)
    }
}

pub(super) fn read_xml(text: &str, findings: &mut Findings) -> Result<(), Diagnostic> {
    let mut document = xml::Document::new(text);
    match document.next_child()? {
        Some(root) if matches!(root.name(), "plist" | "dict") => {
            cocos::read(&plist::read(&root, &mut document)?, findings)?;
        }
        Some(root) => sparrow::read(&root, &mut document, findings)?,
        None => return Err("expected <TextureAtlas> or <plist>; export the atlas as Sparrow XML or for Cocos2d".into()),
    }
    if document.finish().is_err() {
        findings.warnings.push(diagnostic!(OddDataFile, "something follows the root element, and is ignored"));
    }
    Ok(())
}
