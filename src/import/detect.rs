//! Chooses the reader for a data file. Several formats share an extension, so the content decides where it can.

use std::path::Path;

use super::findings::Findings;
use super::tree::Node;
use super::{cocos, json, libgdx, mlem, plist, sparrow, texture_packer, xml};
use crate::mlem::Pivots;
use crate::model::{Diagnostic, diagnostic};
use crate::support::files::ReadError;

/// The syntaxes in which data files are written as text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    Mlem,
    Libgdx,
    Json,
    Xml,
}

/// The endings of data files, each with the syntax that is assumed if the content does not tell. Unity wants Spine's
/// files to end in `.atlas.txt`.
const ENDINGS: [(&str, Syntax); 6] = [
    (".atlas", Syntax::Mlem),
    (".atlas.txt", Syntax::Mlem),
    (".pack", Syntax::Mlem),
    (".json", Syntax::Json),
    (".xml", Syntax::Xml),
    (".plist", Syntax::Xml),
];

/// Whether a file is named like the data file of an atlas. A file that is itself an input is read whatever its name.
pub(crate) fn is_data_file(path: &Path) -> bool {
    syntax_by_ending(path).is_some()
}

/// Reads the bytes of a data file in any of the known formats into `findings`.
pub(super) fn read(path: &Path, bytes: &[u8], pivots: Pivots, findings: &mut Findings) -> Result<(), Diagnostic> {
    if bytes.starts_with(b"bplist") {
        return cocos::read(&Node::from_binary_plist(bytes)?, findings);
    }

    // This is more lenient than `files::decode_text`, because engines are: they load a file with bad bytes in a name,
    // and one that an exporter has ended with NUL as C ends a string.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.trim_end_matches('\0');
    let by_ending = syntax_by_ending(path);
    let is_mlem = matches!(by_ending, None | Some(Syntax::Mlem)) && mlem::has_location(text);
    if text.contains('\0') || (is_malformed && is_mlem) {
        return Err(if by_ending.is_some() || is_mlem { ReadError::NotText.into() } else { unknown_file() });
    }
    if is_malformed {
        findings.warnings.push(diagnostic!(
            OddDataFile,
            "the file is not UTF-8 text, so names beyond ASCII are spoilt; save it as UTF-8"
        ));
    }

    let syntax = if is_mlem { Some(Syntax::Mlem) } else { syntax_by_content(text).or(by_ending) };
    match syntax.ok_or_else(unknown_file)? {
        Syntax::Mlem => mlem::read(text, pivots, findings),
        Syntax::Libgdx => libgdx::read(text, findings),
        Syntax::Json => read_json(text, &path.file_prefix().unwrap_or_default().to_string_lossy(), findings),
        Syntax::Xml => read_xml(text, findings),
    }
}

fn syntax_by_ending(path: &Path) -> Option<Syntax> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    ENDINGS.into_iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, syntax)| syntax)
}

/// The syntax that a text looks like, other than MLEM's.
fn syntax_by_content(text: &str) -> Option<Syntax> {
    match text.trim_start().chars().next() {
        Some('{') => Some(Syntax::Json),
        Some('<') => Some(Syntax::Xml),
        _ if libgdx::has_rectangle(text) => Some(Syntax::Libgdx),
        _ => None,
    }
}

/// The error for an input that is neither an image nor a data file.
fn unknown_file() -> Diagnostic {
    let fix = "export it as a PNG, or give an .atlas, .json, .xml or .plist";
    diagnostic!(UnsupportedFile, "this is not a PNG, another known image, a folder or an atlas's data file; {fix}")
}

/// Reads JSON in the dialect that its top-level keys point to. `file_stem` names an animation that has no other name.
pub(super) fn read_json(text: &str, file_stem: &str, findings: &mut Findings) -> Result<(), Diagnostic> {
    let root = Node::from_json(text, &mut findings.warnings)?;
    if root.has("atlasImages") {
        json::read(&root, findings)
    } else if root.list("pages").iter().any(|page| page.has("atlasImages")) {
        root.list("pages").iter().try_for_each(|page| json::read(page, findings))
    } else if root.has("SubTexture") {
        sparrow::read_json(&root, findings)
    } else {
        texture_packer::read(&root, file_stem, findings)
    }
}

/// Reads XML as a property list of Cocos2d or as Sparrow's format, by its root element.
pub(super) fn read_xml(text: &str, findings: &mut Findings) -> Result<(), Diagnostic> {
    let mut document = xml::XmlCursor::new(text);
    let root = document.next_child()?.ok_or_else(sparrow::not_an_atlas)?;
    if matches!(root.name(), "plist" | "dict") {
        cocos::read(&plist::read(&root, &mut document)?, findings)?;
    } else {
        sparrow::read(&root, &mut document, findings)?;
    }
    if document.finish().is_err() {
        findings.warnings.push(diagnostic!(OddDataFile, "something follows the root element, and is ignored"));
    }
    Ok(())
}
