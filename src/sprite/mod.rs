//! Turns decoded canvases into the pixels that go on a page: scaled, trimmed, reduced and bled.

mod alpha;
mod builder;
mod copy;
mod cut;
mod kept_canvas;
mod likeness;
mod map;
mod prepare;
mod reduce;
mod scale;
mod shared;
mod store;
mod tiles;
mod trim;

use std::io;
use std::sync::Arc;

pub(crate) use cut::Cuts;
pub(crate) use map::MapImage;
pub(crate) use prepare::{SpriteCache, prepare};
pub(crate) use scale::resize_smooth;
pub(crate) use shared::SharedSprites;
pub(crate) use store::{Store, StoredImage};
pub(crate) use tiles::{Tile, Tiles, whole_tiles};
pub(crate) use trim::visible_bounds;
use xxhash_rust::xxh3::xxh3_64;

use self::copy::FileCopy;
use self::scale::Scaling;
use crate::config::{HitSource, Options, Shapes, SpriteSettings};
use crate::model::{self, Alpha, Filter, HitArea, HitShape, Image, NineSlice, PageKind, PixelFormat, Rect, Size, Wrap};
use crate::shape::Mask;
use crate::shape::polygon::{self, TriangleMesh};
use crate::source::Canvas;

/// Everything that decides a sprite, apart from its source's pixels and the scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Recipe {
    /// The bits of the `f64` that the sprite is scaled by on top of the scale of its atlas. Unlike it, they can be hashed.
    own_scale_bits: u64,
    /// The alpha at or below which borders are trimmed off, or `None` if the sprite is not trimmed.
    trim_threshold: Option<u8>,
    /// A part of the unscaled canvas that trimming keeps, even where it is transparent.
    least_crop: Option<Rect>,
    /// Whether trimming takes as much from the left as from the right, and from the top as from the bottom.
    is_symmetric: [bool; 2],
    nine_slice: Option<NineSlice>,
    /// How many times the edge is repeated on each side that was not trimmed.
    extrude: u32,
    /// The side of a texel of the last mip level, in pixels.
    mip_texel: u32,
    may_rotate: bool,
    wrap: Wrap,
    page_kind: PageKind,
    /// How the source's file is copied as its page, if it is whenever the sprite is opaque and keeps its size.
    copy: Option<FileCopy>,
    filter: Filter,
    alpha: Alpha,
    /// How many pixels deep colour bleeds into transparency.
    bleed_depth: u32,
    format: PixelFormat,
    dither: bool,
    /// The cost of a vertex of the mesh, or `None` if the sprite gets no mesh.
    vertex_cost: Option<u32>,
    /// The kind of hit area to trace, if any, and the alpha above which a pixel belongs to it.
    hit_area: Option<(HitArea, u8)>,
}

impl Recipe {
    /// Combines an atlas's options with the settings that one sprite has of its own.
    pub fn new(options: &Options, settings: &SpriteSettings) -> Self {
        let page_kind = options.page_kind(settings);
        let trim_threshold = settings.trim_threshold.unwrap_or(options.trim_threshold);
        // The spare pixels of a page that had to grow are of use only to a tile.
        let is_extruded = !page_kind.is_own || settings.is_tiled();
        let is_symmetric = settings.trim_symmetric.unwrap_or(options.trim_symmetric);
        let Shapes { vertex_cost, hit, hit_threshold, .. } = Shapes::of(options, settings);
        Self {
            own_scale_bits: settings.own_scale().to_bits(),
            trim_threshold: options.trims(settings).then_some(trim_threshold),
            least_crop: if settings.trim.is_none() { settings.least_crop } else { None },
            is_symmetric: [is_symmetric, is_symmetric && options.derived.symmetric_rows],
            nine_slice: settings.nine_slice,
            extrude: if is_extruded { options.extrusion(settings.extrude) } else { 0 },
            mip_texel: options.mip_texel(),
            may_rotate: options.may_rotate(settings),
            wrap: settings.wrap.unwrap_or(Wrap::None),
            page_kind,
            copy: FileCopy::of(options, settings),
            filter: settings.filter.unwrap_or(options.filter),
            alpha: options.alpha,
            bleed_depth: options.bleed_depth(page_kind),
            format: options.pixel_format_of(page_kind),
            dither: options.dither,
            vertex_cost,
            hit_area: match hit {
                HitSource::Traced(HitArea::None) | HitSource::Parts(_) => None,
                HitSource::Traced(kind) => Some((kind, hit_threshold)),
            },
        }
    }

    /// How a canvas of this size is scaled, when its atlas has this factor.
    fn scaling(&self, size: Size, factor: f64) -> Scaling {
        Scaling::new(size, self.nine_slice, factor * f64::from_bits(self.own_scale_bits))
    }

    /// The part of the scaled canvas that must be kept, if any. `original` is the size before scaling.
    fn bounds_to_keep(&self, canvas: &Image, original: Size) -> Option<Rect> {
        let visible = match self.trim_threshold {
            Some(threshold) => trim::visible_bounds(&canvas.pixels, canvas.size, threshold),
            None => Some(Rect::new(0, 0, canvas.size)),
        };
        let Some(least_crop) = self.least_crop else { return visible };
        let least_crop = trim::scale_rect(least_crop, original, canvas.size);
        match visible {
            Some(visible) => Some(visible.union(least_crop)),
            None => Some(least_crop),
        }
    }
}

