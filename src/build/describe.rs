//! Sprites and their layout to the description that exporters read.

use super::layout::Layout;
use crate::config::Options;
use crate::model::{
    Alpha, Atlas, AtlasImage, Description, Filter, NineSlice, PageDescription, PageId, Pivot, SpriteId, tidy,
};
use crate::pack::Placement;
use crate::source::Source;
use crate::source::animation::Sequence;
use crate::sprite::{Sprite, Tiles};
use crate::support::wording::{counted, first_few};

/// One atlas at one scale, ready to be described.
pub(super) struct Variant<'a> {
    pub name: &'a str,
    pub scale: f64,
    pub options: &'a Options,
    /// The clockwise turn of the sprites that are rotated.
    pub rotation: u32,
    pub sources: &'a [Source<'a>],
    pub sequences: &'a [Sequence],
    pub sprites: &'a [Sprite],
    pub tiles: &'a Tiles,
    pub layout: &'a Layout,
}

/// `NAME-2@0.5x`: what the files of one page are called, before their suffixes.
pub(super) fn stem(atlas: &str, PageId(page): PageId, scale: f64) -> String {
    let number = if page == 0 { String::new() } else { format!("-{}", page + 1) };
    let scale = if scale == 1.0 { String::new() } else { format!("@{scale}x") };
    format!("{atlas}{number}{scale}")
}

impl Variant<'_> {
    pub fn describe(&self, warnings: &mut Vec<String>) -> Description {
        let homes = &self.layout.homes;
        let mut pages = Vec::from_iter(PageId::of_each(&self.layout.pages).map(|(page, _)| self.empty_page(page)));
        for (sprite, home) in SpriteId::of_each(homes) {
            pages[home.page].images.push(self.image(sprite, home.placement));
        }
        let mut split = Vec::new();
        for Sequence { animation, frames } in self.sequences {
            // On every page that it touches, a long animation over many pages would grow with their product.
            let page = homes[frames[0]].page;
            pages[page].atlas.animations.push(animation.clone());
            if frames.iter().any(|&frame| homes[frame].page != page) {
                split.push(&animation.name);
            }
        }
        let stem = stem(self.name, PageId(0), self.scale);
        if !split.is_empty() {
            let (count, names) = (counted(split.len(), "animation"), first_few(&split));
            let cause = "with too many frames for one page, which PixiJS cannot play";
            let repack = if self.options.keep_layout { ", or use --repack" } else { "" };
            warnings.push(format!("{stem} has {count} {cause}: {names}; raise --max-size{repack}"));
        }
        Description {
            stem,
            pages,
            animations: self.sequences.iter().map(|sequence| sequence.animation.clone()).collect(),
            gap: self.layout.gap,
            pixel_art: self.options.filter == Filter::Nearest,
            pivot_relative: self.options.pivot_relative,
        }
    }

    fn stem(&self, page: PageId) -> String {
        stem(self.name, self.layout.numbers[page], self.scale)
    }

    pub fn page_file(&self, page: PageId) -> String {
        self.stem(page) + ".png"
    }

    fn empty_page(&self, page: PageId) -> PageDescription {
        let size = self.layout.pages[page].size;
        let atlas = Atlas {
            name: self.page_file(page),
            scale: self.scale,
            format: self.options.pixel_format,
            w: size.w,
            h: size.h,
            premultiplied: self.options.alpha == Alpha::Premultiply,
            animations: Vec::new(),
        };
        PageDescription { stem: self.stem(page), atlas, images: Vec::new() }
    }

    fn image(&self, id: SpriteId, placement: Placement) -> AtlasImage {
        let (source, sprite) = (&self.sources[id], &self.sprites[id]);
        let rotation = if placement.rotated { self.rotation } else { 0 };
        AtlasImage {
            pivot: source.settings().pivot.or(self.options.pivot).map(|pivot| scaled_pivot(pivot, sprite)),
            nine_slice: source.settings().nine_slice.map(|borders| scaled_borders(borders, sprite)),
            data: source.settings().data.clone(),
            ..AtlasImage::new(source.name().to_owned(), placement.x, placement.y, rotation, sprite.canvas, sprite.crop)
        }
    }
}

/// Across and down. The canvas is rounded to whole pixels, so this is not exactly the scale. Points follow the picture.
fn ratios(Sprite { canvas, original, .. }: &Sprite) -> [f64; 2] {
    [f64::from(canvas.w) / f64::from(original.w), f64::from(canvas.h) / f64::from(original.h)]
}

fn scaled_pivot(pivot: Pivot, sprite: &Sprite) -> (f64, f64) {
    let [across, down] = ratios(sprite);
    match pivot {
        Pivot::Fraction(x, y) => (tidy(x * f64::from(sprite.canvas.w)), tidy(y * f64::from(sprite.canvas.h))),
        Pivot::Pixels(x, y) => (tidy(x * across), tidy(y * down)),
    }
}

fn scaled_borders(borders: NineSlice, sprite: &Sprite) -> NineSlice {
    let [across, down] = ratios(sprite);
    let scaled = |border: u32, ratio: f64| (f64::from(border) * ratio).round() as u32;
    let (left, top) = (scaled(borders.left, across), scaled(borders.top, down));
    let right = scaled(borders.right, across).min(sprite.canvas.w - left);
    NineSlice { left, top, right, bottom: scaled(borders.bottom, down).min(sprite.canvas.h - top) }
}
