//! Sprites and their layout to the description that exporters read.

use std::collections::HashMap;

use super::layout::Layout;
use super::shapes;
use crate::config::{Options, Shapes, SpriteSettings};
use crate::model::{
    Alpha, Atlas, AtlasImage, Description, Diagnostic, Format, ImageFormat, MapKind, NineSlice, PageDescription,
    PageId, Pivot, SpriteId, diagnostic, setting, tidy,
};
use crate::source::animation::Sequence;
use crate::source::{Inherited, Source};
use crate::sprite::{Sprite, Tiles};
use crate::support::wording::{counted, first_few};

/// One atlas at one scale, ready to be described.
#[derive(Clone, Copy)]
pub(super) struct ScaledAtlas<'a> {
    pub name: &'a str,
    pub scale: f64,
    pub options: &'a Options,
    pub inherited: &'a Inherited,
    /// The clockwise turn of the sprites that are rotated.
    pub rotation: u32,
    pub sources: &'a [Source<'a>],
    pub sequences: &'a [Sequence],
    pub sprites: &'a [Sprite],
    pub tiles: &'a Tiles,
    pub layout: &'a Layout,
    /// Without them, names are plain.
    pub hashes: Option<&'a Hashes>,
}

/// What `{hash}` stands for.
pub(super) struct Hashes {
    pub of_pages: Vec<u32>,
    pub of_atlas: u32,
}

