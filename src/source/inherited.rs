//! What an atlas takes over from the existing atlases among its inputs. What it cannot gets a warning.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::file::PageFile;
use super::{Source, SourceFile};
use crate::config::{Options, SpriteSettings};
use crate::import::{PageFacts, Region, looks_premultiplied};
use crate::model::{Alpha, Diagnostic, Filter, Format, Pivot, PixelFormat, diagnostic};
use crate::support::wording::first_few;

/// An option that the user has set wins over each of them.
#[derive(Default)]
pub(crate) struct Inherited {
    /// What the atlas's scales are multiplied by in its data files.
    pub scale: Option<f64>,
    /// In libGDX's words.
    pub filter: Option<String>,
    pub pixel_format: Option<String>,
}

/// The pages that have sprites in the atlas, each with its data file.
struct Pages<'a> {
    list: Vec<(&'a Path, &'a PageFile)>,
    warnings: &'a mut Vec<Diagnostic>,
}

impl Inherited {
    pub fn of(sources: &[Source], options: &Options, warnings: &mut Vec<Diagnostic>) -> Self {
        let by_file: BTreeMap<_, _> = sources
            .iter()
            .filter_map(|one| Some(((&*one.file.file, &one.file.page()?.path), one.file.page()?)))
            .collect();
        let mut pages = Pages { list: by_file.into_iter().map(|((file, _), page)| (file, page)).collect(), warnings };
        if pages.list.is_empty() {
            return Self::default();
        }
        pages.warn_of_alpha(options);
        let has_loose_art = sources.iter().any(|source| source.file.page().is_none());
        Self {
            scale: if options.is_set("source_scale") { None } else { pages.scale(has_loose_art) },
            filter: if options.is_set("filter") { None } else { pages.filter(options) },
            pixel_format: if options.is_set("pixel_format") { None } else { pages.pixel_format(options) },
        }
    }

    pub fn is_pixel_art(&self, options: &Options) -> bool {
        self.filter.as_ref().map_or(options.filter == Filter::Nearest, |filter| filter.ends_with(", Nearest"))
    }
}

impl<'a> Pages<'a> {
    /// Names the data files of the pages that it is about, if there are any.
    fn warn(&mut self, is_about: impl Fn(&PageFile) -> bool, message: &str) {
        let files = self.list.iter().filter(|(_, page)| is_about(page)).map(|(file, _)| file.file_name());
        let files = BTreeSet::from_iter(files.map(|name| name.unwrap_or_default().to_string_lossy()));
        if !files.is_empty() {
            self.warnings.push(diagnostic!(NotCarriedOver, "{}: {message}", first_few(&Vec::from_iter(files))));
        }
    }

    fn distinct(&self, fact: fn(&PageFacts) -> Option<&str>) -> Vec<&'a str> {
        Vec::from_iter(BTreeSet::from_iter(self.list.iter().filter_map(|(_, page)| fact(&page.facts))))
    }

    fn scale(&mut self, has_loose_art: bool) -> Option<f64> {
        let scale = self.list[0].1.facts.scale;
        if !has_loose_art && self.list.iter().all(|(_, page)| page.facts.scale == scale) {
            return scale;
        }
        let cause = "its scale is not carried over, as other art has another";
        self.warn(|page| page.facts.scale.is_some(), &format!("{cause}; pack it alone, or set source-scale"));
        None
    }

    fn filter(&mut self, options: &Options) -> Option<String> {
        let (filters, has_filter) =
            (self.distinct(|facts| facts.filter.as_deref()), |page: &PageFile| page.facts.filter.is_some());
        let [filter] = filters[..] else {
            let (filters, fix) = (filters.join(" and "), "set filter, or pack them apart");
            self.warn(has_filter, &format!("the pages' filters differ ({filters}), so none is carried over; {fix}"));
            return None;
        };
        if filter.contains("MipMap") && options.mipmaps == 0 {
            self.warn(
                has_filter,
                "its filter makes mipmaps; set mipmaps, or sprites blur into each other, and pot for WebGL 1",
            );
        }
        Some(filter.to_owned())
    }

    /// libGDX converts a page as it loads it, so there the word is enough.
    fn pixel_format(&mut self, options: &Options) -> Option<String> {
        let formats = self.distinct(|facts| facts.pixel_format.as_deref());
        let is_of_libgdx = |page: &PageFile| page.facts.filter.is_some() && page.facts.pixel_format.is_some();
        if let [format] = formats[..]
            && writes_libgdx(options)
            && self.list.iter().all(|(_, page)| is_of_libgdx(page))
        {
            return Some(format.to_owned());
        }
        let (formats, default) = (formats.join(", "), PixelFormat::Rgba8888);
        let message = format!("its pixel format {formats} becomes {default}; set pixel-format to choose");
        self.warn(|page| page.facts.pixel_format.is_some(), &message);
        None
    }

    fn warn_of_alpha(&mut self, options: &Options) {
        if !options.is_set("alpha") && options.alpha != Alpha::Premultiply {
            let fix = "set alpha = \"premultiply\" if the game expects that";
            self.warn(
                |page| page.facts.premultiplied,
                &format!("its pages are premultiplied, and the new ones are not; {fix}"),
            );
        }
    }
}

