//! A region of a page back to the sprite that it was.

use crate::model::image::{cut, rotated};
use crate::model::{AtlasImage, Diagnostic, Image, Mesh, Pixel, Rect, Size, fault};
use crate::shape::{Mask, polygon};

/// The functions below take only a region that has passed this.
pub(crate) fn check_on_page(region: &AtlasImage, page: Size) -> Result<(), Diagnostic> {
    let is_outside = |rect: &Rect| !Size::new(rect.right(), rect.bottom()).fits(page);
    let Some(Rect { x, y, w, h }) = region.rects().find(is_outside) else { return Ok(()) };
    Err(fault!("{w}x{h} pixels at {x}, {y} reach outside the page of {page}; check that the two files belong together"))
}

/// The pixels inside the crop, upright and with straight alpha.
pub(crate) fn kept_pixels(page: &Image, region: &AtlasImage, premultiplied: bool) -> Image {
    let mut upright = Image::default();
    cut(page, Rect::new(region.x, region.y, Size::new(region.w, region.h)), &mut upright);
    if let Some(mesh) = &region.mesh {
        clear_outside(mesh, region, &mut upright);
    }
    if !region.pieces.is_empty() {
        upright = assembled(page, region);
    }
    if region.rotation != 0 {
        upright = Image {
            size: upright.size.rotated_if(true),
            pixels: rotated(&upright.pixels, region.w, region.rotation == 270),
        };
    }
    if premultiplied {
        for pixel in &mut upright.pixels {
            *pixel = straight(*pixel);
        }
    }
    upright
}

/// `stored` is the region's rectangle of the page.
fn clear_outside(mesh: &Mesh, region: &AtlasImage, stored: &mut Image) {
    let mut drawn = Mask::empty(stored.size);
    for triangle in &mesh.triangles {
        let on_page = triangle.map(|index| mesh.vertices_uv[usize::from(index)]);
        polygon::cover(&mut drawn, on_page.map(|[x, y]| [x as i32 - region.x as i32, y as i32 - region.y as i32]));
    }
    let outside = drawn.inverted();
    for y in 0..stored.size.h {
        outside.runs(y).for_each(|run| stored.row_mut(y)[run.start as usize..run.end as usize].fill(0));
    }
}

fn assembled(page: &Image, region: &AtlasImage) -> Image {
    let (mut crop, mut part) = (Image::transparent(Size::new(region.crop_w, region.crop_h)), Image::default());
    for piece in &region.pieces {
        cut(page, piece.on_page(), &mut part);
        crop.paste(&part, piece.crop_x - region.crop_x, piece.crop_y - region.crop_y);
    }
    crop
}

/// The kept pixels on their untrimmed canvas.
pub(crate) fn restore(page: &Image, region: &AtlasImage, premultiplied: bool) -> Image {
    let kept = kept_pixels(page, region, premultiplied);
    if !region.is_trimmed {
        return kept;
    }
    let mut canvas = Image::transparent(Size::new(region.src_w, region.src_h));
    canvas.paste(&kept, region.crop_x, region.crop_y);
    canvas
}

fn straight(pixel: Pixel) -> Pixel {
    let [red, green, blue, alpha] = pixel.to_ne_bytes();
    Pixel::from_ne_bytes([divided(red, alpha), divided(green, alpha), divided(blue, alpha), alpha])
}

/// A channel before it was multiplied by alpha, rounded to the nearest.
fn divided(channel: u8, alpha: u8) -> u8 {
    let alpha = u32::from(alpha);
    (u32::from(channel) * 255 + alpha / 2).checked_div(alpha).unwrap_or(0).min(255) as u8
}
