//! A sprite as a game draws it, whatever its place on a page.

use std::collections::HashMap;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::decode::decode_own_page;
use crate::export::viewer::PreviewPage;
use crate::import::Region;
use crate::model::image::cut;
use crate::model::{ALPHA, Error, ErrorKind, Image, Pixel, Rect, Result, Size};
use crate::sprite::visible_bounds;

/// The visible pixels of a sprite, upright and with straight alpha. Equal sprites have equal pictures, however they
/// were trimmed.
#[derive(Clone, Default)]
pub(super) struct Picture {
    /// The untrimmed size.
    pub canvas: Size,
    /// Where the pixels are on the canvas.
    pub crop: Rect,
    /// Those that are fully transparent are 0.
    pub pixels: Image,
}

impl Picture {
    /// Cuts a region out of its page.
    pub fn of_region(region: &Region, page: &Image, premultiplied: bool) -> Self {
        let kept = region.kept_pixels(page, premultiplied);
        Self::trimmed(kept, region.canvas_size(), [region.image.crop_x, region.image.crop_y])
    }

    /// The picture of pixels that have this corner on a canvas.
    pub fn trimmed(mut pixels: Image, canvas: Size, [x, y]: [u32; 2]) -> Self {
        let Some(visible) = visible_bounds(&pixels.pixels, pixels.size, 0) else {
            return Self { canvas, ..Self::default() };
        };
        if visible.size() != pixels.size {
            let whole = std::mem::take(&mut pixels);
            cut(&whole, visible, &mut pixels);
        }
        for pixel in &mut pixels.pixels {
            *pixel = if *pixel & ALPHA == 0 { 0 } else { *pixel };
        }
        Self { canvas, crop: Rect { x: x + visible.x, y: y + visible.y, ..visible }, pixels }
    }

    /// The pixel at a point of the canvas.
    pub fn at(&self, x: u32, y: u32) -> Pixel {
        let is_inside = self.crop.contains(Rect { x, y, w: 1, h: 1 });
        if is_inside { self.pixels.row(y - self.crop.y)[(x - self.crop.x) as usize] } else { 0 }
    }

    /// The pixels of a map where this picture is visible. Elsewhere they depend on how the sprite was trimmed.
    pub fn mask(&self, map: &Self) -> Self {
        let mut masked = self.clone();
        for y in 0..self.crop.h {
            for (x, pixel) in (self.crop.x..).zip(masked.pixels.row_mut(y)).filter(|(_, pixel)| **pixel != 0) {
                *pixel = map.at(x, self.crop.y + y);
            }
        }
        masked
    }

    pub fn untrimmed(&self) -> Image {
        let mut canvas = Image::transparent(self.canvas);
        canvas.paste(&self.pixels, self.crop.x, self.crop.y);
        canvas
    }

    /// A hash of the pixels and their place, without the size of the canvas.
    pub fn hash(&self) -> u128 {
        let Rect { x, y, w, .. } = self.crop;
        xxh3_128_with_seed(self.pixels.bytes(), u64::from(x) << 40 | u64::from(y) << 20 | u64::from(w))
    }
}

/// Decodes the pictures of a page that has just been built, by their version words. `is_wanted` chooses among those.
pub(super) fn decode_versions(
    page: &PreviewPage,
    is_wanted: impl Fn(&str) -> bool + Sync,
) -> Result<HashMap<&str, Image>> {
    fn decode((version, file): &(String, Vec<u8>)) -> Result<(&str, Image)> {
        let mut image = Image::default();
        decode_own_page(file, &mut image).map_err(|fault| Error::new(ErrorKind::Export, fault))?;
        Ok((version, image))
    }
    page.pictures.par_iter().filter(|(version, _)| is_wanted(version)).map(decode).collect()
}