/// Games tell Spine's runtimes themselves whether pages are premultiplied, so those must stay as they are. Returns a
/// warning if that is a guess.
pub(crate) fn inherit_alpha(files: &[SourceFile], options: &mut Options) -> Option<Diagnostic> {
    let is_of_libgdx = |file: &&SourceFile| file.page().is_some_and(|page| page.facts.filter.is_some());
    let mut of_libgdx = files.iter().filter(is_of_libgdx).peekable();
    if options.is_set("alpha") || of_libgdx.peek().is_none() {
        return None;
    }
    let is_stated = |file: &SourceFile| file.page().is_some_and(|page| page.facts.premultiplied);
    let is_own_format =
        |format: &Format| matches!(format, Format::Libgdx | Format::Spine | Format::Json | Format::Html);
    if of_libgdx.clone().all(is_stated) && writes_libgdx(options) && options.format.iter().all(is_own_format) {
        options.alpha = Alpha::Premultiply;
        return None;
    }
    // Before version 4, Spine premultiplied by default and did not say so. Bled colour would glow.
    let mut seen = BTreeSet::new();
    let is_suspect = |page: &PageFile| !page.facts.premultiplied && page.decode().is_ok_and(looks_premultiplied);
    let suspect = of_libgdx.find(|file| file.page().is_some_and(|page| seen.insert(&page.path) && is_suspect(page)))?;
    options.alpha = Alpha::Keep;
    Some(
        diagnostic!(
            GuessedAlpha,
            "its pages look premultiplied, so they are kept as they are and no colour is bled; set alpha to choose"
        )
        .in_file(&suspect.file),
    )
}

/// What a region brings along. Rules are laid over it.
pub(super) fn settings(Region { image, content, is_frame, .. }: &Region, options: &Options) -> SpriteSettings {
    let keeps_crop = writes_libgdx(options) && !options.is_set("trim");
    let mut settings = SpriteSettings {
        pivot: image.pivot.map(|(x, y)| Pivot::Pixels(x, y)),
        nine_slice: image.nine_slice,
        content: *content,
        data: image.data.clone(),
        duration: image.duration,
        animation: Some(false).filter(|_| !is_frame),
        gdx: image.gdx.clone(),
        least_crop: image.gdx.as_ref().map(|entry| entry.crop).filter(|crop| keeps_crop && crop.size().area() > 0),
        ..SpriteSettings::default()
    };
    // It is traced anew: the old one may reach past the new crop, and into a neighbour.
    settings.shapes.mesh = Some(true).filter(|_| image.mesh.is_some() && !options.is_set("mesh"));
    settings
}

fn writes_libgdx(options: &Options) -> bool {
    options.format.iter().any(|format| matches!(format, Format::Libgdx | Format::Spine))
}
