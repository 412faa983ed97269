//! One file to the sources that it holds. Only islands and nine-patches need its pixels for that.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use super::file::{Content, PageFile};
use super::maps::MapNames;
use super::open::{OpenFile, Pixels, Sheet};
use super::sheet::{grid, islands, nine_patch};
use super::{Part, Source, inherited};
use crate::config::{Options, RuleSet, SpriteSettings};
use crate::decode::{Encoded, FrameFacts, LayerChoice, Outline, Tag};
use crate::import::Region;
use crate::model::{Cutting, Diagnostic, Grid, Image, InputType, Size, diagnostic, fault};
use crate::support::{files, limits, names};

/// What files hold.
#[derive(Default)]
pub(super) struct ProbeResult<'a> {
    pub sources: Vec<Source<'a>>,
    /// Each with the index of its file.
    pub tags: Vec<(u32, Tag)>,
    /// Of the files and regions that cannot be packed.
    pub faults: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// The animated PNGs of which only the still image is read.
    pub stills: Vec<&'a str>,
    /// The rules' globs for layers, each with whether it has matched in one file.
    pub layer_globs: Vec<(String, bool)>,
}

impl ProbeResult<'_> {
    pub fn absorb(&mut self, other: Self) {
        self.sources.extend(other.sources);
        self.tags.extend(other.tags);
        self.faults.extend(other.faults);
        self.warnings.extend(other.warnings);
        self.stills.extend(other.stills);
        self.layer_globs.extend(other.layer_globs);
    }
}

/// What the files of an atlas have claimed so far.
#[derive(Default)]
pub(super) struct Totals {
    bytes: AtomicU64,
    pixels: AtomicU64,
    /// The sprites beyond one for each file.
    parts: AtomicU64,
}

impl Totals {
    pub fn add_bytes(&self, bytes: usize) {
        self.bytes.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    pub fn add_pixels(&self, pixels: u64) {
        self.pixels.fetch_add(pixels, Ordering::Relaxed);
    }

    /// Fails before they are made, if they are too many.
    fn add_parts(&self, count: u64) -> Result<(), Diagnostic> {
        if count > limits::SPRITES as u64 {
            return Err(fault!("its {count} sprites are past the limit of {}; make the cells larger", limits::SPRITES));
        }
        self.parts.fetch_add(count, Ordering::Relaxed);
        Ok(())
    }

    pub fn passed_limit(&self) -> Option<String> {
        if self.pixels.load(Ordering::Relaxed) > limits::TOTAL_PIXELS {
            Some(format!("{} pixels", limits::TOTAL_PIXELS))
        } else if self.bytes.load(Ordering::Relaxed) > limits::TOTAL_FILE_BYTES {
            Some(format!("{} GiB of files", limits::TOTAL_FILE_BYTES >> 30))
        } else if self.parts.load(Ordering::Relaxed) > limits::SPRITES as u64 {
            Some(format!("{} sprites", limits::SPRITES))
        } else {
            None
        }
    }
}

/// One pass over the files: for the sprites, or for one kind of their maps.
#[derive(Clone, Copy)]
pub(super) struct Pass<'p> {
    pub options: &'p Options,
    pub rules: &'p RuleSet,
    pub totals: &'p Totals,
    pub map_names: &'p MapNames<'p>,
    /// Its place among the options' kinds. Maps are not sliced, since they take the cuts of their sprites.
    pub map: Option<usize>,
}

/// The reading of one file.
struct Reader<'r, 'a> {
    pass: Pass<'r>,
    open: &'r mut OpenFile<'a>,
    holdings: &'r mut ProbeResult<'a>,
    /// Of all that decides the file's pixels.
    hash: u128,
}

impl Pass<'_> {
    pub fn read<'a>(self, open: &mut OpenFile<'a>, holdings: &mut ProbeResult<'a>) {
        let file = open.file;
        let mut reader = Reader { pass: self, open, holdings, hash: 0 };
        let result = match &file.content {
            Content::Regions(page, _) => return reader.regions(page),
            _ if self.map_names.kind_of(file.picture_stem(self.options)) != self.map => return,
            Content::Image(kind) => reader.image(*kind),
            Content::Memory(image) => reader.memory(image),
            Content::Faulty(fault) => Err(Diagnostic::clone(fault)),
        };
        holdings.faults.extend(result.err().map(|fault| file.fault(fault)));
    }
}

