//! Turns the description of an atlas into data files.
//!
//! Each format is a module of `formats/`, whose [`FormatSpec`] holds all that is known of its engine. The code here and
//! the checks only read those, and know no format by name.

mod checks;
mod custom;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) mod engines;
mod fields;
mod format_check;
mod formats;
mod identifiers;
pub(crate) mod index_file;
pub(crate) mod layout_file;
mod loader;
mod losses;
mod recorded_places;
#[cfg(feature = "lua")]
mod script;
mod settle;
mod shapes;
mod shared;
mod spec;
mod text;
mod typed_names;
pub(crate) mod viewer;

use std::fmt;

pub(crate) use self::checks::{allows_srgb, engines_load};
pub(crate) use self::custom::Custom;
use self::format_check::FormatCheck;
use self::formats::spec_of;
use self::loader::Need;
pub(crate) use self::recorded_places::{RecordedPlace, RecordedPlaces};
#[cfg(feature = "cli")]
pub(crate) use self::settle::formats_of;
pub(crate) use self::settle::{Implied, Settled, add_formats, drop_formats, keeps_layout, settle};
pub(crate) use self::shared::{Merged, SharedFolder};
use self::spec::{FormatSpec, ProjectFile, Writer};
use self::text::rendered;
use self::typed_names::NamedAtlas;
use self::viewer::PreviewPage;
use crate::config::Options;
use crate::model::{
    Description, Diagnostic, Error, ErrorKind, File, Finding, Format, PageDescription, Result, diagnostic, setting,
};
use crate::source::Source;
use crate::source::animation::Sequence;
use crate::support::parallel;

/// Whether one of these formats shares its files with another program, which makes the output folder an input.
pub(crate) fn has_shared_files(formats: &[Format]) -> bool {
    formats.iter().any(|&format| spec_of(format).is_shared())
}

/// Whether a format holds the meshes of sprites.
#[cfg(feature = "cli")]
pub(crate) fn holds_meshes(format: Format) -> bool {
    spec_of(format).shapes.mesh
}

/// Whether the engine of one of these formats loses a sprite that changes its page.
pub(crate) fn ties_sprites_to_pages(formats: &[Format]) -> bool {
    formats.iter().any(|&format| spec_of(format).place_reader().is_some())
}

/// The places that the shared files of such a format give the sprites of an atlas at one scale.
pub(crate) fn recorded_places(
    folder: &SharedFolder,
    options: &Options,
    atlas: &str,
    scale: f64,
) -> Option<RecordedPlaces> {
    let read = options.format.iter().find_map(|&format| spec_of(format).place_reader())?;
    Some(read(folder, options, atlas, scale))
}

/// The built-in formats and the user's exporters of one atlas, known to agree with its options and with each other.
pub(crate) struct Exporters {
    formats: Vec<&'static FormatSpec>,
    /// What the engines of the formats need.
    needs: Vec<Need>,
    /// The user's scripts and closures.
    pub customs: Vec<Custom>,
    /// The clockwise rotation, in degrees, of a sprite that is rotated.
    pub rotation: u32,
    /// The output folder's path from the root of the engine's project, if a format needs that and there is one.
    pub folder_in_project: Option<String>,
}

impl Exporters {
    /// Checks settled options against the chosen formats, and loads the scripts. `closures` are a program's own exporters.
    pub fn new(options: &Options, closures: &[Custom]) -> Result<Self> {
        let wrong_options = |fault| Error::new(ErrorKind::Options, fault);
        checks::check_options(options).map_err(wrong_options)?;
        let rotation = match checks::common_rotation(options) {
            Err(fault) if options.rotate => return Err(wrong_options(fault)),
            // A rule that rotates is refused only once it is known to match a sprite.
            rotation => rotation.unwrap_or(0),
        };

        let mut formats: Vec<&FormatSpec> = options.format.iter().copied().map(spec_of).collect();
        if options.preview.is_some() && !formats.iter().any(|format| format.is_preview()) {
            formats.push(formats::PREVIEW);
        }

        let mut customs = Vec::new();
        for path in &options.script {
            customs.push(Custom::from_script(path)?);
        }
        customs.extend_from_slice(closures);
        custom::check_extensions(&formats, &customs, options).map_err(|fault| Error::new(ErrorKind::Export, fault))?;

        let folder_in_project = project_files(&formats).find_map(|file| (file.folder_in_project)(&options.output));
        Ok(Self { formats, needs: settle::needs_of(options), customs, rotation, folder_in_project })
    }

