//! Reads one file and finds the sources that it holds. Only islands and nine-patches must be decoded for that.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use super::file::Content;
use super::open::{OpenFile, Pixels};
use super::pass::{FileTag, Pass, ProbeResult};
use super::shared_reads::{ImageAndHeaders, ReadImage};
use super::sheet::nine_patch::{self, Outline};
use super::sheet::{grid, islands};
use super::{Part, Source, hash_with};
use crate::config::SpriteSettings;
use crate::decode::{self, Encoded, FileHeaders, FilePart, FrameFacts, LayerChoice};
use crate::import::InputPage;
use crate::model::{ColorKey, ColorProfile, Cutting, Diagnostic, Grid, Image, InputType, Size, Split, diagnostic};
use crate::support::names;

impl Pass<'_> {
    /// Reads a file if it belongs to this pass. Its bytes stay in `open`, and its sources or faults go to `found`.
    pub fn read<'a>(self, open: &mut OpenFile<'a>, found: &mut ProbeResult<'a>) {
        let file = open.file;
        let mut reader = FileReader { pass: self, open, found, file_hash: 0 };
        let result = match &file.content {
            Content::Regions(page, _) => return reader.add_regions(page),
            _ if !self.covers(file.picture_stem(self.options)) => return,
            Content::Image(kind) => reader.read_image_file(*kind),
            Content::Memory(image) => reader.read_memory_image(image),
            Content::Faulty(fault) => Err(Diagnostic::clone(fault)),
        };
        if let Err(fault) = result {
            found.faults.push(file.locate(fault));
        }
    }
}

/// Finds the sources in one file.
struct FileReader<'r, 'a> {
    pass: Pass<'r>,
    open: &'r mut OpenFile<'a>,
    found: &'r mut ProbeResult<'a>,
    /// A hash of everything that decides the file's pixels. The hashes of its sources derive from it.
    file_hash: u128,
}

