//! Finds the visible part of an image, and the crop that keeps it.

use std::ops::Range;

use crate::model::{ALPHA, Pixel, Rect, Size};

/// The rectangle that is kept of a canvas with these visible bounds. If nothing is visible, one pixel counts as
/// visible.
///
/// The crop is made of whole texels of the last mip level, counted from the corner of the canvas, so that the parts
/// which stay still in an animation are averaged alike in every frame.
///
/// `is_symmetric` says, across and down, whether as much is cut on both sides.
pub(super) fn crop_around(bounds: Option<Rect>, canvas: Size, texel: u32, is_symmetric: [bool; 2]) -> Rect {
    let [x, w] = kept_span(bounds.map(|bounds| bounds.x..bounds.right()), canvas.w, texel, is_symmetric[0]);
    let [y, h] = kept_span(bounds.map(|bounds| bounds.y..bounds.bottom()), canvas.h, texel, is_symmetric[1]);
    Rect { x, y, w, h }
}

/// The start and the length of a crop along one `side` of its canvas.
fn kept_span(visible: Option<Range<u32>>, side: u32, texel: u32, is_symmetric: bool) -> [u32; 2] {
    if is_symmetric {
        let margin = visible.map_or((side - 1) / 2, |visible| visible.start.min(side - visible.end));
        let start = margin / texel * texel;
        return [start, side - 2 * start];
    }
    let visible = visible.unwrap_or(0..1);
    let start = visible.start / texel * texel;
    [start, visible.end.next_multiple_of(texel).min(side) - start]
}

/// The pixels that a rectangle covers once its canvas is resized from `before` to `after`.
pub(super) fn scale_rect(rect: Rect, before: Size, after: Size) -> Rect {
    let x = rect.x * after.w / before.w;
    let y = rect.y * after.h / before.h;
    let right = (rect.right() * after.w).div_ceil(before.w);
    let bottom = (rect.bottom() * after.h).div_ceil(before.h);
    Rect { x, y, w: right - x, h: bottom - y }
}

/// The smallest rectangle around the pixels with alpha above `threshold`, if there are any.
pub(crate) fn visible_bounds(pixels: &[Pixel], size: Size, threshold: u8) -> Option<Rect> {
    let row_at = |y: u32| &pixels[y as usize * size.w as usize..][..size.w as usize];
    let threshold = Pixel::from_ne_bytes([0, 0, 0, threshold]);
    let is_visible = |pixel: &Pixel| pixel & ALPHA > threshold;
    let top = (0..size.h).find(|&y| any_visible(row_at(y), threshold))?;
    let bottom = (top..size.h).rfind(|&y| any_visible(row_at(y), threshold))? + 1;
    let mut left = size.w as usize;
    let mut right = 0;
    // Only the margins outside the bounds so far need a look, and those shrink fast.
    for y in top..bottom {
        let row = row_at(y);
        if any_visible(&row[..left], threshold) {
            left = row.iter().position(is_visible)?;
        }
        if any_visible(&row[right..], threshold) {
            right = row.iter().rposition(is_visible)? + 1;
        }
    }
    Some(Rect { x: left as u32, y: top, w: (right - left) as u32, h: bottom - top })
}

/// Whether any pixel has an alpha above that of the pixel `threshold`.
///
/// The loop has no early exit, so that it vectorises. It can rule a row out, since no alpha is larger than all of them
/// ORed together.
#[inline]
fn any_visible(pixels: &[Pixel], threshold: Pixel) -> bool {
    let mut combined = 0;
    let mut index = 0;
    while index < pixels.len() {
        combined |= pixels[index];
        index += 1;
    }
    combined & ALPHA > threshold && (threshold == 0 || pixels.iter().any(|pixel| pixel & ALPHA > threshold))
}