impl<'a> Reader<'_, 'a> {
    fn image(&mut self, kind: InputType) -> Result<(), Diagnostic> {
        let Pass { options, totals, .. } = self.pass;
        let settings = self.open.file.settings(self.pass.rules);
        let [only, hidden] =
            [&settings.layers, &settings.hide_layers].map(|globs| globs.as_deref().unwrap_or_default());
        let bytes = files::read_bytes(&self.open.file.file, limits::IMAGE_FILE_BYTES)?;
        totals.add_bytes(bytes.len());
        self.hash = xxh3_128(&bytes);
        if kind != InputType::Png {
            self.hash = self.hash_with((kind, only, hidden));
        }
        let gives_frames = kind == InputType::Png && InputType::Apng.is_among(&options.input_types);
        let kind = if gives_frames { InputType::Apng } else { kind };
        let (encoded, outline) = Encoded::open(bytes, kind, LayerChoice { only, hidden })?;
        self.open.pixels = Pixels::Encoded(encoded);
        totals.add_pixels(outline.extra_pixels);
        for glob in only.iter().chain(hidden) {
            self.holdings.layer_globs.push((glob.clone(), outline.found_layers.contains(glob)));
        }
        self.picture(outline, &settings)
    }

    fn memory(&mut self, image: &Arc<Image>) -> Result<(), Diagnostic> {
        self.hash = xxh3_128_with_seed(image.bytes(), image.size.w.into());
        self.open.pixels = Pixels::Decoded(Box::new(Sheet { image: Arc::clone(image), islands: None }));
        self.picture(Outline { size: image.size, ..Outline::default() }, &self.open.file.settings(self.pass.rules))
    }

    fn cutting(&self, settings: &SpriteSettings) -> Cutting {
        let slice = settings.slice.or(self.pass.options.slice).filter(|_| self.pass.map.is_none());
        slice.map_or(Cutting::None, |slice| slice.0)
    }

    fn picture(&mut self, outline: Outline, settings: &SpriteSettings) -> Result<(), Diagnostic> {
        let (Outline { size, frames, tags, has_unread_frames, warnings, .. }, file) = (outline, self.open.file);
        self.open.size = size;
        warnings.into_iter().for_each(|warning| self.warn(warning));
        if has_unread_frames {
            self.holdings.stills.push(&file.path);
        }
        let nine_patch = file.stem_of_nine_patch().filter(|_| self.pass.options.nine_patch);
        match (self.cutting(settings), nine_patch) {
            (Cutting::None, None) => self.frames(size, &frames)?,
            (_, Some(_)) if frames.len() > 1 => return Err("a nine-patch cannot have frames; rename it".into()),
            (Cutting::None, Some(stem)) => return self.nine_patch(stem, size),
            (_, Some(_)) => return Err(unsliceable("a nine-patch")),
            _ if frames.len() > 1 => return Err(unsliceable("a file with frames")),
            (Cutting::Grid(grid), None) => return self.cells(grid, size),
            (Cutting::Islands, None) => return self.islands(size),
        }
        self.holdings.tags.extend(tags.into_iter().map(|tag| (self.open.index, tag)));
        Ok(())
    }

    fn frames(&mut self, size: Size, frames: &[FrameFacts]) -> Result<(), Diagnostic> {
        let settings_of = |&FrameFacts { duration, pivot, nine_slice }: &FrameFacts| {
            Box::new(SpriteSettings { duration: Some(duration), pivot, nine_slice, ..SpriteSettings::default() })
        };
        if frames.len() <= 1 {
            let whole = self.source(self.open.file.path.as_str().into(), Part::Whole, size);
            self.holdings.sources.push(Source { settings: frames.first().map(settings_of), ..whole });
            return Ok(());
        }
        self.pass.totals.add_parts(frames.len() as u64)?;
        for (number, facts) in (0..).zip(frames) {
            let frame = self.numbered(number, Part::Frame(number), size);
            self.holdings.sources.push(Source { settings: Some(settings_of(facts)), ..frame });
        }
        Ok(())
    }

    fn cells(&mut self, grid: Grid, size: Size) -> Result<(), Diagnostic> {
        let cells = grid::Cells::new(grid, size)?;
        self.pass.totals.add_parts(cells.count().into())?;
        self.pass.totals.add_pixels(size.area() - cells.area());
        (self.open.covered, self.hash) = (Some(cells.covered), self.hash_with(cells.covered));
        for number in 0..cells.count() {
            let rect = cells.rect(number);
            self.holdings.sources.push(self.numbered(number, Part::Cell(rect), rect.size()));
        }
        Ok(())
    }

    fn islands(&mut self, size: Size) -> Result<(), Diagnostic> {
        let threshold = self.pass.options.trim_threshold;
        let image = self.decode_now(size)?;
        let islands = islands::find(&image, threshold)?;
        self.pass.totals.add_parts(islands.rects().count() as u64)?;
        self.hash = self.hash_with(threshold);
        for (number, rect) in (0..).zip(islands.rects()) {
            self.holdings.sources.push(self.numbered(number, Part::Island(number, rect), rect.size()));
        }
        self.open.pixels = Pixels::Decoded(Box::new(Sheet { image, islands: Some(islands) }));
        Ok(())
    }

    fn nine_patch(&mut self, stem: &str, size: Size) -> Result<(), Diagnostic> {
        let (inside, image) = (nine_patch::inside(size)?, self.decode_now(size)?);
        let mut source = self.source(format!("{stem}.png").into(), Part::Inside(inside), inside.size());
        if self.pass.map.is_none() {
            let marks = nine_patch::marks(&image)?;
            if marks.has_further_runs {
                self.warn(diagnostic!(
                    MarksIgnored,
                    "an edge of its frame has several marks, and only the first counts"
                ));
            }
            let (nine_slice, content) = (Some(marks.borders), marks.content);
            source.settings = Some(Box::new(SpriteSettings { nine_slice, content, ..SpriteSettings::default() }));
        }
        self.holdings.sources.push(source);
        self.open.pixels = Pixels::Decoded(Box::new(Sheet { image, islands: None }));
        Ok(())
    }

    /// The caller keeps the pixels, so that the file is not decoded a second time.
    fn decode_now(&self, size: Size) -> Result<Arc<Image>, Diagnostic> {
        self.pass.totals.add_pixels(size.area());
        if let Some(limit) = self.pass.totals.passed_limit() {
            return Err(fault!("it is past the limit of {limit}; split the atlas"));
        }
        self.open.pixels.whole_image()
    }

    fn regions(&mut self, page: &PageFile) {
        let page_hash = match page.read() {
            Ok(page_file) => page_file.hash,
            Err(fault) => return self.holdings.faults.push(fault),
        };
        for (number, region @ Region { image, .. }) in (0..).zip(self.open.file.regions()) {
            if self.pass.map_names.kind_of(names::without_png(&image.name)) != self.pass.map {
                continue;
            }
            let (settings, hash) =
                (inherited::settings(region, self.pass.options), super::hash_with(page_hash, region));
            let source =
                self.source(image.name.as_str().into(), Part::Region(number), Size::new(image.src_w, image.src_h));
            let source = Source { settings: Some(Box::new(settings)), hash, ..source };
            match self.refuse_slice(&source) {
                Ok(()) => self.holdings.sources.push(source),
                Err(fault) => self.holdings.faults.push(source.fault(fault)),
            }
        }
    }

    fn refuse_slice(&self, region: &Source) -> Result<(), Diagnostic> {
        let mut settings = SpriteSettings::default();
        if self.pass.rules.concern_files {
            self.pass.rules.apply(&region.aliases(), &mut settings);
        }
        if self.cutting(&settings) == Cutting::None { Ok(()) } else { Err(unsliceable("a region of an atlas")) }
    }

    fn numbered(&self, number: u32, part: Part, size: Size) -> Source<'a> {
        self.source(format!("{}_{number}.png", self.open.file.stem()).into(), part, size)
    }

    fn source(&self, path: Cow<'a, str>, part: Part, size: Size) -> Source<'a> {
        let (file, file_index) = (self.open.file, self.open.index);
        let hash = if part == Part::Whole { self.hash } else { self.hash_with(part) };
        Source { path, is_name_trimmed: false, file, file_index, part, settings: None, size, hash }
    }

    fn hash_with(&self, more: impl std::fmt::Debug) -> u128 {
        super::hash_with(self.hash, more)
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.holdings.warnings.push(warning.in_file(&self.open.file.file).of_sprite(&self.open.file.path));
    }
}

fn unsliceable(what: &str) -> Diagnostic {
    fault!("{what} cannot be sliced; give it a rule with slice = false")
}
