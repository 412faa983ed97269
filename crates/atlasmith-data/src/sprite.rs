//! Where to draw a sprite. Places and sizes are in pixels of scale 1, so that every scale of an atlas draws alike.

use std::sync::Arc;

use crate::{AtlasImage, Page};

/// A sprite, with the page that it is on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sprite {
    /// The index of its page in [`SpriteSet::pages`](crate::SpriteSet::pages).
    pub page_index: usize,
    /// That page.
    pub page: Arc<Page>,
    /// All that the file says of the sprite, in pixels of the page.
    pub image: AtlasImage,
}

/// One rectangle to draw: a whole sprite, or one of its pieces.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quad {
    /// The x, y, width and height of its pixels on the page.
    pub on_page: [u32; 4],
    /// The texture coordinates of its corners as it is drawn, clockwise from the top left. They undo any rotation.
    pub uv: [[f32; 2]; 4],
    /// The step from the sprite's pivot to its top left corner, with y down. Without a pivot, the step starts at the top
    /// left corner of the untrimmed image.
    pub offset: [f32; 2],
    /// The width and the height at which it is drawn.
    pub size: [f32; 2],
}

impl Sprite {
    /// The width and the height of the untrimmed image.
    pub fn size(&self) -> [f32; 2] {
        self.at_scale_one([self.image.src_w, self.image.src_h].map(f64::from))
    }

    /// The pivot on the untrimmed image, if it has one.
    pub fn pivot(&self) -> Option<[f32; 2]> {
        Some(self.at_scale_one([self.image.pivot_x?, self.image.pivot_y?]))
    }

    /// The rectangles that draw it: one for each piece, or one for the whole sprite.
    pub fn quads(&self) -> impl Iterator<Item = Quad> {
        let AtlasImage { x, y, w, h, crop_x, crop_y, rotation, ref pieces, .. } = self.image;
        let whole = pieces.is_empty().then(|| self.quad([x, y, w, h], [crop_x, crop_y], rotation));
        let pieces = pieces.iter().map(|one| self.quad([one.x, one.y, one.w, one.h], [one.crop_x, one.crop_y], 0));
        pieces.chain(whole)
    }

    /// Converts a point or a size on the untrimmed image, such as one of a hit area, from pixels of the page.
    pub fn at_scale_one(&self, [x, y]: [f64; 2]) -> [f32; 2] {
        let convert = |length: f64, side: u32, true_side: Option<f64>| match true_side {
            Some(true_side) => length * true_side / f64::from(side),
            None => length / self.page.scale,
        };
        let AtlasImage { src_w, src_h, true_w, true_h, .. } = self.image;
        [convert(x, src_w, true_w) as f32, convert(y, src_h, true_h) as f32]
    }

    /// The quad that shows a rectangle of the page at `corner` of the untrimmed image.
    fn quad(&self, on_page: [u32; 4], corner: [u32; 2], rotation: u32) -> Quad {
        let [x, y, w, h] = on_page.map(f64::from);
        let fractions = |[x, y]: [f64; 2]| [(x / f64::from(self.page.w)) as f32, (y / f64::from(self.page.h)) as f32];
        let mut uv = [[x, y], [x + w, y], [x + w, y + h], [x, y + h]].map(fractions);
        uv.rotate_left(rotation as usize / 90 % 4);
        let [left, top] = corner.map(f64::from);
        let offset = [left - self.image.pivot_x.unwrap_or(0.0), top - self.image.pivot_y.unwrap_or(0.0)];
        let size = if rotation == 0 { [w, h] } else { [h, w] };
        Quad { on_page, uv, offset: self.at_scale_one(offset), size: self.at_scale_one(size) }
    }
}
