//! A region of a page back to the sprite that it was.

use crate::config::ContentArea;
use crate::model::image::rotated;
use crate::model::{AtlasImage, Image, Mesh, Size};
use crate::shape::{Mask, polygon};

#[derive(Debug, Default)]
pub(crate) struct Region {
    /// `corner` stands in for its `x` and `y`.
    pub image: AtlasImage,
    /// It may lie outside the page.
    pub(super) corner: [i64; 2],
    /// Whether the upright pixels are drawn mirrored, across and down.
    pub(super) flips: [bool; 2],
    pub content: ContentArea,
    /// Whether a number in its name may make it the frame of an animation.
    pub is_frame: bool,
}

impl Region {
    /// The corner and the size of each of its rectangles on the page.
    fn windows(&self) -> impl Iterator<Item = ([i64; 2], Size)> {
        let AtlasImage { w, h, pieces, .. } = &self.image;
        let pieces = pieces.iter().map(|piece| ([piece.x.into(), piece.y.into()], piece.crop().size()));
        pieces.chain([(self.corner, Size::new(*w, *h))])
    }

    /// How many pixels it takes from a page of this size, and how many from beyond it.
    pub(super) fn reach(&self, page: Size) -> [u64; 2] {
        let (mut inside, mut all) = (0, 0);
        for ([x, y], size) in self.windows() {
            inside += on_page(x, size.w, page.w).len() as u64 * on_page(y, size.h, page.h).len() as u64;
            all += size.area();
        }
        [inside, all - inside]
    }

    /// The pixels inside the crop, upright and with straight alpha.
    pub fn kept_pixels(&self, page: &Image, premultiplied: bool) -> Image {
        let image = &self.image;
        let mut upright = window(page, self.corner, Size::new(image.w, image.h));
        if let Some(mesh) = &image.mesh {
            clear_outside(mesh, self.corner, &mut upright);
        }
        if !image.pieces.is_empty() {
            upright = Image::transparent(Size::new(image.crop_w, image.crop_h));
            for (piece, (corner, size)) in image.pieces.iter().zip(self.windows()) {
                upright.paste(&window(page, corner, size), piece.crop_x - image.crop_x, piece.crop_y - image.crop_y);
            }
        }
        if image.rotation != 0 {
            upright = Image {
                size: upright.size.rotated_if(true),
                pixels: rotated(&upright.pixels, image.w, image.rotation == 270),
            };
        }
        mirror(&mut upright, self.flips);
        if premultiplied {
            upright.divide_by_alpha();
        }
        upright
    }

    /// The kept pixels on their untrimmed canvas.
    pub fn restore(&self, page: &Image, premultiplied: bool) -> Image {
        let (kept, image) = (self.kept_pixels(page, premultiplied), &self.image);
        if !image.is_trimmed {
            return kept;
        }
        let mut canvas = Image::transparent(Size::new(image.src_w, image.src_h));
        canvas.paste(&kept, image.crop_x, image.crop_y);
        canvas
    }
}

/// The part of a span that lies on a side of the page.
fn on_page(start: i64, length: u32, side: u32) -> std::ops::Range<usize> {
    let within = |edge: i64| edge.clamp(0, side.into()) as usize;
    within(start)..within(start + i64::from(length))
}

/// It is transparent beyond the page.
fn window(page: &Image, [x, y]: [i64; 2], size: Size) -> Image {
    let (mut part, columns) = (Image::transparent(size), on_page(x, size.w, page.size.w));
    for row in on_page(y, size.h, page.size.h).filter(|_| !columns.is_empty()) {
        let target = &mut part.row_mut((row as i64 - y) as u32)[(columns.start as i64 - x) as usize..];
        target[..columns.len()].copy_from_slice(&page.row(row as u32)[columns.clone()]);
    }
    part
}

fn mirror(image: &mut Image, [across, down]: [bool; 2]) {
    if down {
        image.pixels.reverse();
    }
    if across != down {
        (0..image.size.h).for_each(|y| image.row_mut(y).reverse());
    }
}

/// `stored` is the rectangle of the page at this corner.
fn clear_outside(mesh: &Mesh, [left, top]: [i64; 2], stored: &mut Image) {
    let mut drawn = Mask::empty(stored.size);
    for triangle in &mesh.triangles {
        let on_page = triangle.map(|index| mesh.vertices_uv[usize::from(index)]);
        polygon::cover(&mut drawn, on_page.map(|[x, y]| [x as i32 - left as i32, y as i32 - top as i32]));
    }
    let outside = drawn.inverted();
    for y in 0..stored.size.h {
        outside.runs(y).for_each(|run| stored.row_mut(y)[run.start as usize..run.end as usize].fill(0));
    }
}

/// Whether many of its pixels are faint and have a colour, and yet no colour is brighter than its alpha.
pub(crate) fn looks_premultiplied(page: &Image) -> bool {
    let mut faint = 0;
    for [red, green, blue, alpha] in page.pixels.iter().map(|pixel| pixel.to_ne_bytes()) {
        let brightest = red.max(green).max(blue);
        if brightest > alpha {
            return false;
        }
        faint += u64::from(alpha < 128 && brightest > 0);
    }
    faint >= 100
}