    /// The warning that an engine does not draw from so many pages as it comes, if one does not.
    pub fn too_many_pages(&self, description: &Description) -> Option<Diagnostic> {
        let count = description.pages.len();
        self.needs.iter().find_map(|need| match *need {
            Need::AtMostPages(most, advice) if count > most => {
                let cause = format!("{} has {count} pages, more than the {most} that {advice}", description.stem);
                Some(diagnostic!(TooManyPages, "{cause}, or raise {}", setting("max-size")))
            }
            _ => None,
        })
    }

    /// Whether a format needs a mark such as `@1x` in the name of the first page's data file at every scale.
    pub fn need_scale_marks(&self) -> bool {
        self.formats.iter().any(|format| matches!(format.writer, Writer::PerPage { needs_scale_mark: true, .. }))
    }

    /// Whether, in one of the formats, the data file of the first page may name those of the other pages.
    pub fn first_page_names_others(&self) -> bool {
        self.formats.iter().any(|format| matches!(format.writer, Writer::PerPage { first_names_others: true, .. }))
    }

    /// The name of a chosen format's engine that is known not to play an animation whose frames are on several pages.
    pub fn engine_that_cannot_play_across_pages(&self) -> Option<&'static str> {
        self.formats.iter().find_map(|format| format.cannot_play_across_pages)
    }

    /// Fails if a format cannot hold a name or the data of a sprite, and warns of what engines would lose or misread.
    /// It needs no pixels, so it comes before anything is decoded. `atlas` is the atlas's name.
    pub fn check(
        &self,
        atlas: &str,
        sources: &[Source],
        sequences: &[Sequence],
        options: &Options,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        let mut checker = FormatCheck { atlas, sources, sequences, options, faults: Vec::new(), warnings };
        // The user's own exporter may hold anything, so with one nothing counts as lost.
        let may_lose = self.customs.is_empty();
        checks::refuse_pieces_of_rules(&mut checker);
        checks::refuse_rotation_of_rules(&mut checker);
        if may_lose {
            checks::warn_of_lost_shapes(&mut checker);
        }
        checks::warn_of_premultiplied_alpha(&mut checker);
        if may_lose {
            losses::warn_of_lost_metadata(&mut checker);
        }
        for format in &self.formats {
            (format.check)(&mut checker);
        }
        for file in project_files(&self.formats) {
            (file.check)(&mut checker);
        }
        Error::unless_empty(ErrorKind::Export, checker.faults)
    }

    /// Makes every data file but the previews, the names and the shared ones. Their order counts for `{hash}`.
    pub fn export(&self, description: &Description) -> Result<Vec<File>> {
        let mut files: Vec<File> = parallel::flat_map(&self.formats, |format| main_files(format, description));
        let folder = self.folder_in_project.as_deref().unwrap_or("/");
        for file in project_files(&self.formats) {
            files.push(text_file(&description.stem, file.suffix, |out| (file.write)(out, description, folder)));
        }
        files.extend(self.formats.iter().filter_map(|format| copy_with_scale_mark(format, description)));
        for custom in &self.customs {
            for PageDescription { stem, atlas, images } in &description.pages {
                let bytes = (custom.export)(images, atlas)?;
                files.push(File::new(format!("{stem}.{}", custom.extension), bytes));
            }
        }
        Ok(files)
    }

    /// Makes the files that hold only names, and cover all `scales`.
    pub fn name_files(&self, scales: &[&Description], options: &Options) -> Vec<File> {
        let atlas = NamedAtlas { scales, formats: &options.format };
        let mut files = Vec::new();
        for format in &self.formats {
            if let Writer::Names(write) = format.writer {
                files.push(text_file(&scales[0].name, format.suffix, |out| write(out, &atlas)));
            }
        }
        files
    }

    /// Whether a format or one of the user's exporters says where the sprites are.
    pub fn hold_places(&self) -> bool {
        self.formats.iter().any(|format| format.holds_places()) || !self.customs.is_empty()
    }

    /// Whether a format shares its files with another program, which makes the output folder an input.
    pub fn has_shared_files(&self) -> bool {
        self.formats.iter().any(|format| format.is_shared())
    }

    /// Makes the files that are shared with another program, by merging every scale into those that `folder` holds.
    pub fn merge(&self, descriptions: &[Description], folder: &SharedFolder) -> Result<Merged> {
        let mut merged = Merged::default();
        for format in &self.formats {
            if let Writer::Shared { merge, .. } | Writer::Folder { merge, .. } = format.writer {
                merge(descriptions, folder, &mut merged)?;
            }
        }
        Ok(merged)
    }

    /// The suffixes of the data files that are written once for each page.
    pub fn per_page_suffixes(&self) -> Vec<String> {
        let mut suffixes = Vec::new();
        for format in &self.formats {
            if let Writer::PerPage { .. } = format.writer {
                suffixes.push(format.suffix.to_owned());
            }
        }
        for custom in &self.customs {
            suffixes.push(format!(".{}", custom.extension));
        }
        suffixes
    }

    /// Whether an HTML preview is to be written.
    pub fn has_preview(&self) -> bool {
        self.formats.iter().any(|format| format.is_preview())
    }

    /// Makes the HTML preview, which holds these encoded pages. The list is empty if none is to be written.
    pub fn preview(&self, description: &Description, pages: &[PreviewPage], findings: &[Finding]) -> Vec<File> {
        let mut files = Vec::new();
        for format in &self.formats {
            if let Writer::Preview(write) = format.writer {
                files.push(text_file(&description.stem, format.suffix, |out| write(out, description, pages, findings)));
            }
        }
        files
    }
}

