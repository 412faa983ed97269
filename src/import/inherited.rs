//! Decides what a new atlas takes over from the existing atlases among its inputs, and warns of what it cannot.

use std::collections::BTreeSet;
use std::path::Path;

use super::page::enlarges_with_nearest;
use super::pixels::looks_premultiplied;
use super::{InputPage, PageFacts, Region};
use crate::config::{Options, SpriteSettings};
use crate::model::{Alpha, Diagnostic, Filter, Format, Marks, Pivot, PixelFormat, diagnostic, setting};
use crate::support::sorting::{Sorting, distinct};
use crate::support::wording::first_few;

/// The settings that a new atlas takes over from existing ones. Each is `None` if the user has set its option.
#[derive(Default)]
pub(crate) struct Inherited {
    /// The scale of the old pages. The new atlas's scales are multiplied by it in its data files.
    pub scale: Option<f64>,
    /// The old pages' filters in libGDX's words, such as `Linear, Nearest`.
    pub filter: Option<String>,
    /// The old pages' pixel format in libGDX's words, such as `RGBA4444`.
    pub pixel_format: Option<String>,
}

/// A page of an existing atlas from which a new atlas takes sprites, and the data file that describes it.
#[derive(Clone, Copy)]
pub(crate) struct UsedPage<'a> {
    pub data_file: &'a Path,
    pub page: &'a InputPage,
}

impl Inherited {
    /// What an atlas takes over from these pages, among which one may come many times. `has_loose_art` is whether the
    /// atlas also has sprites that come from no page.
    pub fn from_pages<'a>(
        pages: impl Iterator<Item = UsedPage<'a>>,
        has_loose_art: bool,
        options: &Options,
        warnings: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut list: Vec<_> = pages.collect();
        list.order_by_key(|used| (used.data_file, &used.page.path));
        list.dedup_by_key(|used| (used.data_file, &used.page.path));
        let mut inherited = Self::default();
        if list.is_empty() {
            return inherited;
        }
        let mut pages = OldPages { list, warnings };
        pages.warn_if_premultiplied(options);
        if !options.is_set("source-scale") {
            inherited.scale = pages.common_scale(has_loose_art);
        }
        if !options.is_set("filter") {
            inherited.filter = pages.common_filter(options);
        }
        if !options.is_set("pixel-format") {
            inherited.pixel_format = pages.common_pixel_format(options);
        }
        inherited
    }

    /// Whether the new atlas is to be enlarged without smoothing: by the inherited filter, or else by the option.
    pub fn is_pixel_art(&self, options: &Options) -> bool {
        match &self.filter {
            Some(filter) => enlarges_with_nearest(filter),
            None => options.filter == Filter::Nearest,
        }
    }
}

/// The distinct pages from which an atlas takes sprites, and where warnings about them go.
struct OldPages<'a, 'w> {
    list: Vec<UsedPage<'a>>,
    warnings: &'w mut Vec<Diagnostic>,
}

impl<'a> OldPages<'a, '_> {
    fn facts(&self) -> impl Iterator<Item = &'a PageFacts> {
        self.list.iter().map(|used| &used.page.facts)
    }

    /// The different values that the pages have for one fact, sorted.
    fn distinct_values(&self, value_of: fn(&PageFacts) -> Option<&str>) -> Vec<&'a str> {
        distinct(self.facts().filter_map(value_of))
    }

    /// Adds one warning that names the data files of the pages that `is_affected`, if there are any.
    fn warn(&mut self, is_affected: impl Fn(&PageFacts) -> bool, message: &str) {
        let affected = self.list.iter().filter(|used| is_affected(&used.page.facts));
        let file_names =
            distinct(affected.map(|used| used.data_file.file_name().unwrap_or_default().to_string_lossy()));
        if !file_names.is_empty() {
            self.warnings.push(diagnostic!(NotCarriedOver, "{}: {message}", first_few(&file_names)));
        }
    }

    /// The scale that all of the atlas's art has. If it differs, there is none, and the scaled pages get a warning.
    fn common_scale(&mut self, has_loose_art: bool) -> Option<f64> {
        let scale = self.list[0].page.facts.scale;
        if !has_loose_art && self.facts().all(|facts| facts.scale == scale) {
            return scale;
        }
        let fix = format!("pack it alone, or set {}", setting("source-scale"));
        let message = format!("its scale is not carried over, as other art has another; {fix}");
        self.warn(|facts| facts.scale.is_some(), &message);
        None
    }

    /// The filter of all pages that state one. If they differ, there is none, and they get a warning.
    fn common_filter(&mut self, options: &Options) -> Option<String> {
        let has_filter = |facts: &PageFacts| facts.filter.is_some();
        let filters = self.distinct_values(|facts| facts.filter.as_deref());
        let [filter] = filters[..] else {
            let filters = filters.join(" and ");
            let fix = format!("set {}, or pack them apart", setting("filter"));
            self.warn(has_filter, &format!("the pages' filters differ ({filters}), so none is carried over; {fix}"));
            return None;
        };
        if filter.contains("MipMap") && options.mipmaps == 0 {
            let fix = format!(
                "set {}, or sprites blur into each other, and {} for WebGL 1",
                setting("mipmaps"),
                setting("pot")
            );
            self.warn(has_filter, &format!("its filter makes mipmaps; {fix}"));
        }
        Some(filter.to_owned())
    }

    /// The pixel format of all pages, if both they and the new atlas are for libGDX. That converts a page as it loads
    /// it, so keeping the word is enough. Otherwise the pages that state a format get a warning.
    fn common_pixel_format(&mut self, options: &Options) -> Option<String> {
        let formats = self.distinct_values(|facts| facts.pixel_format.as_deref());
        if let [format] = formats[..]
            && writes_libgdx(options)
            && self.facts().all(|facts| facts.is_from_libgdx() && facts.pixel_format.is_some())
        {
            return Some(format.to_owned());
        }
        let old = formats.join(", ");
        let new = PixelFormat::Rgba8888;
        let message = format!("its pixel format {old} becomes {new}; set {} to choose", setting("pixel-format"));
        self.warn(|facts| facts.pixel_format.is_some(), &message);
        None
    }

    /// Warns if premultiplied pages become straight ones without the user having chosen that.
    fn warn_if_premultiplied(&mut self, options: &Options) {
        if !options.is_set("alpha") && options.alpha != Alpha::Premultiply {
            let fix = format!("set {} if the game expects that", setting("alpha=premultiply"));
            let message = format!("its pages are premultiplied, and the new ones are not; {fix}");
            self.warn(|facts| facts.premultiplied, &message);
        }
    }
}

