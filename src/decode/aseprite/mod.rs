//! Aseprite's own files: their frames as the editor shows them, their tags and their slices.

mod blend;
mod cursor;
mod document;
mod layers;
mod paint;
mod parse;

pub(super) use self::document::Document;
use self::document::{Slice, SliceKey};
pub(crate) use self::layers::LayerChoice;
use super::{FrameFacts, Outline, Tag, check_size};
use crate::model::{Diagnostic, NineSlice, Pivot, Size, diagnostic, fault};
use crate::support::limits;
use crate::support::wording::quoted;

pub(super) fn open(bytes: &[u8], choice: LayerChoice) -> Result<(Document, Outline), Diagnostic> {
    let mut document = parse::document(bytes)?;
    check_size(document.size)?;
    if document.layers.len() * document.frames.len() > limits::ASEPRITE_CELS {
        return Err(fault!("its layers times its frames are past the limit of {}; split it", limits::ASEPRITE_CELS));
    }
    let mut outline = Outline { size: document.size, tags: std::mem::take(&mut document.tags), ..Outline::default() };
    if outline.tags.is_empty() {
        outline.tags.extend(Tag::of_all(document.frames.len(), 0));
    }
    outline.found_layers = layers::choose(&mut document.layers, choice)?;
    outline.extra_pixels = document.pixels_to_paint()?;

    let pivots = only_slice(&document.slices, |key| key.pivot.is_some(), "a pivot", &mut outline.warnings);
    let centres = only_slice(&document.slices, |key| key.centre.is_some(), "a nine-slice", &mut outline.warnings);
    for (number, frame) in (0..).zip(&document.frames) {
        outline.frames.push(FrameFacts {
            duration: frame.duration.into(),
            pivot: pivots.and_then(|slice| slice.at(number)?.pivot).map(|[x, y]| Pivot::Pixels(x as f64, y as f64)),
            nine_slice: centres.and_then(|slice| slice.at(number)?.centre).map(|centre| borders(centre, document.size)),
        });
    }
    Ok((document, outline))
}

/// A sprite has one pivot and one nine-slice, so the first slice that has one decides.
fn only_slice<'a>(
    slices: &'a [Slice],
    has: fn(&SliceKey) -> bool,
    what: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Option<&'a Slice> {
    let mut having = slices.iter().filter(|slice| slice.keys.iter().any(has));
    let first = having.next()?;
    if having.next().is_some() {
        warnings.push(diagnostic!(
            MarksIgnored,
            "several slices have {what}, and only that of {} is used",
            quoted(&first.name)
        ));
    }
    Some(first)
}

fn borders([left, top, right, bottom]: [i64; 4], canvas: Size) -> NineSlice {
    let within = |edge: i64, side: u32| edge.clamp(0, side.into()) as u32;
    NineSlice {
        left: within(left, canvas.w),
        top: within(top, canvas.h),
        right: canvas.w - within(right, canvas.w),
        bottom: canvas.h - within(bottom, canvas.h),
    }
}

fn damaged(cause: &str) -> Diagnostic {
    super::damaged("Aseprite file", cause)
}
