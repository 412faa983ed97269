//! Scales and crops a map as its sprite was. A map keeps eight bits to a channel, whatever the pixel format.

use std::borrow::Cow;
use std::io;

use xxhash_rust::xxh3::xxh3_64;

use super::{Recipe, Sprite, Store, StoredImage, alpha};
use crate::model::image::{cut, unit_normal};
use crate::model::{ALPHA, Alpha, COLOUR, FLAT_NORMAL, Filter, Image};
use crate::source::Canvas;

/// The pixels of one map of a tile, such as its normals, with their hash.
#[derive(Clone)]
pub(crate) struct MapImage {
    pub image: StoredImage,
    pub hash: u64,
}

/// A finished sprite with the scale factor and the recipe that made it, so that its maps can be made the same way.
#[derive(Clone, Copy)]
pub(super) struct SpriteTemplate<'a> {
    pub sprite: &'a Sprite,
    pub factor: f64,
    pub recipe: Recipe,
}

impl MapImage {
    /// Scales, crops and bleeds a map to match its sprite, and puts the resulting pixels into `store`.
    ///
    /// `scratch` is working memory, whose content does not matter. Fails if memory runs out.
    pub(super) fn new(
        source: Canvas,
        template: SpriteTemplate,
        is_normal: bool,
        scratch: &mut Image,
        store: &mut Store,
    ) -> io::Result<Self> {
        let SpriteTemplate { sprite, factor, recipe } = template;
        let canvas = recipe.scaling(source.image.size, factor).apply(source, recipe.filter, recipe.wrap)?;
        cut(&canvas, sprite.crop, scratch);
        let was_resized = matches!(canvas, Cow::Owned(_));
        // Averaging makes normals shorter.
        if is_normal && was_resized && recipe.filter == Filter::Smooth {
            for pixel in &mut scratch.pixels {
                *pixel = unit_normal(*pixel);
            }
        }
        if is_normal && recipe.alpha != Alpha::Keep {
            for pixel in scratch.pixels.iter_mut().filter(|pixel| **pixel & ALPHA == 0) {
                *pixel = FLAT_NORMAL & COLOUR;
            }
            // Normals bleed even where the alpha mode clears or premultiplies colours.
            alpha::bleed_wrapped(scratch, 2 * recipe.mip_texel, recipe.wrap);
        } else {
            alpha::clear_or_premultiply(recipe.alpha, &mut scratch.pixels);
            alpha::bleed_wrapped(scratch, recipe.bleed_depth, recipe.wrap);
        }
        Ok(Self { hash: xxh3_64(scratch.bytes()), image: store.keep(scratch)? })
    }
}
