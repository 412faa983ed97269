//! Decides whether the file of a sprite with its own page is copied as that page.

use super::{Recipe, Sprite, StoredImage, Tile};
use crate::config::{Options, Shapes, SpriteSettings};
use crate::model::{Rect, Size};

/// The plan to copy a source's file, in place of encoding some or all files of its page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FileCopy {
    /// The hash of the file.
    pub hash: u128,
    /// Whether the pixels are needed all the same, for a further image format or for a shape.
    pub needs_pixels: bool,
}

impl FileCopy {
    /// The plan for a sprite, unless its page must be larger than its file or of another type.
    pub fn of(options: &Options, settings: &SpriteSettings) -> Option<Self> {
        let original = settings.original_file.as_deref()?;
        let kind = options.page_kind(settings);
        let is_copied = |format| options.copies(original, format, kind);
        let must_grow = options.own_page_size(original.size, kind) != original.size;
        if must_grow || !options.image_formats_of(kind).any(is_copied) {
            return None;
        }
        let shapes = Shapes::of(options, settings);
        let has_shape = shapes.vertex_cost.is_some() || shapes.has_hit_area();
        Some(Self { hash: original.hash, needs_pixels: has_shape || !options.image_formats_of(kind).all(is_copied) })
    }

    /// The sprite of a file of this size. Its pixels are never drawn, so they take no memory.
    pub fn sprite_without_pixels(self, size: Size, recipe: Recipe) -> Sprite {
        let tile = Tile {
            size,
            ring: 0,
            image: StoredImage::without_pixels(size),
            hash: self.hash as u64,
            maps: Vec::new(),
            dither_phase: [0; 2],
            extrusion: [0; 4],
            may_rotate: false,
            wrap: recipe.wrap,
            page_kind: recipe.page_kind,
            copied_file: Some(self.hash),
        };
        Sprite {
            tile,
            original_size: size,
            canvas_size: size,
            crop: Rect::new(0, 0, size),
            nine_slice: recipe.nine_slice,
            trim_threshold: 0,
            mesh: None,
            hit_area: None,
            loses_alpha: false,
            is_blurred: false,
        }
    }
}
