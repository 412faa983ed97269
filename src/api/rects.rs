//! Packing bare rectangles, for a program that draws its pages itself.

use super::Packer;
use crate::export;
use crate::model::{Error, ErrorKind, Result, Size, Spelling};
use crate::pipeline;
use crate::run;

/// The places that [`Packer::pack_rects`] has found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RectLayout {
    /// The width and the height of each page.
    pub pages: Vec<(u32, u32)>,
    /// The place of each rectangle, in the order in which they were given.
    pub places: Vec<RectPlace>,
}

/// Where one rectangle lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RectPlace {
    /// The index of its page.
    pub page: usize,
    /// The left edge on the page.
    pub x: u32,
    /// The top edge on the page.
    pub y: u32,
    /// Whether it lies on its side, which only [`Packer::rotate`] allows.
    pub rotated: bool,
}

impl Packer {
    /// Places rectangles of these widths and heights, with `padding` between them. It reads no input.
    ///
    /// The options for the size of pages apply, and so do `border`, `align`, `rotate`, `algorithm` and `effort`.
    ///
    /// ```
    /// let layout = atlasmith::Packer::new("glyphs").padding(0).max_size(16, 8).pack_rects([(8, 8), (8, 8)])?;
    /// assert_eq!(layout.pages, [(16, 8)]);
    /// assert_eq!(layout.places[0].x + layout.places[1].x, 8);
    /// # Ok::<(), atlasmith::Error>(())
    /// ```
    pub fn pack_rects(&self, sizes: impl IntoIterator<Item = (u32, u32)>) -> Result<RectLayout> {
        let sizes: Vec<Size> = sizes.into_iter().map(|(w, h)| Size::new(w, h)).collect();
        let mut places = vec![RectPlace::default(); sizes.len()];
        let mut settings = self.config.settings.clone();
        export::drop_formats(&mut settings.options);
        let pack = move || {
            let settled = export::settle(&settings).map_err(|fault| Error::new(ErrorKind::Options, fault))?;
            pipeline::pack_rects(&sizes, &settled.options)
        };
        let pages = run::on_threads(self.run.threads, pack).map_err(|error| error.spelt(&Spelling::KEYS))?;
        for (page, layout) in pages.iter().enumerate() {
            for placed in &layout.placements {
                places[placed.tile.0] = RectPlace { page, x: placed.x, y: placed.y, rotated: placed.rotated };
            }
        }
        Ok(RectLayout { pages: pages.iter().map(|page| (page.size.w, page.size.h)).collect(), places })
    }
}
