//! Turns a region of a page back into the sprite that it was.

use std::ops::Range;

use crate::config::ContentArea;
use crate::model::image::rotated;
use crate::model::{AtlasImage, Image, Mesh, Size};
use crate::shape::{Mask, polygon};

/// One sprite of an existing atlas, with checked numbers. The `Debug` text goes into the hash of its source.
#[derive(Clone, Debug, Default)]
pub(crate) struct Region {
    /// The region's name, sizes and other data. Its `x` and `y` are not used, since `corner` replaces them.
    pub image: AtlasImage,
    /// The region's top left corner on the page. It may lie outside the page.
    pub(super) corner: [i64; 2],
    /// Whether the upright pixels are drawn mirrored, horizontally and vertically.
    pub(super) flips: [bool; 2],
    /// The borders around a nine-patch's content.
    pub content: ContentArea,
    /// Whether the region may join a numbered animation, if its name ends in a number.
    pub is_frame: bool,
}

/// How many of a region's pixels lie on its page, and how many beyond the page's edges.
pub(super) struct Coverage {
    pub inside: u64,
    pub outside: u64,
}

impl Region {
    /// The region of a sprite that has just been packed.
    #[cfg(feature = "cli")]
    pub fn of_image(image: AtlasImage) -> Self {
        Self { corner: [image.x.into(), image.y.into()], image, ..Self::default() }
    }

    /// The size of the sprite before it was trimmed.
    pub fn canvas_size(&self) -> Size {
        Size::new(self.image.src_w, self.image.src_h)
    }

    /// The corner and the size of each of the region's rectangles on the page: those of its pieces, and then its own.
    fn rects_on_page(&self) -> impl Iterator<Item = ([i64; 2], Size)> {
        let AtlasImage { w, h, pieces, .. } = &self.image;
        let pieces = pieces.iter().map(|piece| ([piece.x.into(), piece.y.into()], piece.crop().size()));
        pieces.chain([(self.corner, Size::new(*w, *h))])
    }

    /// The region's rectangles on the page. One that starts outside the page is moved onto it.
    #[cfg(feature = "cli")]
    pub fn rects(&self) -> impl Iterator<Item = crate::model::Rect> {
        let filled = self.rects_on_page().filter(|(_, size)| size.area() > 0);
        filled.map(|([x, y], size)| crate::model::Rect::new(x.max(0) as u32, y.max(0) as u32, size))
    }

    /// Counts the region's pixels that are on a page of this size, and those that are not.
    pub(super) fn coverage(&self, page: Size) -> Coverage {
        let mut inside = 0;
        let mut total = 0;
        for ([x, y], size) in self.rects_on_page() {
            inside += clip_span(x, size.w, page.w).len() as u64 * clip_span(y, size.h, page.h).len() as u64;
            total += size.area();
        }
        Coverage { inside, outside: total - inside }
    }

    /// The pixels that trimming has left of the sprite, upright and with straight alpha. `premultiplied` is whether the
    /// page is.
    pub fn kept_pixels(&self, page: &Image, premultiplied: bool) -> Image {
        let image = &self.image;
        let mut kept = copy_rect(page, self.corner, Size::new(image.w, image.h));
        if let Some(mesh) = &image.mesh {
            clear_outside_mesh(mesh, self.corner, &mut kept);
        }
        if !image.pieces.is_empty() {
            kept = Image::transparent(Size::new(image.crop_w, image.crop_h));
            for (piece, (corner, size)) in image.pieces.iter().zip(self.rects_on_page()) {
                kept.paste(&copy_rect(page, corner, size), piece.crop_x - image.crop_x, piece.crop_y - image.crop_y);
            }
        }
        if image.rotation != 0 {
            let pixels = rotated(&kept.pixels, image.w, image.rotation == 270);
            kept = Image { size: kept.size.rotated_if(true), pixels };
        }
        mirror(&mut kept, self.flips);
        if premultiplied {
            kept.divide_by_alpha();
        }
        kept
    }

    /// The whole sprite: its kept pixels on their untrimmed canvas.
    pub fn restore(&self, page: &Image, premultiplied: bool) -> Image {
        let kept = self.kept_pixels(page, premultiplied);
        if !self.image.is_trimmed {
            return kept;
        }
        let mut canvas = Image::transparent(self.canvas_size());
        canvas.paste(&kept, self.image.crop_x, self.image.crop_y);
        canvas
    }
}

/// The part of a span of columns or rows that lies between 0 and `side`.
fn clip_span(start: i64, length: u32, side: u32) -> Range<usize> {
    let clip = |edge: i64| edge.clamp(0, side.into()) as usize;
    clip(start)..clip(start + i64::from(length))
}

/// Copies the rectangle with this corner and size out of a page. What lies beyond the page is transparent.
fn copy_rect(page: &Image, [x, y]: [i64; 2], size: Size) -> Image {
    let mut copy = Image::transparent(size);
    let columns = clip_span(x, size.w, page.size.w);
    if columns.is_empty() {
        return copy;
    }
    let left = (columns.start as i64 - x) as usize;
    for page_y in clip_span(y, size.h, page.size.h) {
        let row = copy.row_mut((page_y as i64 - y) as u32);
        row[left..][..columns.len()].copy_from_slice(&page.row(page_y as u32)[columns.clone()]);
    }
    copy
}

fn mirror(image: &mut Image, [horizontally, vertically]: [bool; 2]) {
    // Reversing all pixels mirrors both ways. Reversing each row then adds or undoes the horizontal one.
    if vertically {
        image.pixels.reverse();
    }
    if horizontally != vertically {
        for y in 0..image.size.h {
            image.row_mut(y).reverse();
        }
    }
}

/// Clears the pixels that no triangle of a mesh covers, since they may belong to other sprites. `rect` is a copy of the
/// page's rectangle with this corner.
fn clear_outside_mesh(mesh: &Mesh, [left, top]: [i64; 2], rect: &mut Image) {
    let mut covered = Mask::empty(rect.size);
    for triangle in &mesh.triangles {
        let on_page = triangle.map(|index| mesh.vertices_uv[usize::from(index)]);
        polygon::fill_triangle(&mut covered, on_page.map(|[x, y]| [x as i32 - left as i32, y as i32 - top as i32]));
    }
    let outside = covered.inverted();
    for y in 0..rect.size.h {
        outside.runs(y).for_each(|run| rect.row_mut(y)[run.start as usize..run.end as usize].fill(0));
    }
}

/// Whether a page's pixels suggest that it is premultiplied: many are faint and have a colour, and yet no colour is
/// brighter than its alpha.
pub(super) fn looks_premultiplied(page: &Image) -> bool {
    let mut faint_count = 0;
    for [red, green, blue, alpha] in page.pixels.iter().map(|pixel| pixel.to_ne_bytes()) {
        let brightest = red.max(green).max(blue);
        if brightest > alpha {
            return false;
        }
        faint_count += u64::from(alpha < 128 && brightest > 0);
    }
    faint_count >= 100
}
