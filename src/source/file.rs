//! A file of art that has been found, but not yet read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::{Options, RuleSet, SpriteSettings};
use crate::import::{InputPage, Region};
use crate::model::{Diagnostic, Image, InputType};
use crate::support::files::ReadError;
use crate::support::{files, limits, names};

/// Something among the inputs that yields sprites: an image file, an image in memory, or regions of an existing atlas.
#[derive(Clone)]
pub(crate) struct SourceFile {
    /// The path inside the input folder, from which sprites get their names. For regions, it is the top folder that
    /// their names share, with its `/`.
    pub path: String,
    /// The length of the input folder's own name at the start of `path`, which `prefix-folder` puts there.
    pub(super) prefix_length: usize,
    /// The path on the disk, which messages show. For regions it is their data file, and for an image in memory its
    /// name.
    pub disk_path: PathBuf,
    /// Whether the file is itself an input, rather than found in a folder.
    pub(super) is_input: bool,
    /// Whether the file was found in an overlay.
    pub(super) is_in_overlay: bool,
    pub(super) content: Content,
    /// The bytes of an image file that a program has handed over. They are read in place of `disk_path`.
    pub(super) bytes_in_memory: Option<Arc<[u8]>>,
    /// Whether a `.9` in the name is the number of a frame, as in `run.9.png` beside `run.8.png`.
    pub(super) is_ninth_frame: bool,
}

/// What a [`SourceFile`] stands for.
#[derive(Clone)]
pub(super) enum Content {
    /// An image file of this type.
    Image(InputType),
    /// An image that was handed to the library as pixels.
    Memory(Arc<Image>),
    /// Regions of an existing atlas, and the page that they are on.
    Regions(Arc<InputPage>, Arc<[Region]>),
    /// Something that cannot be packed, and why. It stays among the files, so that one run reports every fault.
    Faulty(Box<Diagnostic>),
}

impl SourceFile {
    pub(super) fn new(path: String, file: impl Into<PathBuf>, content: Content) -> Self {
        Self {
            path,
            prefix_length: 0,
            disk_path: file.into(),
            content,
            bytes_in_memory: None,
            is_input: false,
            is_in_overlay: false,
            is_ninth_frame: false,
        }
    }

    /// A file that cannot be packed. Probing it reports `fault`.
    pub(super) fn faulty(path: String, file: &Path, fault: Diagnostic) -> Self {
        Self::new(path, file, Content::Faulty(Box::new(fault)))
    }

    /// Reads the bytes of an image file.
    pub fn read(&self) -> Result<Vec<u8>, Diagnostic> {
        let limit = limits::IMAGE_FILE_BYTES;
        match &self.bytes_in_memory {
            Some(bytes) if bytes.len() as u64 > limit => Err(ReadError::TooLarge { limit }.into()),
            Some(bytes) => Ok(bytes.to_vec()),
            None => Ok(files::read_bytes(&self.disk_path, limit)?),
        }
    }

    /// The type of the image, if this is an image file.
    pub fn input_type(&self) -> Option<InputType> {
        if let Content::Image(kind) = self.content { Some(kind) } else { None }
    }

    /// The name of the input folder's direct subfolder that the file is in, if it is in one.
    pub fn subfolder(&self) -> Option<&str> {
        names::top_folder(&self.path[self.prefix_length..])
    }

    /// The path inside the input folder, without its extension.
    pub fn stem(&self) -> &str {
        if self.input_type().is_some() { names::split_extension(&self.path).0 } else { names::without_png(&self.path) }
    }

    /// The path without `.9.png`, if the file is named as a nine-patch: `button` for `button.9.png`.
    pub fn stem_of_nine_patch(&self) -> Option<&str> {
        if self.is_ninth_frame { None } else { names::strip_ending(&self.path, ".9.png") }
    }

    /// The path without its extension, and without the `.9` of a nine-patch.
    pub fn plain_stem(&self) -> &str {
        self.stem_of_nine_patch().unwrap_or(self.stem())
    }

    /// The stem by which sprites and maps are paired. It leaves out a nine-patch's `.9` if nine-patches are read.
    pub(super) fn picture_stem(&self, options: &Options) -> &str {
        if options.nine_patch { self.plain_stem() } else { self.stem() }
    }

    /// The regions of an existing atlas that this stands for. An image has none.
    pub(super) fn regions(&self) -> &[Region] {
        if let Content::Regions(_, regions) = &self.content { regions } else { &[] }
    }

    /// The page that the regions are on, if this stands for regions.
    pub(super) fn page(&self) -> Option<&InputPage> {
        if let Content::Regions(page, _) = &self.content { Some(page) } else { None }
    }

    /// The path and the stem of each sprite that is known without reading the file: the file itself, or its regions.
    pub(super) fn listed_paths(&self) -> impl Iterator<Item = (&str, &str)> {
        let own = if self.page().is_none() { Some((self.path.as_str(), self.stem())) } else { None };
        let region_names = self.regions().iter().map(|region| region.image.name.as_str());
        own.into_iter().chain(region_names.map(|name| (name, names::without_png(name))))
    }

    /// Adds the names by which a glob can match one of this file's sprites: its path, its stem, and its stem without a
    /// final number. Each is added once more without the name that `prefix-folder` puts before it.
    pub(super) fn add_aliases<'a>(&self, path: &'a str, stem: &'a str, aliases: &mut Vec<&'a str>) {
        let without_number = names::split_number(stem).map(|numbered| numbered.name);
        for alias in [path, stem].into_iter().chain(without_number) {
            aliases.push(alias);
            if self.prefix_length > 0
                && let Some(without_prefix) = alias.get(self.prefix_length..)
            {
                aliases.push(without_prefix);
            }
        }
    }

    /// What the rules that match the whole file say about how to read it: its slicing and its layers.
    /// Its other fields may be unset.
    pub fn reading_settings(&self, rules: &RuleSet) -> SpriteSettings {
        if rules.has_file_keys { self.all_settings(rules) } else { SpriteSettings::default() }
    }

    /// All that the rules that match the whole file say.
    pub(super) fn all_settings(&self, rules: &RuleSet) -> SpriteSettings {
        let mut aliases = Vec::new();
        self.add_aliases(&self.path, self.stem(), &mut aliases);
        let mut settings = SpriteSettings::default();
        rules.apply(&aliases, &mut settings);
        settings
    }

    /// Marks a diagnostic as being about this file.
    pub(super) fn locate(&self, fault: Diagnostic) -> Diagnostic {
        fault.in_file(&self.disk_path).of_sprite(&self.path)
    }
}
