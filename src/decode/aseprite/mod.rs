//! Reads Aseprite's own files: their frames as the editor shows them, their layers, tags, slices and user data.

mod blend;
mod document;
mod facts;
mod paint;
mod palette;
mod parse;
mod user_data;

use self::blend::BlendMode;
pub(super) use self::document::Document;
use self::document::{DocumentPart, LayerKind};
use self::facts::FactFinder;
use super::layers::{self, LayerChoice};
use super::{FileHeaders, Tag, check_part_count, check_size};
use crate::model::{Diagnostic, Split, diagnostic};
use crate::support::limits;

/// How messages name the type.
const TYPE_NAME: &str = "Aseprite file";

/// Parses a file, decides which layers are shown, and checks every size that painting relies on. It decodes no pixels.
pub(super) fn open(bytes: &[u8], choice: LayerChoice) -> Result<(Document, FileHeaders), Diagnostic> {
    let mut document = parse::document(bytes)?;
    check_size(document.size)?;
    let limit = limits::ASEPRITE_CELS;
    if document.layers.len() * document.frames.len() > limit {
        return Err(diagnostic!(PastLimit, "its layers times its frames are past the limit of {limit}; split it"));
    }
    let chosen = layers::choose(&document.layer_nodes(), choice)?;
    for (layer, is_shown) in document.layers.iter_mut().zip(chosen.is_shown) {
        layer.is_shown = is_shown;
    }
    let mut headers = FileHeaders {
        size: document.size,
        tags: document.tags.clone(),
        found_layers: chosen.used_globs,
        extra_pixels: document.count_pixels_to_paint()?,
        profile: document.profile.take(),
        ..FileHeaders::default()
    };
    if headers.tags.is_empty() {
        headers.tags.extend(Tag::of_all_frames(document.frames.len(), 0));
    }
    document.parts = add_sprites(&document, choice.split, chosen.parts, &mut headers)?;
    headers.warnings.extend(lesser_faults(&document));
    Ok((document, headers))
}

/// Describes the file's sprites in `headers`. Returns what each of its parts shows, if it is split.
fn add_sprites(
    document: &Document,
    split: Split,
    split_layers: Vec<(usize, String)>,
    headers: &mut FileHeaders,
) -> Result<Vec<DocumentPart>, Diagnostic> {
    let mut finder = FactFinder::new(document)?;
    let mut parts = Vec::new();
    if split == Split::Slices {
        check_part_count(document.slices.len(), document.frames.len())?;
        for (index, part) in finder.of_slices()? {
            parts.push(DocumentPart::Slice(index));
            headers.parts.push(part);
        }
        headers.extra_pixels += document.size.area() * document.frames.len() as u64;
    }

    check_part_count(split_layers.len(), document.frames.len())?;
    let mixing = split_layers.iter().filter(|&&(root, _)| mixes_with_others(document, root));
    headers.warnings.extend(layers::mixing_warning(&mixing.map(|(_, path)| path.as_str()).collect::<Vec<_>>()));
    for (root, path) in split_layers {
        parts.push(DocumentPart::Layer(root));
        headers.parts.push(finder.of_layer(root, path)?);
    }
    if parts.is_empty() {
        headers.frames = finder.of_whole(&mut headers.warnings)?;
    }
    Ok(parts)
}

/// Whether the layer or group `root` is not simply laid over what is under it.
fn mixes_with_others(document: &Document, root: usize) -> bool {
    let layers = &document.layers;
    let is_blended = |index: usize| !matches!(layers[index].blend_mode, BlendMode::Normal);
    let is_moved =
        |index| document.frames.iter().any(|frame| frame.cels.get(&index).is_some_and(|cel| cel.z_index != 0));
    if document.composes_groups {
        return std::iter::successors(Some(root), |&index| layers[index].parent).any(is_blended) || is_moved(root);
    }
    let mut painted = document.members(root).filter(|&at| layers[at].is_shown && layers[at].kind != LayerKind::Group);
    painted.any(|index| is_blended(index) || is_moved(index))
}

/// The warnings about what the file holds but its sprites do not.
fn lesser_faults(document: &Document) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    // Old files have zeros here.
    if let [w @ 1..=255, h @ 1..=255] = document.pixel_ratio
        && w != h
    {
        warnings.push(diagnostic!(
            PixelsNotSquare,
            "its pixels are {w}:{h} in Aseprite, but are packed as squares; stretch the sprite in the game, or resize it"
        ));
    }
    if document.has_unreadable_data {
        warnings.push(diagnostic!(MarksIgnored, "some of its user data cannot be read; save it again from Aseprite"));
    }
    warnings
}

/// The error for a damaged Aseprite file.
fn damaged(cause: &str) -> Diagnostic {
    super::damaged(TYPE_NAME, cause)
}
