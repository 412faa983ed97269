//! A whole atlas as the exporters read it.

use super::{Animation, Atlas, AtlasImage, Size};

/// A page and the images on it, in natural order.
#[derive(Clone, Debug)]
pub(crate) struct PageDescription {
    /// The page's file name without `.png`.
    pub stem: String,
    pub atlas: Atlas,
    pub images: Vec<AtlasImage>,
}

/// A whole atlas at one scale.
#[derive(Clone, Debug)]
pub(crate) struct Description {
    /// The stem of the files that cover all pages: `NAME`, or `NAME@0.5x`.
    pub stem: String,
    pub pages: Vec<PageDescription>,
    pub animations: Vec<Animation>,
    /// The least distance between two sprites.
    pub gap: u32,
    /// Whether the user asked for nearest filtering, which some formats pass on to the engine.
    pub pixel_art: bool,
    pub pivot_relative: bool,
}

impl Description {
    /// Every image with the index of its page, in natural order.
    pub fn images(&self) -> Vec<(usize, &AtlasImage)> {
        let pages = self.pages.iter().enumerate();
        let mut all: Vec<_> = pages.flat_map(|(at, page)| page.images.iter().map(move |image| (at, image))).collect();
        all.sort_by(|(_, a), (_, b)| crate::support::names::natural_order(&a.name, &b.name));
        all
    }

    /// The share of a page that sprites and the gaps between them take.
    pub fn fill(&self, page: &PageDescription) -> f64 {
        let padded = |w: u32, h: u32| Size::new(w + self.gap, h + self.gap).area();
        let mut cells: Vec<_> = page.images.iter().map(|image| (image.x, image.y, padded(image.w, image.h))).collect();
        cells.sort_unstable();
        cells.dedup();
        cells.iter().map(|&(_, _, area)| area).sum::<u64>() as f64 / padded(page.atlas.w, page.atlas.h) as f64
    }
}
