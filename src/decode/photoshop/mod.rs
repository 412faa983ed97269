//! Reads Photoshop's PSD and PSB files: the composite that they store, and their layers.
//!
//! Layers are painted only if a rule chooses among them or they are split. Whatever would not come out as it does in
//! Photoshop is then refused.

mod blend;
mod channels;
mod composite;
mod document;
mod flaws;
mod paint;
mod parse;
mod parse_layers;

pub(super) use self::document::Document;
use super::layers::{self, LayerChoice};
use super::{FileHeaders, FilePart, FrameFacts, check_size};
use crate::model::{Diagnostic, Split, diagnostic};

/// How messages name the type.
const TYPE_NAME: &str = "Photoshop file";

/// Parses a file, and decides which layers are shown. It decodes no pixels.
pub(super) fn open(bytes: &[u8], choice: LayerChoice) -> Result<(Document, FileHeaders), Diagnostic> {
    if choice.split == Split::Slices {
        return Err(super::cannot_be_split("Photoshop's slices are not read"));
    }
    let mut document = parse::document(bytes)?;
    let chosen = layers::choose(&document.layer_nodes(), choice)?;
    for (layer, is_shown) in document.layers.iter_mut().zip(chosen.is_shown) {
        layer.is_shown = is_shown;
    }
    document.paints_layers = !chosen.used_globs.is_empty() || !chosen.parts.is_empty();
    if !document.paints_layers && !document.has_composite {
        return Err(diagnostic!(
            UnsupportedFile,
            "it was saved without a composite; save it again with Maximize Compatibility"
        ));
    }

    let size = document.size;
    let mut headers = FileHeaders {
        size,
        profile: document.profile.take(),
        found_layers: chosen.used_globs,
        ..FileHeaders::default()
    };
    if document.paints_layers {
        headers.extra_pixels = document.count_pixels_to_paint()?;
    }
    let mixing = chosen.parts.iter().filter(|&&(root, _)| flaws::mixes_with_others(&document, root));
    headers.warnings.extend(layers::mixing_warning(&mixing.map(|(_, path)| path.as_str()).collect::<Vec<_>>()));
    for (root, path) in chosen.parts {
        document.parts.push(root);
        headers.parts.push(FilePart { path, frames: vec![FrameFacts { size, ..FrameFacts::default() }] });
    }
    Ok((document, headers))
}

/// The error for a damaged Photoshop file.
fn damaged(cause: &str) -> Diagnostic {
    super::damaged(TYPE_NAME, cause)
}
