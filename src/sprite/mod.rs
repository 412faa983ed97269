//! A decoded canvas to the pixels that go on a page: scaled, trimmed, reduced and bled.

mod alpha;
mod map;
mod prepare;
mod reduce;
mod scale;
mod share;
mod store;
mod trim;
mod workshop;

use std::io;

pub(crate) use map::MapImage;
pub(crate) use prepare::{SpriteCache, prepare};
pub(crate) use share::{Tile, Tiles, share};
pub(crate) use store::{Store, Stored};
use xxhash_rust::xxh3::xxh3_64;

use self::scale::Scaling;
use crate::config::{Options, SpriteSettings};
use crate::model::image::cut;
use crate::model::{Alpha, Filter, Image, NineSlice, PixelFormat, Rect, Sides, Size};

/// Everything that decides a sprite, apart from its source's pixels and the scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Recipe {
    /// The alpha at or below which borders are cut, if they are.
    trim: Option<u8>,
    is_symmetric: bool,
    nine_slice: Option<NineSlice>,
    extrude: u32,
    mip_texel: u32,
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
            is_symmetric: settings.trim_symmetric.unwrap_or(options.trim_symmetric),
            nine_slice: settings.nine_slice,
            extrude: options.extrusion(settings.extrude),
            mip_texel: options.mip_texel(),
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
    /// After scaling.
    pub nine_slice: Option<NineSlice>,
    /// One for each kind, unless it is missing.
    maps: Vec<Option<MapImage>>,
    /// What of the crop's place the pattern of a palette's dither depends on.
    dither_phase: [u8; 2],
    extrusion: Sides<u32>,
    may_rotate: bool,
    pub loses_alpha: bool,
}

impl Sprite {
    /// Works in `image`, whose content does not matter. Fails if memory runs out.
    pub fn new(source: &Image, factor: f64, recipe: Recipe, image: &mut Image, store: &mut Store) -> io::Result<Self> {
        let scaling = Scaling::new(source.size, recipe.nine_slice, factor);
        let (canvas, size) = (scaling.apply(source, recipe.filter), scaling.size());
        let bounds = match recipe.trim {
            Some(threshold) => trim::visible_bounds(&canvas, threshold),
            None => Some(Rect::new(0, 0, size)),
        };
        let crop = trim::crop(bounds, size, recipe.mip_texel, recipe.is_symmetric);
        match bounds {
            Some(_) => cut(&canvas, crop, image),
            None => *image = Image::transparent(crop.size()),
        }

        let loses_alpha = reduce::loses_alpha(image, recipe.format);
        let dither = recipe.dither.then_some([crop.x, crop.y]);
        reduce::alpha(image, recipe.format, dither);
        alpha::apply(recipe.alpha, &mut image.pixels);
        reduce::colour(image, recipe.format, dither);
        alpha::bleed(image, recipe.bleed);

        let phase = dither.filter(|_| recipe.format == PixelFormat::Indexed8).unwrap_or_default();
        let untrimmed = [crop.x == 0, crop.y == 0, crop.right() == size.w, crop.bottom() == size.h];
        Ok(Self {
            hash: xxh3_64(image.bytes()),
            image: store.keep(image)?,
            original: source.size,
            canvas: size,
            crop,
            nine_slice: recipe.nine_slice.map(|_| scaling.borders()),
            maps: Vec::new(),
            dither_phase: phase.map(|edge| (edge % 4) as u8),
            extrusion: untrimmed.map(|untrimmed| if untrimmed { recipe.extrude } else { 0 }),
            // Turned, it would start with a part of a texel, and so sit otherwise on the grid than its fellow frames.
            may_rotate: recipe.may_rotate && [crop.w, crop.h].iter().all(|side| side.is_multiple_of(recipe.mip_texel)),
            loses_alpha,
        })
    }
}
