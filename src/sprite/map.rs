//! A map, scaled and cut as its sprite was. It keeps eight bits to a channel, whatever the pixel format.

use std::borrow::Cow;
use std::io;

use xxhash_rust::xxh3::xxh3_64;

use super::{Recipe, Scaling, Sprite, Store, Stored, alpha};
use crate::model::image::{cut, unit_normal};
use crate::model::{ALPHA, Alpha, COLOUR, FLAT_NORMAL, Filter, Image};

#[derive(Clone)]
pub(crate) struct MapImage {
    pub image: Stored,
    pub hash: u64,
}

/// What a map follows.
#[derive(Clone, Copy)]
pub(super) struct Model<'a> {
    pub sprite: &'a Sprite,
    pub factor: f64,
    pub recipe: Recipe,
}

impl MapImage {
    /// As [`Sprite::new`].
    pub(super) fn new(
        source: &Image,
        model: Model,
        is_normal: bool,
        image: &mut Image,
        store: &mut Store,
    ) -> io::Result<Self> {
        let Model { sprite, factor, recipe } = model;
        let canvas = Scaling::new(source.size, recipe.nine_slice, factor).apply(source, recipe.filter);
        cut(&canvas, sprite.crop, image);
        if is_normal && matches!(canvas, Cow::Owned(_)) && recipe.filter == Filter::Smooth {
            image.pixels.iter_mut().for_each(|pixel| *pixel = unit_normal(*pixel));
        }
        if is_normal && recipe.alpha != Alpha::Keep {
            for pixel in image.pixels.iter_mut().filter(|pixel| **pixel & ALPHA == 0) {
                *pixel = FLAT_NORMAL & COLOUR;
            }
            // Normals bleed whatever becomes of colour.
            alpha::bleed(image, 2 * recipe.mip_texel);
        } else {
            alpha::apply(recipe.alpha, &mut image.pixels);
            alpha::bleed(image, recipe.bleed);
        }
        Ok(Self { hash: xxh3_64(image.bytes()), image: store.keep(image)? })
    }
}
