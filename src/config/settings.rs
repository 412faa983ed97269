//! Everything that one table asks for: its options, inputs, rules and animations.

use std::collections::HashSet;
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Clip, Options, RuleList, conflicts};
use crate::model::{Diagnostic, Format, Image, setting};
use crate::support::files;
use crate::support::sorting::Sorting;

/// What `merge-into` calls the atlas of the files that are in no subfolder.
pub(crate) const LOOSE_FILES: &str = ".";

/// What a user asks for, through a table of the config file, flags or a `Packer`. It is not yet checked as a whole.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub options: Options,
    /// The folders and files of art.
    pub inputs: Vec<PathBuf>,
    /// The image to read in place of the page that the one data file among the inputs names. Users call it `image`.
    pub page: Option<PathBuf>,
    /// The art that a program hands over in memory.
    pub images: Vec<MemoryImage>,
    /// The rules in the order in which they apply, the inherited ones first.
    pub rules: RuleList,
    /// The animations that the user has written by hand.
    pub clips: Vec<Clip>,
    /// The globs of `exclude` that the table states itself, and does not inherit.
    pub own_excludes: Vec<String>,
    /// The subfolders that have settings of their own.
    pub subfolders: Vec<Subfolder>,
    /// For a subfolder, the other subfolder whose atlas takes its files, or [`LOOSE_FILES`].
    pub merge_into: Option<String>,
    /// Where kept layouts are read from, if not from the output folder.
    pub layout_folder: Option<PathBuf>,
    /// Whether flags override a config that keeps its layout. The kept places are the config's, so such a run may add
    /// to them but changes none.
    pub is_one_off: bool,
}

/// One atlas of a `per-folder` table that has settings of its own.
#[derive(Clone, Debug)]
pub(crate) struct Subfolder {
    /// The name of the folder inside the input folder.
    pub folder: String,
    /// The name of its atlas, which is that of the folder unless the user has set `name`.
    pub atlas: String,
    /// The settings of the table, overridden by those of the subfolder.
    pub settings: Settings,
}

/// An image that a program hands over.
#[derive(Clone, Debug)]
pub(crate) struct MemoryImage {
    /// The path that it would have inside an input folder.
    pub name: String,
    /// The art, or what is wrong with it. A setter cannot fail, so the error waits here for the run.
    pub art: Result<MemoryArt, Diagnostic>,
}

/// The form in which a program hands over an image.
#[derive(Clone, Debug)]
pub(crate) enum MemoryArt {
    Pixels(Arc<Image>),
    /// The bytes of a file.
    File(Arc<[u8]>),
}

