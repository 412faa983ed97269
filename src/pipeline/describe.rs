//! Turns the sprites and their layout into the description that exporters read.

use std::collections::HashMap;

use super::layout::Layout;
use super::page_types::PageType;
use super::shapes;
use crate::config::{Options, Shapes, SpriteSettings};
use crate::export::Exporters;
use crate::model::{
    Atlas, AtlasImage, Description, Diagnostic, ImageFormat, MapKind, NineSlice, PageDescription, PageId, Pivot,
    Remedy, SpriteId, diagnostic, round_for_printing, setting,
};
use crate::source::animation::Sequence;
use crate::source::{Inherited, Source};
use crate::sprite::{Sprite, Tiles};
use crate::support::names::without_scale_marks;
use crate::support::wording::{counted, first_few};

/// One atlas at one scale, ready to be described.
#[derive(Clone, Copy)]
pub(super) struct ScaledAtlas<'a> {
    pub name: &'a str,
    pub scale: f64,
    pub options: &'a Options,
    /// What the existing atlases among the inputs say of their pages.
    pub inherited: &'a Inherited,
    pub exporters: &'a Exporters,
    pub sources: &'a [Source<'a>],
    pub sequences: &'a [Sequence],
    pub sprites: &'a [Sprite],
    pub tiles: &'a Tiles,
    /// The tiles before any sprite is cut into pieces.
    pub whole_tiles: &'a Tiles,
    pub layout: &'a Layout,
    /// The files of each page of the layout.
    pub page_types: &'a [PageType<'a>],
    /// The hashes that go into the names of files. Without them, names are plain.
    pub hashes: Option<&'a Hashes>,
}

/// The values that `{hash}` stands for in the names of files.
pub(super) struct Hashes {
    /// For each page, the hash in the names of its image, its maps and its own data files.
    pub of_pages: Vec<u32>,
    /// The hash in the names of the files that cover all pages.
    pub of_atlas: u32,
}

