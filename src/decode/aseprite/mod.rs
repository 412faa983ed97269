//! Reads Aseprite's own files: their frames as the editor shows them, their tags and their slices.

mod blend;
mod cursor;
mod document;
mod layers;
mod paint;
mod palette;
mod parse;

pub(super) use self::document::Document;
use self::document::{AsepriteSlice, SliceKey};
pub(crate) use self::layers::LayerChoice;
use super::{FileHeaders, FrameFacts, Tag, check_size};
use crate::model::{Diagnostic, NineSlice, Pivot, Size, diagnostic};
use crate::support::limits;
use crate::support::wording::quoted;

/// Parses a file, decides which layers are shown, and checks every size that painting relies on. It decodes no pixels.
pub(super) fn open(bytes: &[u8], choice: LayerChoice) -> Result<(Document, FileHeaders), Diagnostic> {
    let mut document = parse::document(bytes)?;
    check_size(document.size)?;
    let limit = limits::ASEPRITE_CELS;
    if document.layers.len() * document.frames.len() > limit {
        return Err(diagnostic!(PastLimit, "its layers times its frames are past the limit of {limit}; split it"));
    }
    let mut headers =
        FileHeaders { size: document.size, tags: std::mem::take(&mut document.tags), ..FileHeaders::default() };
    if headers.tags.is_empty() {
        headers.tags.extend(Tag::of_all_frames(document.frames.len(), 0));
    }
    headers.found_layers = layers::mark_shown(&mut document.layers, choice)?;
    headers.extra_pixels = document.count_pixels_to_paint()?;
    headers.frames = frame_facts(&document, &mut headers.warnings);
    headers.profile = document.profile.take();
    // Old files have zeros here.
    if let [w @ 1..=255, h @ 1..=255] = document.pixel_ratio
        && w != h
    {
        headers.warnings.push(diagnostic!(
            PixelsNotSquare,
            "its pixels are {w}:{h} in Aseprite, but are packed as squares; stretch the sprite in the game, or resize it"
        ));
    }
    Ok((document, headers))
}

/// The duration of each frame, with the pivot and the nine-slice that the file's slices give it.
fn frame_facts(document: &Document, warnings: &mut Vec<Diagnostic>) -> Vec<FrameFacts> {
    let pivot_slice = first_slice_with(&document.slices, |key| key.pivot.is_some(), "a pivot", warnings);
    let centre_slice = first_slice_with(&document.slices, |key| key.centre.is_some(), "a nine-slice", warnings);
    let mut facts = Vec::with_capacity(document.frames.len());
    for (index, frame) in (0..).zip(&document.frames) {
        let pivot = pivot_slice.and_then(|slice| slice.key_for_frame(index)?.pivot);
        let centre = centre_slice.and_then(|slice| slice.key_for_frame(index)?.centre);
        facts.push(FrameFacts {
            duration: frame.duration.into(),
            pivot: pivot.map(|[x, y]| Pivot::Pixels(x as f64, y as f64)),
            nine_slice: centre.map(|centre| borders_around(centre, document.size)),
        });
    }
    facts
}

/// Finds the first slice that has a feature in any of its keys, and warns if a later slice has it too.
///
/// A sprite has only one pivot and one nine-slice, so the first slice decides.
fn first_slice_with<'a>(
    slices: &'a [AsepriteSlice],
    has_feature: fn(&SliceKey) -> bool,
    feature_name: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Option<&'a AsepriteSlice> {
    let mut candidates = slices.iter().filter(|slice| slice.keys.iter().any(has_feature));
    let first = candidates.next()?;
    if candidates.next().is_some() {
        let name = quoted(&first.name);
        warnings.push(diagnostic!(MarksIgnored, "several slices have {feature_name}, and only that of {name} is used"));
    }
    Some(first)
}

/// Converts the edges of a nine-slice's centre to the widths of the borders between that centre and the canvas's edges.
fn borders_around(centre: [i64; 4], canvas: Size) -> NineSlice {
    let [left, top, right, bottom] = centre;
    let clamp = |edge: i64, side: u32| edge.clamp(0, side.into()) as u32;
    NineSlice {
        left: clamp(left, canvas.w),
        top: clamp(top, canvas.h),
        right: canvas.w - clamp(right, canvas.w),
        bottom: canvas.h - clamp(bottom, canvas.h),
    }
}

/// The error for a damaged Aseprite file.
fn damaged(cause: &str) -> Diagnostic {
    super::damaged("Aseprite file", cause)
}