impl Settings {
    /// These settings, and then those of the subfolders.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        iter::once(self).chain(self.subfolders.iter().map(|subfolder| &subfolder.settings))
    }

    /// Calls `change` on these settings and on those of each subfolder.
    pub fn change_all(&mut self, mut change: impl FnMut(&mut Self)) {
        change(self);
        for subfolder in &mut self.subfolders {
            change(&mut subfolder.settings);
        }
    }

    /// Takes over all that a later `layer` of the config states, such as a target.
    pub(super) fn override_with(&mut self, layer: &Self) {
        self.options.override_with(&layer.options);
        if layer.options.is_set("exclude") {
            self.own_excludes.clear();
        }
        if !layer.inputs.is_empty() {
            self.inputs.clone_from(&layer.inputs);
        }
        if layer.page.is_some() {
            self.page.clone_from(&layer.page);
        }
        if layer.merge_into.is_some() {
            self.merge_into.clone_from(&layer.merge_into);
        }
        self.rules.append(&layer.rules);
        self.add_clips(layer.clips.clone());
    }

    /// Adds animations, which replace the inherited ones of the same names.
    pub(super) fn add_clips(&mut self, clips: Vec<Clip>) {
        self.clips.retain(|inherited| clips.iter().all(|own| own.name != inherited.name));
        self.clips.extend(clips);
    }

    /// Turns the settings of a `per-folder` table into those that one of its subfolders starts from.
    pub(super) fn make_subfolder(&mut self) {
        self.options.per_folder = false;
        for clip in &mut self.clips {
            clip.is_shared = true;
        }
    }

    /// The folders and files that the user has named to be read: the inputs, the overlays, the page and the scripts.
    pub fn named_paths(&self) -> impl Iterator<Item = &Path> {
        let scripts = self.all().flat_map(|settings| &settings.options.script);
        self.inputs.iter().chain(&self.options.overlay).chain(&self.page).chain(scripts).map(PathBuf::as_path)
    }

    /// The folders that the table and its subfolders write to, including those for previews.
    pub fn output_folders(&self) -> impl Iterator<Item = &Path> {
        let all_options = self.all().map(|settings| &settings.options);
        all_options.flat_map(|options| options.preview.iter().chain([&options.output])).map(PathBuf::as_path)
    }

    /// Fails if an option is out of range.
    pub fn check_ranges(&self) -> Result<(), Diagnostic> {
        self.options.check_ranges().map_err(|fault| {
            let key = setting(fault.option().unwrap_or_default());
            fault.prefixed(format_args!("{key}: "))
        })
    }

    /// Puts `options` in the form that the pipeline needs, with lists in a fixed order. They are the table's own, with
    /// what its engines need. Fails if one contradicts another, or a rule.
    pub fn checked(&self, mut options: Options) -> Result<Options, Diagnostic> {
        conflicts::check(&options, self)?;
        // A preview in the output folder is just one more format.
        if options.preview.as_ref().is_some_and(|preview| files::resolve(preview) == files::resolve(&options.output)) {
            options.preview = None;
            options.format.push(Format::Html);
        }
        options.align_to_blocks_and_mipmaps();
        conflicts::check_block_alignment(&options)?;
        normalize_lists(&mut options);
        Ok(options)
    }
}

/// Drops repeats from the options that are lists, and sorts those whose order means nothing.
fn normalize_lists(options: &mut Options) {
    // Data files name the first image format, so these keep their order.
    let mut seen = HashSet::new();
    options.image_format.retain(|&format| seen.insert(format));
    options.map.order();
    options.format.order();
    options.format.dedup();
    // Scale 1 comes first, and the others from large to small.
    options.scale.order_by(|a, b| (*a != 1.0).cmp(&(*b != 1.0)).then(b.total_cmp(a)));
    options.scale.dedup();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{ImageFormat, Spelling};

    #[test]
    fn checking_puts_the_lists_in_order_and_drops_repeats() {
        let options = Options {
            scale: vec![0.5, 2.0, 1.0, 0.5],
            format: vec![Format::Json, Format::Mlem, Format::Json],
            image_format: vec![ImageFormat::WEBP, ImageFormat::JPG, ImageFormat::WEBP],
            ..Options::default()
        };
        let checked = Settings::default().checked(options).unwrap();
        assert_eq!(checked.scale, [1.0, 2.0, 0.5]);
        assert_eq!(checked.format, [Format::Mlem, Format::Json]);
        assert_eq!(checked.image_format, [ImageFormat::WEBP, ImageFormat::JPG]);
    }

    #[test]
    fn a_preview_in_the_output_folder_becomes_a_format() {
        let options = Options { preview: Some("out".into()), ..Options::default() };
        let checked = Settings::default().checked(options).unwrap();
        assert_eq!(checked.preview, None);
        assert!(checked.format.contains(&Format::Html));
    }

    #[test]
    fn an_option_out_of_range_is_named_as_its_user_writes_it() {
        let options = Options { padding: 4000, ..Options::default() };
        let fault = Settings { options, ..Settings::default() }.check_ranges().unwrap_err();
        assert_eq!(fault.code(), "invalid-value");
        assert_eq!(fault.option(), Some("padding"));
        assert_eq!(fault.message(), "--padding: expected 0 to 1024, found 4000");
        assert_eq!(fault.spelt(&Spelling::KEYS).message(), "`padding`: expected 0 to 1024, found 4000");
    }
}