impl ScaledAtlas<'_> {
    /// Makes the description, and warns of animations that an engine cannot play across their pages.
    pub fn describe(&self, warnings: &mut Vec<Diagnostic>) -> Description {
        let mut pages = self.pages_with_images();
        let mut split_animations = Vec::new();
        let mut split_by_rules = Vec::new();
        for Sequence { animation, frames, .. } in self.sequences {
            // Only the page of the first frame lists an animation. If every page that it touches did, the files would
            // grow with the product of its length and their number.
            let page = self.page_of(frames[0]);
            pages[page].atlas.animations.push(animation.clone());
            if frames.iter().any(|&frame| self.page_of(frame) != page) {
                let kind = self.page_types[page].kind;
                let is_by_rule = kind.is_own || frames.iter().any(|&frame| self.sprites[frame].tile.page_kind != kind);
                let list = if is_by_rule { &mut split_by_rules } else { &mut split_animations };
                list.push(animation.name.as_str());
            }
        }

        let hash = self.hashes.map(|hashes| hashes.of_atlas);
        let stem = self.options.file_names().stem(self.name, None, self.scale, hash);
        if let Some(engine) = self.exporters.engine_that_cannot_play_across_pages() {
            if !split_animations.is_empty() {
                warnings.push(self.split_animation_warning(&stem, &split_animations, engine));
            }
            if !split_by_rules.is_empty() {
                warnings.push(split_by_rules_warning(&stem, &split_by_rules, engine));
            }
        }

        let non_png_sources = self.sources.iter().filter(|source| source.has_other_extension());
        Description {
            name: self.name.to_owned(),
            stem,
            stem_with_scale_mark: self.stem_with_scale_mark(),
            pages,
            animations: self.sequences.iter().map(|sequence| sequence.animation.clone()).collect(),
            gap: self.layout.gap,
            piece_ring: self.tiles.ring,
            duplicates: self.duplicates(),
            pixel_art: self.inherited.is_pixel_art(self.options),
            inherited_filter: self.inherited.filter.clone(),
            inherited_pixel_format: self.inherited.pixel_format.clone(),
            has_mipmaps: self.options.mipmaps > 0,
            pivot_relative: self.options.pivot_relative,
            non_png_names: non_png_sources.map(|source| source.name().to_owned()).collect(),
        }
    }

    /// For the name of each duplicate, that of the first sprite with the same pixels.
    fn duplicates(&self) -> HashMap<String, String> {
        let mut first_users = vec![None; self.whole_tiles.list.len()];
        let mut duplicates = HashMap::new();
        for (sprite, tiles) in self.whole_tiles.of_sprite.by_sprite() {
            let first = *first_users[tiles[0].0].get_or_insert(sprite);
            if first != sprite {
                duplicates.insert(self.sources[sprite].name().to_owned(), self.sources[first].name().to_owned());
            }
        }
        duplicates
    }

    /// Whether the atlas has no larger scale than this one.
    pub fn is_largest(&self) -> bool {
        self.options.scale.iter().all(|&other| other <= self.scale)
    }

    /// The page that a sprite is on.
    pub fn page_of(&self, sprite: SpriteId) -> PageId {
        self.layout.locations[sprite][0].page
    }

    /// Describes each page with its sprites, but without animations.
    fn pages_with_images(&self) -> Vec<PageDescription> {
        let mut pages: Vec<_> = PageId::of_each(&self.layout.pages).map(|(page, _)| self.empty_page(page)).collect();
        let durations = self.durations();
        for (sprite, locations) in self.layout.locations.by_sprite() {
            let source = &self.sources[sprite];
            let mut duration = durations.get(&sprite).copied();
            if duration.is_none() && source.is_region() {
                duration = source.settings().duration;
            }
            pages[locations[0].page].images.push(AtlasImage { duration, ..self.image(sprite) });
        }
        pages
    }

    /// The warning that the frames of these animations are on several pages. `stem` is that of the atlas's files.
    fn split_animation_warning(&self, stem: &str, animations: &[&str], engine: &str) -> Diagnostic {
        let count = counted(animations.len(), "animation");
        let cause = format!("{stem} has {count} with too many frames for one page, which {engine} cannot play");
        let repack = if self.options.keep_layout { format!(", or use {}", Remedy::Repack) } else { String::new() };
        diagnostic!(SplitAnimation, "{cause}: {}; raise {}{repack}", first_few(animations), setting("max-size"))
    }

    /// The duration of each sprite to which an animation gives one. If several do, the first counts.
    fn durations(&self) -> HashMap<SpriteId, f64> {
        let mut durations = HashMap::new();
        for Sequence { animation, frames, .. } in self.sequences {
            for (&frame, &duration) in frames.iter().zip(&animation.durations) {
                durations.entry(frame).or_insert(duration);
            }
        }
        durations
    }

    /// The name of a page's file without its extension.
    fn stem(&self, page: PageId) -> String {
        let hash = self.hashes.map(|hashes| hashes.of_pages[page]);
        self.options.file_names().stem(self.name, Some(self.layout.numbers[page]), self.scale, hash)
    }

    /// The first page's stem with a mark such as `@1x`, if it lacks one and a chosen format tells scales apart by name.
    fn stem_with_scale_mark(&self) -> Option<String> {
        if self.options.scale.len() < 2 || !self.exporters.need_scale_marks() {
            return None;
        }
        let first = PageId(0);
        let hash = self.hashes.map(|hashes| hashes.of_pages[first]);
        let names = self.options.file_names().with_every_scale_marked();
        let marked = names.stem(self.name, Some(self.layout.numbers[first]), self.scale, hash);
        (marked != self.stem(first)).then_some(marked)
    }

    /// The name of the file of a page, or of one of its maps, in an image format.
    pub fn page_file(&self, page: PageId, map: Option<&MapKind>, format: ImageFormat) -> String {
        let name = format!("{}{}.{format}", self.stem(page), map.map_or("", |kind| &kind.suffix));
        if self.options.derived.unmarked_gpu_files && format.codec().is_some() {
            without_scale_marks(&name)
        } else {
            name
        }
    }

    /// Describes a page without its sprites and animations.
    fn empty_page(&self, page: PageId) -> PageDescription {
        let size = self.layout.pages[page].size;
        let page_type = &self.page_types[page];
        let encoding = page_type.colour[0].encoding;
        let format = encoding.image_format;
        let maps =
            self.options.map.iter().zip(&page_type.maps).map(|(kind, files)| {
                (kind.name.clone(), self.page_file(page, Some(kind), files[0].encoding.image_format))
            });
        let atlas = Atlas {
            name: self.page_file(page, None, format),
            scale: self.inherited.scale.map_or(self.scale, |stated| round_for_printing(self.scale * stated)),
            format: encoding.pixel_format,
            w: size.w,
            h: size.h,
            premultiplied: self.options.is_premultiplied(format),
            animations: Vec::new(),
            maps: maps.collect(),
        };
        PageDescription { stem: self.stem(page), atlas, images: Vec::new() }
    }

    /// Describes a sprite at its place on its page, all but its duration.
    fn image(&self, id: SpriteId) -> AtlasImage {
        let source = &self.sources[id];
        let sprite = &self.sprites[id];
        let locations = &self.layout.locations[id];
        let placement = locations[0].placement;
        let rotation = if placement.rotated { self.exporters.rotation } else { 0 };
        let scale_of_art =
            self.options.source_scale * self.inherited.scale.unwrap_or(1.0) / source.settings().own_scale();
        let boxes = source.settings().marks.iter().flat_map(|marks| &marks.boxes);
        let mut image = AtlasImage {
            pivot: source.settings().pivot.or(self.options.pivot).and_then(|pivot| scaled_pivot(pivot, sprite)),
            nine_slice: sprite.nine_slice,
            content: scaled_content(source.settings(), sprite),
            content_marks: source.settings().content.map(|borders| borders.is_some()),
            true_size: [sprite.original_size.w, sprite.original_size.h].map(|side| f64::from(side) / scale_of_art),
            data: source.settings().all_data(),
            boxes: boxes.map(|one| one.scaled(sprite.ratios())).collect(),
            original_entry: source.settings().original_entry.clone(),
            ..AtlasImage::new(
                source.name().to_owned(),
                placement.x,
                placement.y,
                rotation,
                sprite.canvas_size,
                sprite.crop,
            )
        };
        let wanted_shapes = Shapes::of(self.options, source.settings());
        shapes::add_to_image(&mut image, sprite, &wanted_shapes, &self.tiles.windows[id], locations);
        image
    }
}

