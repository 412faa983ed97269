//! Sprites and their layout to the description that exporters read.

use crate::build::layout::Layout;
use crate::config::Options;
use crate::model::{Alpha, Atlas, AtlasImage, Description, Filter, NineSlice, PageDescription, Pivot, tidy};
use crate::pack::{PagesOfItems, Placement};
use crate::source::Source;
use crate::source::animation::Sequence;
use crate::sprite::{Sprite, Tiles};
use crate::support::wording::{counted, first_few};

/// One atlas at one scale, ready to be described.
pub(crate) struct Variant<'a> {
    pub name: &'a str,
    pub scale: f64,
    pub options: &'a Options,
    /// The clockwise turn of the sprites that are turned.
    pub rotation: u32,
    pub sources: &'a [Source],
    pub sequences: &'a [Sequence],
    pub sprites: &'a [Sprite],
    pub tiles: &'a Tiles,
    pub layout: &'a Layout,
}

impl Variant<'_> {
    pub fn describe(&self, warnings: &mut Vec<String>) -> Description {
        let mut pages: Vec<PageDescription> = (0..self.layout.pages.len()).map(|page| self.empty_sheet(page)).collect();
        let homes = self.homes(warnings);
        for (at, &(page, placement)) in homes.iter().enumerate() {
            pages[page].images.push(self.image(at, placement));
        }
        for sequence in self.sequences {
            // On every page that it touches, a long animation over many pages would grow with their product.
            pages[homes[sequence.frames[0]].0].atlas.animations.push(sequence.animation.clone());
        }
        Description {
            stem: self.stem(0),
            pages,
            animations: self.sequences.iter().map(|sequence| sequence.animation.clone()).collect(),
            gap: self.layout.gap,
            pixel_art: self.options.filter == Filter::Nearest,
            pivot_relative: self.options.pivot_relative,
        }
    }

    fn stem(&self, page: usize) -> String {
        let number = if page == 0 { String::new() } else { format!("-{}", page + 1) };
        let scale = if self.scale == 1.0 { String::new() } else { format!("@{}x", self.scale) };
        format!("{}{number}{scale}", self.name)
    }

    fn empty_sheet(&self, page: usize) -> PageDescription {
        let (stem, size) = (self.stem(page), self.layout.pages[page].size);
        let atlas = Atlas {
            name: format!("{stem}.png"),
            scale: self.scale,
            format: self.options.pixel_format,
            w: size.w,
            h: size.h,
            premultiplied: self.options.alpha == Alpha::Premultiply,
            animations: Vec::new(),
        };
        PageDescription { stem, atlas, images: Vec::new() }
    }

    /// Each sprite's page and place. A tile may be on several pages; a frame takes the one with its animation.
    fn homes(&self, warnings: &mut Vec<String>) -> Vec<(usize, Placement)> {
        let places = PagesOfItems::new(&self.layout.pages);
        let mut wanted = vec![None; self.sources.len()];
        let mut split = Vec::new();
        for (sequence, group) in self.sequences.iter().zip(&self.layout.groups) {
            let page = places.common(group);
            sequence.frames.iter().for_each(|&frame| wanted[frame] = page);
            split.extend(page.is_none().then_some(&sequence.animation.name));
        }
        if !split.is_empty() {
            let (count, stem, names) = (counted(split.len(), "animation"), self.stem(0), first_few(&split));
            warnings.push(format!(
                "{stem} has {count} with too many frames for one page, which PixiJS cannot play: {names}; raise --max-size"
            ));
        }
        let home = |(&tile, page): (&usize, Option<usize>)| {
            let with_animation = page.and_then(|page| Some((page, places.on(tile, page)?)));
            with_animation.or_else(|| places.of(tile).next()).expect("the layout's check found every tile placed")
        };
        self.tiles.of_sprite.iter().zip(wanted).map(home).collect()
    }

    fn image(&self, at: usize, placement: Placement) -> AtlasImage {
        let (source, sprite) = (&self.sources[at], &self.sprites[at]);
        let (w, h) = (f64::from(sprite.canvas.w), f64::from(sprite.canvas.h));
        // The canvas is rounded to whole pixels, so this is not exactly the scale. Points follow the picture.
        let (across, down) = (w / f64::from(sprite.original.w), h / f64::from(sprite.original.h));
        let pivot = source.settings.pivot.or(self.options.pivot).map(|pivot| match pivot {
            Pivot::Fraction(x, y) => (tidy(x * w), tidy(y * h)),
            Pivot::Pixels(x, y) => (tidy(x * across), tidy(y * down)),
        });
        let scaled = |border: u32, ratio: f64| (f64::from(border) * ratio).round() as u32;
        let nine_slice = source.settings.nine_slice.map(|borders| {
            let (left, top) = (scaled(borders.left, across), scaled(borders.top, down));
            let right = scaled(borders.right, across).min(sprite.canvas.w - left);
            NineSlice { left, top, right, bottom: scaled(borders.bottom, down).min(sprite.canvas.h - top) }
        });
        let rotation = if placement.rotated { self.rotation } else { 0 };
        let placed =
            AtlasImage::new(source.name.clone(), placement.x, placement.y, rotation, sprite.canvas, sprite.crop);
        AtlasImage { pivot, nine_slice, data: source.settings.data.clone(), ..placed }
    }
}
