//! The description to data files. Each format is a module of `formats/`, and here is the table that they form.

mod abilities;
mod audit;
mod custom;
mod fields;
mod formats;
pub(crate) mod index_file;
pub(crate) mod layout_file;
mod losses;
mod page_needs;
#[cfg(feature = "lua")]
mod script;
mod shapes;
mod shared;
mod text;
pub(crate) mod viewer;

use rayon::prelude::*;

pub(crate) use self::abilities::allows_srgb;
use self::audit::Audit;
pub(crate) use self::custom::Custom;
use self::formats::Exporter;
pub(crate) use self::shared::{Merged, SharedFolder};
use self::viewer::PreviewPage;
use crate::config::Options;
use crate::model::{Description, Diagnostic, Error, ErrorKind, File, Format, PageDescription, Result};
use crate::source::Source;
use crate::source::animation::Sequence;

fn exporter(format: Format) -> Exporter {
    match format {
        Format::Mlem => formats::mlem::EXPORTER,
        Format::Json => formats::json::EXPORTER,
        Format::Rust => formats::rust::EXPORTER,
        Format::Pixi => formats::pixi::EXPORTER,
        Format::JsonHash => formats::texture_packer::HASH,
        Format::JsonArray => formats::texture_packer::ARRAY,
        Format::Phaser => formats::phaser::EXPORTER,
        Format::Libgdx => formats::libgdx::EXPORTER,
        Format::Spine => formats::spine::EXPORTER,
        Format::Sparrow => formats::sparrow::EXPORTER,
        Format::Cocos => formats::cocos::EXPORTER,
        Format::Godot => formats::godot::EXPORTER,
        Format::Css => formats::css::EXPORTER,
        Format::Love => formats::love::EXPORTER,
        Format::Html => formats::html::EXPORTER,
        Format::Unity => formats::unity::EXPORTER,
        Format::Defold => formats::defold::INFO,
        Format::Unreal => formats::unreal::EXPORTER,
        Format::MonogameExtended => formats::monogame_extended::EXPORTER,
        Format::Tiled => formats::tiled::EXPORTER,
        Format::C => formats::c_header::EXPORTER,
    }
}

/// One for each kind of file that these formats write.
fn exporters(chosen: &[Format]) -> impl Iterator<Item = Exporter> {
    let second = chosen.contains(&Format::Defold).then_some(formats::defold::ATLAS);
    chosen.iter().map(|&format| exporter(format)).chain(second)
}

/// Whether what is in the output folder is an input of these formats.
pub(crate) fn share_files(formats: &[Format]) -> bool {
    exporters(formats).any(|exporter| exporter.is_shared())
}

/// The exporters of one atlas, known to agree with its options and with each other.
pub(crate) struct Exporters {
    formats: Vec<Exporter>,
    pub customs: Vec<Custom>,
    /// The clockwise rotation, in degrees, of a sprite that is rotated.
    pub rotation: u32,
    /// The output folder's path from the root of the engine's project, if a format needs that and there is one.
    pub folder_in_project: Option<String>,
}

impl Exporters {
    pub fn new(options: &Options, closures: &[Custom]) -> Result<Self> {
        let rotation = abilities::check(options).map_err(|fault| Error::new(ErrorKind::Options, fault))?;
        let mut formats: Vec<Exporter> = exporters(&options.format).collect();
        if options.preview.is_some() && !options.format.contains(&Format::Html) {
            formats.push(exporter(Format::Html));
        }
        let mut customs = Vec::new();
        for path in &options.script {
            customs.push(Custom::from_script(path)?);
        }
        customs.extend_from_slice(closures);
        custom::check_extensions(&formats, &customs, options).map_err(|fault| Error::new(ErrorKind::Export, fault))?;
        let in_project = options.format.contains(&Format::Defold).then_some(&options.output);
        let folder_in_project = in_project.and_then(|output| formats::defold::folder_in_project(output));
        Ok(Self { formats, customs, rotation, folder_in_project })
    }

    pub fn need_pages_of_one_size(&self) -> bool {
        self.formats.iter().any(|format| format.abilities.pages.of_one_size)
    }

    pub fn allow_trim(&self) -> bool {
        self.formats.iter().all(|format| format.abilities.pages.allows_trim)
    }

    pub fn check(
        &self,
        atlas: &str,
        sources: &[Source],
        sequences: &[Sequence],
        options: &Options,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        let mut audit = Audit { atlas, sources, sequences, options, faults: Vec::new(), warnings };
        abilities::check_shapes(&mut audit, !self.customs.is_empty());
        abilities::warn_of_premultiplied_alpha(&mut audit);
        if self.customs.is_empty() {
            losses::warn(&mut audit);
        }
        for format in &self.formats {
            (format.check)(&mut audit);
        }
        Error::unless_empty(ErrorKind::Export, audit.faults)
    }

    /// Every data file but the previews and the shared ones.
    pub fn export(&self, description: &Description) -> Result<Vec<File>> {
        let folder = self.folder_in_project.as_deref().unwrap_or("/");
        let mut files: Vec<File> =
            self.formats.par_iter().flat_map_iter(|format| format.files(description, folder)).collect();
        files.extend(formats::pixi::marked_copy(description));
        for custom in &self.customs {
            for PageDescription { stem, atlas, images } in &description.pages {
                let bytes = (custom.export)(images, atlas)?;
                files.push(File::new(format!("{stem}.{}", custom.extension), bytes));
            }
        }
        Ok(files)
    }

    pub fn share_files(&self) -> bool {
        self.formats.iter().any(Exporter::is_shared)
    }

    /// The files that are shared with another program, at every scale.
    pub fn merge(&self, descriptions: &[Description], folder: &SharedFolder) -> Result<Merged> {
        let mut merged = Merged::default();
        for format in &self.formats {
            format.merge(descriptions, folder, &mut merged)?;
        }
        Ok(merged)
    }

    /// Of the data files that each page has for itself.
    pub fn suffixes_of_pages(&self) -> Vec<String> {
        let formats = self.formats.iter().filter(|format| format.is_per_page()).map(|format| format.suffix.to_owned());
        formats.chain(self.customs.iter().map(|custom| format!(".{}", custom.extension))).collect()
    }

    pub fn has_preview(&self) -> bool {
        self.formats.iter().any(Exporter::is_preview)
    }

    pub fn preview(&self, description: &Description, pages: &[PreviewPage]) -> Vec<File> {
        self.formats.iter().filter_map(|format| format.preview(description, pages)).collect()
    }
}