/// The warning that `own-page` or `lossless` puts the frames of these animations on several pages.
fn split_by_rules_warning(stem: &str, animations: &[&str], engine: &str) -> Diagnostic {
    let count = counted(animations.len(), "animation");
    let cause = format!("{stem} has {count} whose frames a rule puts on several pages, which {engine} cannot play");
    let fix = "drop `own-page` or `lossless` from the rule, or add `animation = false`";
    diagnostic!(SplitAnimation, "{cause}: {}; {fix}", first_few(animations))
}

/// A pivot in pixels of the scaled, untrimmed sprite.
fn scaled_pivot(pivot: Pivot, sprite: &Sprite) -> Option<(f64, f64)> {
    let [across, down] = sprite.ratios();
    match pivot {
        Pivot::Fraction(x, y) => Some((
            round_for_printing(x * f64::from(sprite.canvas_size.w)),
            round_for_printing(y * f64::from(sprite.canvas_size.h)),
        )),
        Pivot::Pixels(x, y) => Some((round_for_printing(x * across), round_for_printing(y * down))),
        Pivot::None => None,
    }
}

/// The borders around a nine-slice's content, at the sprite's scale. There are none unless they differ from its own.
fn scaled_content(settings: &SpriteSettings, sprite: &Sprite) -> Option<NineSlice> {
    let unscaled_borders = settings.nine_slice?.by_axis();
    let scaled_borders = sprite.nine_slice?;
    let sides = [sprite.canvas_size.w, sprite.canvas_size.h];
    let mut by_axis = scaled_borders.by_axis();
    for (axis, ratio) in sprite.ratios().into_iter().enumerate() {
        if let Some(marked) = settings.content[axis]
            && marked != unscaled_borders[axis]
        {
            let [start, end] = marked.map(|border| (f64::from(border) * ratio).round() as u32);
            by_axis[axis] = [start, end.min(sides[axis] - start)];
        }
    }
    let [[left, right], [top, bottom]] = by_axis;
    let content = NineSlice { left, top, right, bottom };
    (content != scaled_borders).then_some(content)
}
