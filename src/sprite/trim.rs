//! Finds the visible part of an image, and the crop that keeps it.

use crate::model::{ALPHA, Image, Pixel, Rect, Size};

/// The rectangle that is kept of a canvas with these visible bounds. If nothing is visible, one pixel counts as
/// visible.
///
/// The crop is made of whole texels of the last mip level, counted from the corner of the canvas, so that the parts
/// which stay still in an animation are averaged alike in every frame.
pub(super) fn crop_around(bounds: Option<Rect>, canvas: Size, texel: u32, is_symmetric: bool) -> Rect {
    let middle = if is_symmetric { (canvas.w - 1) / 2 } else { 0 };
    let bounds = bounds.unwrap_or(Rect::new(middle, 0, Size::new(1, 1)));
    let left = if is_symmetric { bounds.x.min(canvas.w - bounds.right()) } else { bounds.x };
    let x = left / texel * texel;
    let y = bounds.y / texel * texel;
    let right = if is_symmetric { canvas.w - x } else { bounds.right().next_multiple_of(texel).min(canvas.w) };
    let bottom = bounds.bottom().next_multiple_of(texel).min(canvas.h);
    Rect { x, y, w: right - x, h: bottom - y }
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
pub(super) fn visible_bounds(image: &Image, threshold: u8) -> Option<Rect> {
    let threshold = Pixel::from_ne_bytes([0, 0, 0, threshold]);
    let is_visible = |pixel: &Pixel| pixel & ALPHA > threshold;
    let top = (0..image.size.h).find(|&y| any_visible(image.row(y), threshold))?;
    let bottom = (top..image.size.h).rfind(|&y| any_visible(image.row(y), threshold))? + 1;
    let mut left = image.size.w as usize;
    let mut right = 0;
    // Only the margins outside the bounds so far need a look, and those shrink fast.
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
