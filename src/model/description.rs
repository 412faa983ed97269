//! A whole atlas as the exporters read it.

use std::collections::{HashMap, HashSet};

use super::{Animation, Atlas, AtlasImage, PageId, Rect, Size};
use crate::support::names::{natural_order, split_extension, without_png};
use crate::support::sorting::Sorting;

/// A page and the images on it, in natural order.
#[derive(Clone, Debug)]
pub(crate) struct PageDescription {
    /// The page's file name without its extension.
    pub stem: String,
    /// The page itself: its file, its size and the animations that start on it.
    pub atlas: Atlas,
    pub images: Vec<AtlasImage>,
}

/// A whole atlas at one scale.
#[derive(Clone, Debug)]
pub(crate) struct Description {
    /// The atlas's name, which is the same at every scale.
    pub name: String,
    /// The stem of the files that cover all pages: `NAME`, or `NAME@0.5x`.
    pub stem: String,
    /// The first page's stem with a mark such as `@1x`, if it lacks one and a chosen format tells scales apart by name.
    pub stem_with_scale_mark: Option<String>,
    pub pages: Vec<PageDescription>,
    /// The animations of all pages.
    pub animations: Vec<Animation>,
    /// The least distance between two sprites.
    pub gap: u32,
    /// The width of the ring of pixels that is stored around each piece.
    pub piece_ring: u32,
    /// For the name of each duplicate, that of the first sprite with the same pixels.
    pub duplicates: HashMap<String, String>,
    /// Whether the user asked for nearest filtering, which some formats pass on to the engine.
    pub pixel_art: bool,
    /// Whether the layout is made for mipmaps, which some formats then ask the engine for.
    pub has_mipmaps: bool,
    /// The texture filter that the libGDX or Spine files among the inputs state, in their words.
    pub inherited_filter: Option<String>,
    /// The pixel format that those files state, in their words.
    pub inherited_pixel_format: Option<String>,
    /// Whether MLEM's pivots count from the corner of their sprite, and not from that of the page.
    pub pivot_relative: bool,
    /// The names of the sprites that end in the extension of a file of another type than PNG.
    pub non_png_names: HashSet<String>,
}

/// An image, and the page that it is on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacedImage<'a> {
    pub page: PageId,
    pub image: &'a AtlasImage,
}

impl Description {
    /// A sprite's name without its extension.
    pub fn stem_of<'a>(&self, sprite: &'a str) -> &'a str {
        if self.non_png_names.contains(sprite) { split_extension(sprite).0 } else { without_png(sprite) }
    }

    /// The images of all pages, in natural order.
    pub fn images(&self) -> Vec<PlacedImage<'_>> {
        let mut all = Vec::new();
        for (id, page) in PageId::of_each(&self.pages) {
            all.extend(page.images.iter().map(|image| PlacedImage { page: id, image }));
        }
        all.order_by(|a, b| natural_order(&a.image.name, &b.image.name));
        all
    }

    /// The share of a page that sprites and the gaps between them take.
    pub fn fill(&self, page: &PageDescription) -> f64 {
        let mut cells = Vec::with_capacity(page.images.len());
        for Rect { x, y, w, h } in page.images.iter().flat_map(AtlasImage::rects) {
            cells.push(Rect::new(x, y, self.with_gap(w, h)));
        }
        // Sprites that share their pixels count once.
        cells.order_by_key(|cell| (cell.x, cell.y, cell.w, cell.h));
        cells.dedup();
        let taken: u64 = cells.iter().map(|cell| cell.size().area()).sum();
        taken as f64 / self.with_gap(page.atlas.w, page.atlas.h).area() as f64
    }

    /// A size with the gap between sprites added to each side's length.
    fn with_gap(&self, w: u32, h: u32) -> Size {
        Size::new(w + self.gap, h + self.gap)
    }
}