/// The project files of those formats that have one.
fn project_files(formats: &[&'static FormatSpec]) -> impl Iterator<Item = &'static ProjectFile> {
    formats.iter().filter_map(|&format| format.project_file.as_ref())
}

/// Makes the files of a format's [`Writer`], unless they need more than the description.
fn main_files(format: &FormatSpec, description: &Description) -> Vec<File> {
    match format.writer {
        Writer::PerPage { write, .. } => parallel::map(&description.pages, |page| {
            text_file(&page.stem, format.suffix, |out| write(out, description, page))
        }),
        Writer::PerAtlas(write) => vec![text_file(&description.stem, format.suffix, |out| write(out, description))],
        Writer::Folder { write, .. } => {
            let mut files = write(description);
            for file in &mut files {
                file.path = format!("{}{}/{}", description.stem, format.suffix, file.path);
            }
            files
        }
        Writer::Names(_) | Writer::Shared { .. } | Writer::Preview(_) => Vec::new(),
    }
}

/// Makes the first page's data file again under a name with a mark such as `@1x`, if the format needs one
/// that it lacks.
fn copy_with_scale_mark(format: &FormatSpec, description: &Description) -> Option<File> {
    let Writer::PerPage { write, needs_scale_mark: true, .. } = format.writer else { return None };
    let stem = description.stem_with_scale_mark.as_ref()?;
    Some(text_file(stem, format.suffix, |out| write(out, description, &description.pages[0])))
}

/// A file that is named by a stem and a suffix, and holds what `write` writes.
fn text_file(stem: &str, suffix: &str, write: impl FnOnce(&mut String) -> fmt::Result) -> File {
    File::new(format!("{stem}{suffix}"), rendered(write))
}
