//! A region of a page back to the sprite that it was.

use crate::model::image::{cut, rotated};
use crate::model::{AtlasImage, Diagnostic, Image, Pixel, Rect, Size, fault};

/// The functions below take only a region that has passed this.
pub(crate) fn check_on_page(region: &AtlasImage, page: Size) -> Result<(), Diagnostic> {
    let AtlasImage { x, y, w, h, .. } = *region;
    if Size::new(x + w, y + h).fits(page) {
        return Ok(());
    }
    Err(fault!("{w}x{h} pixels at {x}, {y} reach outside the page of {page}; check that the two files belong together"))
}

/// The pixels inside the crop, upright and with straight alpha.
pub(crate) fn kept_pixels(page: &Image, region: &AtlasImage, premultiplied: bool) -> Image {
    let mut upright = Image::default();
    cut(page, Rect::new(region.x, region.y, Size::new(region.w, region.h)), &mut upright);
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
