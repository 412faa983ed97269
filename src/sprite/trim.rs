//! Finding and cutting out the visible part of an image.

use crate::model::{ALPHA, Image, Pixel, Rect};

/// The smallest rectangle around the pixels with alpha above `threshold`, if there are any.
pub(super) fn visible_bounds(image: &Image, threshold: u8) -> Option<Rect> {
    let threshold = Pixel::from_ne_bytes([0, 0, 0, threshold]);
    let is_visible = |pixel: &Pixel| pixel & ALPHA > threshold;
    let top = (0..image.size.h).find(|&y| any_visible(image.row(y), threshold))?;
    let bottom = (top..image.size.h).rfind(|&y| any_visible(image.row(y), threshold))? + 1;
    let (mut left, mut right) = (image.size.w as usize, 0);
    // Only the margins that still stand need a look, and they shrink fast.
    for y in top..bottom {
        let row = image.row(y);
        if any_visible(&row[..left], threshold) {
            left = row.iter().position(is_visible)?;
        }
        if any_visible(&row[right..], threshold) {
            right = row.iter().rposition(is_visible)? + 1;
        }
    }
    Some(Rect { x: left as u32, y: top, w: (right - left) as u32, h: bottom - top })
}

/// The loop has no early exit, so that it vectorises. No alpha is larger than all of them ORed together.
#[inline]
fn any_visible(pixels: &[Pixel], threshold: Pixel) -> bool {
    let mut all = 0;
    let mut at = 0;
    while at < pixels.len() {
        all |= pixels[at];
        at += 1;
    }
    all & ALPHA > threshold && (threshold == 0 || pixels.iter().any(|pixel| pixel & ALPHA > threshold))
}