impl ScaledAtlas<'_> {
    pub fn describe(&self, warnings: &mut Vec<Diagnostic>) -> Description {
        let homes = &self.layout.homes;
        let mut pages = Vec::from_iter(PageId::of_each(&self.layout.pages).map(|(page, _)| self.empty_page(page)));
        let durations = self.durations();
        for (sprite, homes) in homes.by_sprite() {
            let source = &self.sources[sprite];
            let duration =
                durations.get(&sprite).copied().or(source.settings().duration.filter(|_| source.is_region()));
            pages[homes[0].page].images.push(AtlasImage { duration, ..self.image(sprite) });
        }
        let mut split = Vec::new();
        for Sequence { animation, frames, .. } in self.sequences {
            // On every page that it touches, a long animation over many pages would grow with their product.
            let page = homes[frames[0]][0].page;
            pages[page].atlas.animations.push(animation.clone());
            if frames.iter().any(|&frame| homes[frame][0].page != page) {
                split.push(&animation.name);
            }
        }
        let stem =
            self.options.file_names().stem(self.name, None, self.scale, self.hashes.map(|hashes| hashes.of_atlas));
        if !split.is_empty() {
            let (count, names) = (counted(split.len(), "animation"), first_few(&split));
            let cause = "with too many frames for one page, which PixiJS cannot play";
            let repack = if self.options.keep_layout { ", or use --repack" } else { "" };
            let max_size = setting("max-size");
            warnings.push(diagnostic!(SplitAnimation, "{stem} has {count} {cause}: {names}; raise {max_size}{repack}"));
        }
        Description {
            name: self.name.to_owned(),
            stem,
            marked_stem: self.marked_stem(),
            pages,
            animations: self.sequences.iter().map(|sequence| sequence.animation.clone()).collect(),
            gap: self.layout.gap,
            pixel_art: self.inherited.is_pixel_art(self.options),
            gdx_filter: self.inherited.filter.clone(),
            gdx_format: self.inherited.pixel_format.clone(),
            has_mipmaps: self.options.mipmaps > 0,
            pivot_relative: self.options.pivot_relative,
            other_types: self
                .sources
                .iter()
                .filter(|one| one.has_other_extension())
                .map(|one| one.name().into())
                .collect(),
        }
    }

    /// For each sprite that has one, the first that an animation gives it.
    fn durations(&self) -> HashMap<SpriteId, f64> {
        let mut durations = HashMap::new();
        for Sequence { animation, frames, .. } in self.sequences {
            for (&frame, &duration) in frames.iter().zip(&animation.durations) {
                durations.entry(frame).or_insert(duration);
            }
        }
        durations
    }

    fn stem(&self, page: PageId) -> String {
        let hash = self.hashes.map(|hashes| hashes.of_pages[page]);
        self.options.file_names().stem(self.name, Some(self.layout.numbers[page]), self.scale, hash)
    }

    fn marked_stem(&self) -> Option<String> {
        let (options, first) = (self.options, PageId(0));
        if options.scale.len() < 2 || !options.format.contains(&Format::Pixi) {
            return None;
        }
        let hash = self.hashes.map(|hashes| hashes.of_pages[first]);
        let names = options.file_names().with_every_scale_marked();
        let marked = names.stem(self.name, Some(self.layout.numbers[first]), self.scale, hash);
        (marked != self.stem(first)).then_some(marked)
    }

    pub fn page_file(&self, page: PageId, map: Option<&MapKind>, format: ImageFormat) -> String {
        format!("{}{}.{format}", self.stem(page), map.map_or("", |kind| &kind.suffix))
    }

    fn empty_page(&self, page: PageId) -> PageDescription {
        let (size, format) = (self.layout.pages[page].size, self.options.image_format[0]);
        let atlas = Atlas {
            name: self.page_file(page, None, format),
            scale: self.inherited.scale.map_or(self.scale, |stated| tidy(self.scale * stated)),
            format: self.options.pixel_format,
            w: size.w,
            h: size.h,
            premultiplied: self.options.alpha == Alpha::Premultiply,
            animations: Vec::new(),
            maps: self
                .options
                .map
                .iter()
                .map(|kind| (kind.name.clone(), self.page_file(page, Some(kind), format)))
                .collect(),
        };
        PageDescription { stem: self.stem(page), atlas, images: Vec::new() }
    }

    fn image(&self, id: SpriteId) -> AtlasImage {
        let (source, sprite, homes) = (&self.sources[id], &self.sprites[id], &self.layout.homes[id]);
        let placement = homes[0].placement;
        let rotation = if placement.rotated { self.rotation } else { 0 };
        let drawn_at = self.options.source_scale * self.inherited.scale.unwrap_or(1.0);
        let mut image = AtlasImage {
            pivot: source.settings().pivot.or(self.options.pivot).map(|pivot| scaled_pivot(pivot, sprite)),
            nine_slice: sprite.nine_slice,
            content: scaled_content(source.settings(), sprite),
            content_marks: source.settings().content.map(|borders| borders.is_some()),
            true_size: [sprite.original.w, sprite.original.h].map(|side| f64::from(side) / drawn_at),
            data: source.settings().data.clone(),
            gdx: source.settings().gdx.clone(),
            ..AtlasImage::new(source.name().to_owned(), placement.x, placement.y, rotation, sprite.canvas, sprite.crop)
        };
        shapes::add(&mut image, sprite, &Shapes::of(self.options, source.settings()), &self.tiles.windows[id], homes);
        image
    }
}

fn scaled_pivot(pivot: Pivot, sprite: &Sprite) -> (f64, f64) {
    let [across, down] = sprite.ratios();
    match pivot {
        Pivot::Fraction(x, y) => (tidy(x * f64::from(sprite.canvas.w)), tidy(y * f64::from(sprite.canvas.h))),
        Pivot::Pixels(x, y) => (tidy(x * across), tidy(y * down)),
    }
}

/// There is none unless it differs from the nine-slice.
fn scaled_content(settings: &SpriteSettings, sprite: &Sprite) -> Option<NineSlice> {
    let (before, after) = (settings.nine_slice?.by_axis(), sprite.nine_slice?.by_axis());
    let [[left, right], [top, bottom]] = [0, 1].map(|axis| match settings.content[axis] {
        Some(marked) if marked != before[axis] => {
            let [start, end] = marked.map(|border| (f64::from(border) * sprite.ratios()[axis]).round() as u32);
            [start, end.min([sprite.canvas.w, sprite.canvas.h][axis] - start)]
        }
        _ => after[axis],
    });
    Some(NineSlice { left, top, right, bottom }).filter(|&content| Some(content) != sprite.nine_slice)
}
