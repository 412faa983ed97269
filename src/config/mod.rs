//! Options, rules and the config file, which all come down to the [`Settings`] of a table.

mod clips;
mod file;
mod globs;
#[cfg(feature = "cli")]
mod groups;
mod options;
mod rules;
mod shapes;
mod table;
mod value;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use clips::Clip;
pub(crate) use clips::ClipSet;
#[cfg(feature = "cli")]
pub(crate) use file::OtherPacker;
pub(crate) use file::{Config, refuse_project};
pub(crate) use globs::Globs;
#[cfg(feature = "cli")]
pub(crate) use groups::grouped_specs;
#[cfg(feature = "cli")]
pub(crate) use options::Spec;
pub(crate) use options::{Options, check_name};
pub use rules::Rule;
pub(crate) use rules::{ContentArea, RuleSet, SpriteSettings};
pub(crate) use shapes::{Hit, Shapes};
pub(crate) use table::option_table;
#[cfg(feature = "cli")]
pub(crate) use value::Shape;
pub(crate) use value::Value;

use crate::model::{Algorithm, Diagnostic, Format, Image, ImageFormat, MapKind, Oversize, fault};
use crate::support::files;

/// The name of the config file that commands look for.
#[cfg(feature = "cli")]
pub(crate) const CONFIG_NAME: &str = "atlasmith.toml";

/// What a user asks for, through a table of the config file, flags or a `Packer`. It is not yet checked as a whole.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub options: Options,
    pub inputs: Vec<PathBuf>,
    /// It stands in for the page of the one data file among the inputs.
    pub page: Option<PathBuf>,
    pub images: Vec<MemoryImage>,
    pub rules: Vec<Rule>,
    pub clips: Vec<Clip>,
    pub subfolders: Vec<Subfolder>,
    /// Where kept layouts are read from, if not from the output folder.
    pub layout_folder: Option<PathBuf>,
    /// Whether flags override a config that keeps its layout. The kept places are the config's, so such a run may add
    /// to them but changes none.
    pub is_one_off: bool,
}

/// One atlas of a `per-folder` table that has settings of its own.
#[derive(Clone, Debug)]
pub(crate) struct Subfolder {
    pub folder: String,
    pub atlas: String,
    /// The table's, with its own laid over them.
    pub settings: Settings,
}

/// An image that a program hands over.
#[derive(Clone, Debug)]
pub(crate) struct MemoryImage {
    pub name: String,
    pub image: Result<Arc<Image>, Diagnostic>,
}

impl Settings {
    /// These settings, and then those of the subfolders.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.subfolders.iter().map(|subfolder| &subfolder.settings))
    }

    /// Changes these settings and those of the subfolders alike.
    pub fn change_all(&mut self, mut change: impl FnMut(&mut Self)) {
        change(self);
        for subfolder in &mut self.subfolders {
            change(&mut subfolder.settings);
        }
    }

    /// The folders and files that the user named.
    pub fn named_paths(&self) -> impl Iterator<Item = &Path> {
        let scripts = self.all().flat_map(|settings| &settings.options.script);
        self.inputs.iter().chain(&self.page).chain(scripts).map(PathBuf::as_path)
    }

    pub fn output_folders(&self) -> impl Iterator<Item = &Path> {
        let options = self.all().map(|settings| &settings.options);
        options.flat_map(|options| options.preview.iter().chain([&options.output])).map(PathBuf::as_path)
    }

    /// Whether the options or any rule ask for pieces.
    fn may_cut(&self) -> bool {
        self.options.pieces || self.rules.iter().any(|rule| rule.settings.shapes.pieces == Some(true))
    }

    /// The options with their lists in order, if they are in range and agree with each other.
    pub fn checked_options(&self) -> Result<Options, Diagnostic> {
        let mut options = self.options.clone();
        options.check_ranges().map_err(|wrong| wrong.expected.prefixed(format_args!("--{}: ", wrong.key)))?;
        refuse_contradictions(&options)?;
        if options.algorithm == Algorithm::Grid && self.may_cut() {
            return Err("a grid has one cell for each sprite; drop --pieces or the grid".into());
        }
        if let Some(Subfolder { folder, .. }) = self.subfolders.first().filter(|_| !options.per_folder) {
            return Err(fault!(
                "the folder `{folder}` has settings, but is no atlas of its own; add per-folder = true"
            ));
        }
        if options.preview.take_if(|preview| files::resolve(preview) == files::resolve(&options.output)).is_some() {
            options.format.push(Format::Html);
        }
        options.make_room_for_the_gpu();
        if options.pot && !options.align.is_power_of_two() {
            return Err("no power of two has whole blocks of this codec; drop --pot, or take astc4x4 or astc8x8".into());
        }
        let mut seen = HashSet::new();
        options.image_format.retain(|&format| seen.insert(format));
        options.map.sort();
        options.format.sort();
        options.format.dedup();
        // Scale 1 comes first, and the others from large to small.
        options.scale.sort_by(|a, b| (*a != 1.0).cmp(&(*b != 1.0)).then(b.total_cmp(a)));
        options.scale.dedup();
        Ok(options)
    }
}

fn refuse_contradictions(options: &Options) -> Result<(), Diagnostic> {
    if options.pot && !options.align.is_power_of_two() {
        return Err(fault!("no power of two is a multiple of {}; change --align, or drop --pot", options.align));
    }
    let (is_grid, own_pages) = (options.algorithm == Algorithm::Grid, options.oversize == Oversize::OwnPage);
    let contradictions = [
        (
            options.flip_y && options.image_format.iter().all(|format| format.codec().is_none()),
            "--flip-y applies to GPU files; add one to --image-format, or drop it",
        ),
        (
            options.quality.is_some()
                && !options.image_format.iter().any(|&format| matches!(format, ImageFormat::WEBP | ImageFormat::JPG)),
            "--quality applies to lossy pages; add --image-format webp or jpg, or drop it",
        ),
        (options.pot_split && !options.pot, "--pot-split applies to powers of two; add --pot"),
        (
            options.keep_layout && is_grid,
            "a grid is in name order, so a new sprite moves others; drop --keep-layout or the grid",
        ),
        (
            own_pages && is_grid,
            "the cells of a grid are all as large as its largest sprite; drop --oversize or the grid",
        ),
        (own_pages && options.single_page, "--oversize own-page adds pages; drop it or --single-page"),
        (
            options.rotate && options.map.iter().any(MapKind::is_normal),
            "engines differ on whether the normals of a rotated sprite turn with it; drop --rotate or the normal map",
        ),
    ];
    contradictions.into_iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, cause)| Err(cause.into()))
}