/// Sets the option `alpha` so that premultiplied pages of libGDX or Spine stay premultiplied, unless the user has set
/// it. They must, because the game and not the data file tells Spine's runtimes how to blend. Returns a warning if it
/// had to guess from the pixels.
pub(crate) fn inherit_alpha<'a>(
    pages: impl Iterator<Item = UsedPage<'a>>,
    options: &mut Options,
) -> Option<Diagnostic> {
    let libgdx_pages: Vec<UsedPage> = pages.filter(|used| used.page.facts.is_from_libgdx()).collect();
    if options.is_set("alpha") || libgdx_pages.is_empty() {
        return None;
    }
    let suits_premultiplied = |format: &Format| {
        use Format::{Csharp, Gdscript, Html, Json, Libgdx, Spine, Typescript};
        matches!(format, Libgdx | Spine | Json | Html | Typescript | Csharp | Gdscript)
    };
    if libgdx_pages.iter().all(|used| used.page.facts.premultiplied)
        && writes_libgdx(options)
        && options.format.iter().all(suits_premultiplied)
    {
        options.alpha = Alpha::Premultiply;
        return None;
    }

    // Before version 4, Spine premultiplied by default and did not say so. Colour bled into such a page would glow.
    let mut seen = BTreeSet::new();
    for UsedPage { data_file, page } in libgdx_pages {
        if seen.insert(&page.path) && !page.facts.premultiplied && page.decode().is_ok_and(looks_premultiplied) {
            options.alpha = Alpha::Keep;
            let warning = diagnostic!(
                GuessedAlpha,
                "its pages look premultiplied, so they are kept as they are and no colour is bled; set {} to choose",
                setting("alpha")
            );
            return Some(warning.in_file(data_file));
        }
    }
    None
}

impl Region {
    /// The settings that the region's sprite starts with, from its data file. Rules are applied on top of them.
    pub fn sprite_settings(&self, options: &Options) -> SpriteSettings {
        let image = &self.image;
        let mut settings = SpriteSettings {
            pivot: image.pivot.map(|(x, y)| Pivot::Pixels(x, y)),
            nine_slice: image.nine_slice,
            content: self.content,
            data: image.data.clone(),
            marks: (!image.boxes.is_empty()).then(|| Marks { boxes: image.boxes.clone(), ..Marks::default() }.into()),
            duration: image.duration,
            original_entry: image.original_entry.clone(),
            ..SpriteSettings::default()
        };
        if !self.is_frame {
            settings.animation = Some(false);
        }
        // From libGDX to libGDX, a region is not trimmed further than it was.
        if let Some(entry) = &image.original_entry
            && entry.crop.size().area() > 0
            && writes_libgdx(options)
            && !options.is_set("trim")
        {
            settings.least_crop = Some(entry.crop);
        }
        // A mesh is traced anew, since the old one may reach past the new crop and into a neighbour.
        if image.mesh.is_some() && !options.is_set("mesh") {
            settings.shapes.mesh = Some(true);
        }
        settings
    }
}

/// Drops the entry of libGDX's file from the settings of a renamed region, since it would be written with the old name.
pub(crate) fn forget_original_name(settings: &mut SpriteSettings) {
    settings.original_entry = None;
}

/// Whether the new atlas is written in the format of libGDX or of Spine, among others.
fn writes_libgdx(options: &Options) -> bool {
    options.format.iter().any(|format| matches!(format, Format::Libgdx | Format::Spine))
}
