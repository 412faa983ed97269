//! A decoded canvas to the pixels that go on a page: scaled, trimmed, reduced and bled.

mod alpha;
mod prepare;
mod reduce;
mod scale;
mod share;
mod store;
mod trim;

use std::io;

pub(crate) use prepare::{SpriteCache, prepare};
pub(crate) use share::{Tile, Tiles, share};
pub(crate) use store::{Store, Stored};
use xxhash_rust::xxh3::xxh3_64;

use crate::config::{Options, SpriteSettings};
use crate::model::image::cut;
use crate::model::{Alpha, Filter, Image, PixelFormat, Rect, Sides, Size};

/// Everything that decides a sprite, apart from its source's pixels and the scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Recipe {
    /// The alpha at or below which borders are cut, if they are.
    trim: Option<u8>,
    extrude: u32,
    may_rotate: bool,
    filter: Filter,
    alpha: Alpha,
    bleed: u32,
    format: PixelFormat,
    dither: bool,
}

impl Recipe {
    pub fn new(options: &Options, settings: &SpriteSettings) -> Self {
        // Engines draw a nine-slice wrongly if it is trimmed or rotated.
        let is_plain = settings.nine_slice.is_none();
        Self {
            trim: (is_plain && settings.trim.unwrap_or(options.trim)).then_some(options.trim_threshold),
            extrude: settings.extrude.unwrap_or(options.extrude),
            may_rotate: is_plain && options.rotate,
            filter: options.filter,
            alpha: options.alpha,
            bleed: options.bleed_depth(),
            format: options.pixel_format,
            dither: options.dither,
        }
    }
}

/// One source at one scale. Only the trimmed pixels stay in memory.
#[derive(Clone)]
pub(crate) struct Sprite {
    pub image: Stored,
    hash: u64,
    /// The untrimmed size of the source, and the same after scaling.
    pub original: Size,
    pub canvas: Size,
    pub crop: Rect,
    extrusion: Sides<u32>,
    may_rotate: bool,
    pub loses_alpha: bool,
}

impl Sprite {
    /// Works in `image`, whose content does not matter. Fails if memory runs out.
    pub fn new(source: &Image, scale: f64, recipe: Recipe, image: &mut Image, store: &mut Store) -> io::Result<Self> {
        let size = source.size.scaled(scale);
        let resized = (size != source.size).then(|| scale::resize(source, size, recipe.filter));
        let canvas = resized.as_ref().unwrap_or(source);
        let bounds = match recipe.trim {
            Some(threshold) => trim::visible_bounds(canvas, threshold),
            None => Some(Rect::new(0, 0, size)),
        };
        let crop = bounds.unwrap_or(Rect::new(0, 0, Size::new(1, 1)));
        match bounds {
            Some(crop) => cut(canvas, crop, image),
            None => *image = Image::transparent(crop.size()),
        }

        let loses_alpha = reduce::loses_alpha(image, recipe.format);
        reduce::alpha(image, recipe.format, recipe.dither);
        match recipe.alpha {
            Alpha::Bleed | Alpha::Clear => alpha::clear(&mut image.pixels),
            Alpha::Premultiply => alpha::premultiply(&mut image.pixels),
            Alpha::Keep => {}
        }
        reduce::colour(image, recipe.format, recipe.dither);
        if recipe.bleed > 0 {
            alpha::bleed(image, recipe.bleed);
        }

        let untrimmed = [crop.x == 0, crop.y == 0, crop.right() == size.w, crop.bottom() == size.h];
        Ok(Self {
            hash: xxh3_64(image.bytes()),
            image: store.keep(image)?,
            original: source.size,
            canvas: size,
            crop,
            extrusion: untrimmed.map(|untrimmed| if untrimmed { recipe.extrude } else { 0 }),
            may_rotate: recipe.may_rotate,
            loses_alpha,
        })
    }
}