/// One source at one scale. Only the trimmed pixels stay in memory.
#[derive(Clone)]
pub(crate) struct Sprite {
    /// The sprite's own tile, before equal sprites are made to share one.
    pub tile: Tile,
    /// The untrimmed size of the source, before scaling.
    pub original_size: Size,
    /// The untrimmed size after scaling.
    pub canvas_size: Size,
    /// The part of the scaled canvas that trimming has kept.
    pub crop: Rect,
    /// The borders of the nine-slice, after scaling.
    pub nine_slice: Option<NineSlice>,
    /// The alpha at or below which a pixel need not be covered by a piece or by the mesh.
    trim_threshold: u8,
    /// The mesh, if the sprite gets one, measured from the corner of the crop.
    pub mesh: Option<Arc<TriangleMesh>>,
    /// The hit area, if one was traced from the pixels.
    pub hit_area: Option<Arc<HitShape>>,
    /// Whether the sprite uses transparency of a kind that the pixel format cannot hold.
    pub loses_alpha: bool,
    /// Whether the source is pixel art that was enlarged smoothly.
    is_blurred: bool,
}

impl Sprite {
    /// Scales, trims, reduces and bleeds a source, and puts the resulting pixels into `store`.
    ///
    /// `scratch` is working memory, whose content does not matter. Fails if memory runs out.
    pub fn new(art: Canvas, factor: f64, recipe: Recipe, scratch: &mut Image, store: &mut Store) -> io::Result<Self> {
        // Scale and trim.
        let source = art.image;
        let scaling = recipe.scaling(source.size, factor);
        let size = scaling.size();
        let copy = recipe.copy.filter(|_| size == source.size && alpha::is_opaque(&source.pixels));
        if let Some(copy) = copy
            && !copy.needs_pixels
        {
            return Ok(copy.sprite_without_pixels(size, recipe));
        }
        let canvas = scaling.apply(art, recipe.filter, recipe.wrap)?;
        let bounds = recipe.bounds_to_keep(&canvas, source.size);
        let crop = trim::crop_around(bounds, size, recipe.mip_texel, recipe.is_symmetric);
        match bounds {
            Some(_) => model::image::cut(&canvas, crop, scratch),
            None => *scratch = Image::transparent(crop.size()),
        }

        // Look at the alpha while it still has all its bits.
        let visible_mask = |image: &Image, threshold: u8| Mask::of_visible(&image.pixels, image.size, threshold);
        let hit_area = recipe.hit_area.map(|(kind, threshold)| {
            polygon::traced_hit_area(visible_mask(scratch, threshold), kind, [crop.x as i32, crop.y as i32])
        });
        let loses_alpha = reduce::loses_alpha(scratch, recipe.format);

        // Reduce and bleed.
        let dither_origin = recipe.dither.then_some([crop.x, crop.y]);
        reduce::round_alpha(scratch, recipe.format, dither_origin);
        alpha::clear_or_premultiply(recipe.alpha, &mut scratch.pixels);
        reduce::round_colour(scratch, recipe.format, dither_origin);
        alpha::bleed_wrapped(scratch, recipe.bleed_depth, recipe.wrap);

        let dithers_a_palette = recipe.dither && recipe.format == PixelFormat::Indexed8;
        let untrimmed_sides = [crop.x == 0, crop.y == 0, crop.right() == size.w, crop.bottom() == size.h];
        let is_whole_texels = crop.w.is_multiple_of(recipe.mip_texel) && crop.h.is_multiple_of(recipe.mip_texel);
        let tile = Tile {
            size: crop.size(),
            ring: 0,
            hash: xxh3_64(scratch.bytes()),
            image: store.keep(scratch)?,
            maps: Vec::new(),
            dither_phase: if dithers_a_palette { [(crop.x % 4) as u8, (crop.y % 4) as u8] } else { [0; 2] },
            extrusion: untrimmed_sides.map(|is_untrimmed| if is_untrimmed { recipe.extrude } else { 0 }),
            // Any other tile would, once rotated, start with a part of a texel, and so sit differently on the grid of
            // texels than the other frames of its animation.
            may_rotate: recipe.may_rotate && is_whole_texels,
            wrap: recipe.wrap,
            page_kind: recipe.page_kind,
            copied_file: copy.map(|copy| copy.hash),
        };
        let trim_threshold = recipe.trim_threshold.unwrap_or(0);
        let mesh = recipe.vertex_cost.map(|cost| polygon::mesh(&visible_mask(scratch, trim_threshold), cost));
        Ok(Self {
            tile,
            original_size: source.size,
            canvas_size: size,
            crop,
            nine_slice: recipe.nine_slice.map(|_| scaling.borders()),
            trim_threshold,
            mesh: mesh.map(Arc::new),
            hit_area: hit_area.map(Arc::new),
            loses_alpha,
            is_blurred: recipe.filter == Filter::Smooth
                && art.drawing.is_none()
                && size.w > source.size.w
                && scale::is_pixel_art(source),
        })
    }

    /// The factors by which the width and the height were really scaled.
    ///
    /// The canvas is rounded to whole pixels, so these differ a little from the scale. Points such as the pivot are
    /// scaled by them, so that they stay on the same spot of the picture.
    pub fn ratios(&self) -> [f64; 2] {
        [
            f64::from(self.canvas_size.w) / f64::from(self.original_size.w),
            f64::from(self.canvas_size.h) / f64::from(self.original_size.h),
        ]
    }
}
