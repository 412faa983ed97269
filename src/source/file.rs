//! A file of art that has been found, and not yet read.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::xxh3_128;

use crate::config::{Options, RuleSet, SpriteSettings};
use crate::decode;
use crate::import::{PageFacts, Region, StatedAnimation};
use crate::model::{Diagnostic, Image, InputType};
use crate::support::names::split_number;
use crate::support::{files, limits, names};

pub(crate) struct SourceFile {
    /// The path inside the input folder. For regions, it is the top folder that their names share, with its `/`.
    pub path: String,
    /// How much of the path `prefix-folder` has put before that.
    pub(super) prefix_length: usize,
    /// What messages name.
    pub file: PathBuf,
    pub(super) content: Content,
}

pub(super) enum Content {
    Image(InputType),
    Memory(Arc<Image>),
    /// Regions of an existing atlas, whose data file is `file`.
    Regions(Arc<PageFile>, Vec<Region>),
    /// It cannot be packed. It goes on with the others, so that one run reports every fault.
    Faulty(Box<Diagnostic>),
}

impl SourceFile {
    pub(super) fn new(path: String, file: impl Into<PathBuf>, content: Content) -> Self {
        Self { path, prefix_length: 0, file: file.into(), content }
    }

    pub(super) fn faulty(path: String, file: &Path, cause: impl Into<Diagnostic>) -> Self {
        Self::new(path, file, Content::Faulty(Box::new(cause.into())))
    }

    /// The type of a file on the disk that is an image.
    pub fn kind(&self) -> Option<InputType> {
        if let Content::Image(kind) = self.content { Some(kind) } else { None }
    }

    /// The direct subfolder of its input that it is in.
    pub fn subfolder(&self) -> Option<&str> {
        names::top_folder(&self.path[self.prefix_length..])
    }

    /// The path without its extension.
    pub fn stem(&self) -> &str {
        if self.kind().is_some() { names::split_extension(&self.path).0 } else { names::without_png(&self.path) }
    }

    /// `button` for `button.9.png`.
    pub fn stem_of_nine_patch(&self) -> Option<&str> {
        names::strip_ending(&self.path, ".9.png")
    }

    /// What the files of its maps are named after.
    pub(super) fn picture_stem(&self, options: &Options) -> &str {
        self.stem_of_nine_patch().filter(|_| options.nine_patch).unwrap_or(self.stem())
    }

    pub(super) fn regions(&self) -> &[Region] {
        if let Content::Regions(_, regions) = &self.content { regions } else { &[] }
    }

    pub(super) fn page(&self) -> Option<&PageFile> {
        if let Content::Regions(page, _) = &self.content { Some(page) } else { None }
    }

    /// The paths of its sprites, as far as they are known without reading it, each with its stem.
    pub(super) fn listed_paths(&self) -> impl Iterator<Item = (&str, &str)> {
        let own = (!matches!(self.content, Content::Regions(..))).then(|| (self.path.as_str(), self.stem()));
        let regions = self.regions().iter().map(|region| region.image.name.as_str());
        let regions = regions.map(|name| (name, names::without_png(name)));
        own.into_iter().chain(regions)
    }

    /// Adds what a glob may call one of its paths. It may leave out what `prefix-folder` adds.
    pub(super) fn add_aliases<'a>(&self, path: &'a str, stem: &'a str, aliases: &mut Vec<&'a str>) {
        for alias in [path, stem].into_iter().chain(split_number(stem).map(|numbered| numbered.name)) {
            aliases.push(alias);
            aliases.extend(alias.get(self.prefix_length..).filter(|_| self.prefix_length > 0));
        }
    }

    /// What the rules for the whole file say of how it is read.
    pub(super) fn settings(&self, rules: &RuleSet) -> SpriteSettings {
        let (mut aliases, mut settings) = (Vec::new(), SpriteSettings::default());
        if rules.concern_files {
            self.add_aliases(&self.path, self.stem(), &mut aliases);
            rules.apply(&aliases, &mut settings);
        }
        settings
    }

    pub(super) fn fault(&self, fault: Diagnostic) -> Diagnostic {
        fault.in_file(&self.file).of_sprite(&self.path)
    }
}

/// A page of an existing atlas. It is read and decoded once, even where its regions go to several atlases.
pub(super) struct PageFile {
    pub path: PathBuf,
    pub facts: PageFacts,
    /// All those of its data file.
    pub animations: Arc<[StatedAnimation]>,
    file: OnceLock<Result<PageBytes, Diagnostic>>,
    image: OnceLock<Result<Image, Diagnostic>>,
}

pub(super) struct PageBytes {
    bytes: Vec<u8>,
    /// Of the bytes and the facts.
    pub hash: u128,
}

impl PageFile {
    pub fn new(path: PathBuf, facts: PageFacts, animations: Arc<[StatedAnimation]>) -> Self {
        Self { path, facts, animations, file: OnceLock::new(), image: OnceLock::new() }
    }

    pub fn read(&self) -> Result<&PageBytes, Diagnostic> {
        let file = self.file.get_or_init(|| {
            let bytes = files::read_bytes(&self.path, limits::IMAGE_FILE_BYTES)?;
            Ok(PageBytes { hash: super::hash_with(xxh3_128(&bytes), &self.facts), bytes })
        });
        file.as_ref().map_err(|fault| fault.clone().in_file(&self.path))
    }

    pub fn decode(&self) -> Result<&Image, Diagnostic> {
        let file = self.read()?;
        let image = self.image.get_or_init(|| decode::page::decode(file.bytes.clone(), &self.path));
        image.as_ref().map_err(|fault| fault.clone().in_file(&self.path))
    }
}