impl<'a> FileReader<'_, 'a> {
    /// Reads an image file, parses its header, and adds its sources.
    fn read_image_file(&mut self, kind: InputType) -> Result<(), Diagnostic> {
        let settings = self.pass.settings_of(self.open.file);
        let only = settings.layers.as_deref().unwrap_or_default();
        let hidden = settings.hide_layers.as_deref().unwrap_or_default();

        let layers = LayerChoice { only, hidden, split: settings.split.unwrap_or(Split::None) };
        let key = self.pass.color_key(&settings);
        // Maps hold numbers rather than colours, whatever their files say.
        let converts = self.pass.is_for_sprites() && self.pass.options.color_profile == ColorProfile::Srgb;
        let read = || self.read_bytes_and_header(kind, layers, key, converts);
        let (image, headers) = match self.pass.shared_reads {
            Some(shared) => {
                let how = (layers, key, converts, &self.pass.options.input_types, self.open.file.is_input);
                let how = BuildHasherDefault::<DefaultHasher>::default().hash_one(how);
                shared.get_or_read((self.open.file.disk_path.clone(), how), read)?
            }
            None => read()?,
        };
        self.pass.totals.add_bytes(image.length);
        self.file_hash = image.hash;
        self.open.hash = Some(image.content_hash);
        self.open.pixels = Pixels::Encoded(image);
        if self.pass.is_for_sprites()
            && !converts
            && headers.profile.as_ref().is_some_and(|profile| profile.deserves_warning())
        {
            self.found.unconverted_files.push(&self.open.file.path);
        }
        self.pass.totals.add_file(&headers)?;
        for glob in only.iter().chain(hidden) {
            if headers.found_layers.contains(glob) {
                self.found.matched_layer_globs.push(glob.clone());
            } else {
                self.found.unmatched_layer_globs.push(glob.clone());
            }
        }
        self.add_sources(headers, &settings)
    }

    /// Reads the file's bytes and its header. If it `converts`, decoding will give sRGB.
    fn read_bytes_and_header(
        &self,
        kind: InputType,
        layers: LayerChoice,
        key: ColorKey,
        converts: bool,
    ) -> Result<ImageAndHeaders, Diagnostic> {
        let bytes = self.open.file.read()?;
        let length = bytes.len();
        let kind = self.type_to_read(kind, &bytes);
        let content_hash = xxh3_128(&bytes);
        let mut hash = content_hash;
        if kind != InputType::Png {
            hash = hash_with(hash, (kind, layers));
        }
        let is_read_as_apng = kind == InputType::Png && InputType::Apng.is_among(&self.pass.options.input_types);
        let kind = if is_read_as_apng { InputType::Apng } else { kind };
        let (mut encoded, headers) = Encoded::open(bytes, kind, layers)?;
        if key != ColorKey::None {
            if encoded.is_drawing() {
                return Err(cannot_have_key("an SVG"));
            }
            if key == ColorKey::Corner && layers.split != Split::Slices && !headers.parts.is_empty() {
                return Err(diagnostic!(
                    UnsupportedFile,
                    "its layers have no corner in common; give `color-key` a colour"
                ));
            }
            encoded.color_key = key;
            hash = hash_with(hash, key);
        }
        if converts && let Some(profile) = &headers.profile {
            encoded.convert_to_srgb(profile)?;
            hash = hash_with(hash, ColorProfile::Srgb);
        }
        Ok((Arc::new(ReadImage::new(encoded, hash, content_hash, length)), headers))
    }

    /// The type that a file is read as. A file of another type than its name says counts as what it is, if that type
    /// is switched on or the file is itself an input.
    fn type_to_read(&self, named_kind: InputType, bytes: &[u8]) -> InputType {
        match decode::type_by_content(bytes) {
            Some(InputType::Apng) | None => named_kind,
            Some(kind) if kind.is_among(&self.pass.options.input_types) || self.open.file.is_input => kind,
            Some(_) => named_kind,
        }
    }

    /// Adds the sources of an image that was handed to the library.
    fn read_memory_image(&mut self, image: &Arc<Image>) -> Result<(), Diagnostic> {
        let settings = self.open.file.reading_settings(self.pass.rules);
        let key = self.pass.color_key(&settings);
        let mut image = Arc::clone(image);
        if key != ColorKey::None {
            key.apply(Arc::make_mut(&mut image));
        }
        self.file_hash = xxh3_128_with_seed(image.bytes(), image.size.w.into());
        self.open.pixels = Pixels::decoded(Arc::clone(&image), None);
        self.add_sources(FileHeaders { size: image.size, ..FileHeaders::default() }, &settings)
    }

    /// Adds the image as a whole, as frames, parts, a nine-patch, cells or islands, whichever the settings call for.
    fn add_sources(&mut self, headers: FileHeaders, settings: &SpriteSettings) -> Result<(), Diagnostic> {
        let FileHeaders { size, frames, parts, tags, has_unread_frames, warnings, .. } = headers;
        let file = self.open.file;
        self.open.size = size;
        for warning in warnings {
            self.warn(warning);
        }
        if has_unread_frames {
            self.found.animated_pngs.push(&file.path);
        }

        let cutting = self.pass.cutting(settings);
        let is_animated = frames.len() > 1;
        // A map loses its frame later, once it is known whether its sprite had one.
        if self.pass.options.nine_patch
            && self.pass.is_for_sprites()
            && !is_animated
            && let Some(stem) = file.stem_of_nine_patch()
            && let Some(nine_patch) = self.read_nine_patch(stem, size)?
        {
            if cutting != Cutting::None {
                return Err(cannot_be_sliced("a nine-patch"));
            }
            self.found.sources.push(nine_patch);
            return Ok(());
        }
        match cutting {
            Cutting::None => {
                if parts.is_empty() {
                    self.add_frames(size, &frames)?;
                } else {
                    self.add_parts(&parts)?;
                }
                let file_index = self.open.index;
                let part_count = parts.len() as u32;
                self.found.tags.extend(tags.into_iter().map(|tag| FileTag { file_index, tag, part_count }));
                Ok(())
            }
            _ if !parts.is_empty() => Err(cannot_be_sliced("a file that is split")),
            Cutting::Islands if self.open.drawing().is_some() => Err(cannot_be_sliced("the islands of an SVG")),
            _ if is_animated => Err(cannot_be_sliced("a file with frames")),
            Cutting::Grid(grid) => self.add_cells(grid, size),
            Cutting::Islands => self.add_islands(size),
        }
    }

    /// Adds a source for each frame of an animated file, or one for the whole of a still image.
    fn add_frames(&mut self, size: Size, frames: &[FrameFacts]) -> Result<(), Diagnostic> {
        if frames.len() <= 1 {
            let mut whole = self.new_source(self.open.file.path.as_str().into(), Part::Whole, size);
            whole.settings = frames.first().map(settings_of);
            self.found.sources.push(whole);
            return Ok(());
        }
        self.pass.totals.add_parts(frames.len() as u64)?;
        for (number, facts) in (0..).zip(frames) {
            let mut frame = self.numbered_source(number, Part::Frame(number), size);
            frame.settings = Some(settings_of(facts));
            self.found.sources.push(frame);
        }
        Ok(())
    }

    /// Adds a source for each frame of each layer or slice, such as `hero/helmet.png` or `hero/helmet_3.png`.
    fn add_parts(&mut self, parts: &[FilePart]) -> Result<(), Diagnostic> {
        self.pass.totals.add_parts(parts.iter().map(|part| part.frames.len() as u64).sum())?;
        let stem = self.open.file.stem();
        for (index, FilePart { path, frames }) in (0..).zip(parts) {
            for (number, facts) in (0..).zip(frames) {
                let frame = (frames.len() > 1).then_some(number);
                let ending = frame.map(|number| format!("_{number}")).unwrap_or_default();
                let name = format!("{stem}/{path}{ending}.png");
                let mut source = self.new_source(name.into(), Part::Split(index, frame), facts.size);
                source.settings = Some(settings_of(facts));
                self.found.sources.push(source);
            }
        }
        Ok(())
    }

    /// Adds a source for each cell of a grid over the image.
    fn add_cells(&mut self, grid: Grid, size: Size) -> Result<(), Diagnostic> {
        let cells = grid::Cells::new(grid, size)?;
        self.pass.totals.add_parts(cells.count().into())?;
        // The cells are counted as sprites, but the pixels between them are decoded too.
        self.pass.totals.add_pixels(size.area() - cells.total_area());
        self.open.covered = Some(cells.covered);
        self.file_hash = hash_with(self.file_hash, cells.covered);
        for number in 0..cells.count() {
            let rect = cells.rect(number);
            self.found.sources.push(self.numbered_source(number, Part::Cell(rect), rect.size()));
        }
        Ok(())
    }

    /// Decodes the image, and adds a source for each group of touching pixels.
    fn add_islands(&mut self, size: Size) -> Result<(), Diagnostic> {
        let of_rule = self.open.file.all_settings(self.pass.rules).trim_threshold;
        let threshold = of_rule.unwrap_or(self.pass.options.trim_threshold);
        let image = self.decode_now(size)?;
        let islands = islands::find(&image, threshold)?;
        self.pass.totals.add_parts(islands.rects().count() as u64)?;
        self.file_hash = hash_with(self.file_hash, threshold);
        for (number, rect) in (0..).zip(islands.rects()) {
            self.found.sources.push(self.numbered_source(number, Part::Island(number, rect), rect.size()));
        }
        self.open.pixels = Pixels::decoded(image, Some(islands));
        Ok(())
    }

    /// Decodes a `.9.png`, and returns what is inside its frame as a source with the borders that the frame marks.
    /// Returns `None` if it has no frame, and so is a plain image.
    fn read_nine_patch(&mut self, stem: &str, size: Size) -> Result<Option<Source<'a>>, Diagnostic> {
        let Some(inside) = nine_patch::inside_frame(size) else { return Ok(None) };
        let image = self.decode_now(size)?;
        let outline = nine_patch::read_outline(&image);
        self.open.pixels = Pixels::decoded(image, None);
        let marks = match outline {
            Outline::Frame(marks) => marks,
            Outline::Stained { edge, pixel } => {
                let cause = format!("pixel {pixel} of its {edge} edge is not black, so it is packed as a plain image");
                self.warn(diagnostic!(MarksIgnored, "{cause}; mark a nine-patch with opaque black on transparency"));
                return Ok(None);
            }
            Outline::Art => return Ok(None),
        };
        if marks.has_ignored_marks {
            self.warn(diagnostic!(MarksIgnored, "an edge of its frame has several marks, and only the first counts"));
        }
        let mut source = self.new_source(format!("{stem}.png").into(), Part::Inside(inside), inside.size());
        source.settings = Some(Box::new(SpriteSettings {
            nine_slice: Some(marks.borders),
            content: marks.content,
            ..SpriteSettings::default()
        }));
        Ok(Some(source))
    }

    /// Decodes the whole image if the limits allow it. The caller keeps it, so that the file is not decoded twice.
    fn decode_now(&self, size: Size) -> Result<Arc<Image>, Diagnostic> {
        self.pass.totals.add_held_pixels(size.area());
        if let Some(limit) = self.pass.totals.exceeded_limit() {
            return Err(diagnostic!(PastLimit, "it is past the limit of {limit}; split the atlas"));
        }
        self.open.pixels.whole_image()
    }

    /// Adds a source for each region of an existing atlas that belongs to this pass.
    fn add_regions(&mut self, page: &InputPage) {
        let page_hash = match page.content_hash() {
            Ok(hash) => hash_with(hash, &page.facts),
            Err(fault) => {
                self.found.faults.push(fault);
                return;
            }
        };
        for (number, region) in (0..).zip(self.open.file.regions()) {
            let name = region.image.name.as_str();
            if !self.pass.covers(names::without_png(name)) {
                continue;
            }
            let mut source = self.new_source(name.into(), Part::Region(number), region.canvas_size());
            source.settings = Some(Box::new(region.sprite_settings(self.pass.options)));
            source.hash = hash_with(page_hash, region);
            match self.check_region(&source) {
                Ok(()) => self.found.sources.push(source),
                Err(fault) => self.found.faults.push(source.locate(fault)),
            }
        }
    }

    /// Fails if the options or a rule ask for a region to be sliced, or give it a colour key.
    fn check_region(&self, region: &Source) -> Result<(), Diagnostic> {
        let mut settings = SpriteSettings::default();
        if self.pass.rules.has_file_keys {
            self.pass.rules.apply(&region.aliases(), &mut settings);
        }
        if self.pass.cutting(&settings) != Cutting::None {
            return Err(cannot_be_sliced("a region of an atlas"));
        }
        if self.pass.color_key(&settings) != ColorKey::None {
            return Err(cannot_have_key("a region of an atlas"));
        }
        Ok(())
    }

    /// A source that is named after the file and a number, such as `run_3.png`.
    fn numbered_source(&self, number: u32, part: Part, size: Size) -> Source<'a> {
        self.new_source(format!("{}_{number}.png", self.open.file.stem()).into(), part, size)
    }

    /// A source for a part of this file, without settings.
    fn new_source(&self, path: Cow<'a, str>, part: Part, size: Size) -> Source<'a> {
        Source {
            path,
            is_name_trimmed: false,
            file: self.open.file,
            file_index: self.open.index,
            part,
            settings: None,
            drawing: self.open.drawing().cloned(),
            size,
            hash: if part == Part::Whole { self.file_hash } else { hash_with(self.file_hash, part) },
        }
    }

    /// Records a warning about this file.
    fn warn(&mut self, warning: Diagnostic) {
        self.found.warnings.push(self.open.file.locate(warning));
    }
}

/// The settings that a frame has from its file.
fn settings_of(facts: &FrameFacts) -> Box<SpriteSettings> {
    let FrameFacts { duration, pivot, nine_slice, marks, .. } = facts.clone();
    Box::new(SpriteSettings { duration, pivot, nine_slice, marks, ..SpriteSettings::default() })
}

/// The error for a colour key on something that cannot have one. `what` names it, as in "an SVG".
fn cannot_have_key(what: &str) -> Diagnostic {
    diagnostic!(UnsupportedFile, "{what} cannot have a colour key; give it a rule with `color-key = false`")
}

/// The error for slicing something that cannot be sliced. `what` names it, as in "a nine-patch".
fn cannot_be_sliced(what: &str) -> Diagnostic {
    diagnostic!(InvalidSlice, "{what} cannot be sliced; give it a rule with `slice = false`")
}
