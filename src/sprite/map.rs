//! A map, scaled and cut as its sprite was. It keeps eight bits to a channel, whatever the pixel format.

use std::borrow::Cow;
use std::io;

use xxhash_rust::xxh3::xxh3_64;

use super::{Recipe, Scaling, Sprite, Store, Stored, alpha};
use crate::model::image::cut;
use crate::model::{ALPHA, Alpha, COLOUR, FLAT_NORMAL, Filter, Image, Pixel};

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
            image.pixels.iter_mut().for_each(|pixel| *pixel = unit_length(*pixel));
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

/// An average of directions is shorter than they are, which would dim the light.
fn unit_length(pixel: Pixel) -> Pixel {
    let [red, green, blue, alpha] = pixel.to_ne_bytes();
    let vector = [red, green, blue].map(|value| f32::from(value) / 127.5 - 1.0);
    let length = vector.iter().map(|part| part * part).sum::<f32>().sqrt();
    // Opposite directions cancel out.
    if length < 0.02 || alpha == 0 {
        return FLAT_NORMAL & COLOUR | pixel & ALPHA;
    }
    let [red, green, blue] = vector.map(|part| ((part / length + 1.0) * 127.5).round() as u8);
    Pixel::from_ne_bytes([red, green, blue, alpha])
}
