//! The description to data files: one file for each format, and here the table that they form.

mod audit;
mod cocos;
mod css;
mod frames;
mod godot;
mod html;
mod json;
mod libgdx;
mod love;
mod mlem;
mod phaser;
mod pixi;
mod rust;
#[cfg(feature = "lua")]
mod script;
mod sparrow;
mod spine;
mod text;
mod texture_packer;

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;

use self::audit::Audit;
use crate::config::Options;
use crate::model::{Alpha, Atlas, AtlasImage, Description, Error, ErrorKind, File, Format, PageDescription, Result};
use crate::source::Source;
use crate::source::animation::Sequence;

/// What a format can express, and how it is written.
struct Exporter {
    /// What follows the stem in the file's name.
    suffix: &'static str,
    turn: Turn,
    /// Finds the names and data that the format cannot hold. Writing cannot fail after it.
    check: fn(&mut Audit),
    write: Writer,
}

/// The quarter turns that a format can express.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    Never,
    Clockwise,
    CounterClockwise,
    Either,
}

enum Writer {
    PerPage(fn(&mut String, &Description, &PageDescription) -> fmt::Result),
    PerAtlas(fn(&mut String, &Description) -> fmt::Result),
    /// Files in a folder, as pairs of a path inside it and a text.
    Folder(fn(&Description) -> Vec<(String, String)>),
    /// One file that holds the pages too, so it waits for them.
    Preview(fn(&mut String, &Description, &[File]) -> fmt::Result),
}

fn exporter(format: Format) -> Exporter {
    match format {
        Format::Mlem => mlem::EXPORTER,
        Format::Json => json::EXPORTER,
        Format::Rust => rust::EXPORTER,
        Format::Pixi => pixi::EXPORTER,
        Format::JsonHash => texture_packer::HASH,
        Format::JsonArray => texture_packer::ARRAY,
        Format::Phaser => phaser::EXPORTER,
        Format::Libgdx => libgdx::EXPORTER,
        Format::Spine => spine::EXPORTER,
        Format::Sparrow => sparrow::EXPORTER,
        Format::Cocos => cocos::EXPORTER,
        Format::Godot => godot::EXPORTER,
        Format::Css => css::EXPORTER,
        Format::Love => love::EXPORTER,
        Format::Html => html::EXPORTER,
    }
}

type Export = dyn Fn(&[AtlasImage], &Atlas) -> Result<Vec<u8>> + Send + Sync;

/// The user's own exporter, called for each page: a closure or a script.
#[derive(Clone)]
pub(crate) struct Custom {
    /// How a message names it.
    pub label: String,
    pub extension: String,
    /// What decides its output, for the cache. A closure has nothing of the kind.
    pub cache_key: Option<String>,
    pub export: Arc<Export>,
}

#[cfg(not(feature = "lua"))]
mod script {
    use super::{Custom, Error, ErrorKind, Result};

    pub(super) fn load(path: &std::path::Path) -> Result<Custom> {
        let cause = "this build of atlasmith has no Lua; turn on its feature `lua`, or export with a closure";
        Err(Error::at(ErrorKind::Export, path, cause))
    }
}

/// The exporters of one atlas, known to agree with its options and with each other.
pub(crate) struct Exporters {
    formats: Vec<Exporter>,
    pub customs: Vec<Custom>,
    /// The clockwise turn, in degrees, of a sprite that is turned.
    pub rotation: u32,
}

impl Exporters {
    pub fn new(options: &Options, closures: &[Custom]) -> Result<Self> {
        let formats: Vec<Exporter> = options.format.iter().map(|&format| exporter(format)).collect();
        if options.alpha == Alpha::Premultiply && options.format.contains(&Format::Css) {
            let message = "css cannot express premultiplied alpha; choose another --alpha or another --format";
            return Err(Error::new(ErrorKind::Options, message));
        }
        let scripts = options.script.iter().map(|path| script::load(path));
        let customs: Vec<Custom> = scripts.chain(closures.iter().cloned().map(Ok)).collect::<Result<_>>()?;
        check_extensions(&formats, &customs)?;
        Ok(Self { formats, customs, rotation: if options.rotate { rotation(&options.format)? } else { 0 } })
    }

    pub fn check(&self, sources: &[Source], sequences: &[Sequence], warnings: &mut Vec<String>) -> Result<()> {
        let mut audit = Audit { sources, sequences, faults: Vec::new(), warnings };
        self.formats.iter().for_each(|format| (format.check)(&mut audit));
        Error::unless_empty(ErrorKind::Export, audit.faults)
    }

    /// Every data file but the previews.
    pub fn export(&self, description: &Description) -> Result<Vec<File>> {
        let of_format = |format: &Exporter| match format.write {
            Writer::PerPage(write) => {
                let file = |page: &PageDescription| format.file(&page.stem, |out| write(out, description, page));
                description.pages.par_iter().map(file).collect()
            }
            Writer::PerAtlas(write) => vec![format.file(&description.stem, |out| write(out, description))],
            Writer::Folder(write) => {
                let file = |(path, text): (String, String)| {
                    File::new(format!("{}{}/{path}", description.stem, format.suffix), text)
                };
                write(description).into_iter().map(file).collect()
            }
            Writer::Preview(_) => Vec::new(),
        };
        let mut files: Vec<File> = self.formats.par_iter().flat_map_iter(of_format).collect();
        for custom in &self.customs {
            for PageDescription { stem, atlas, images } in &description.pages {
                files.push(File::new(format!("{stem}.{}", custom.extension), (custom.export)(images, atlas)?));
            }
        }
        Ok(files)
    }

    pub fn preview(&self, description: &Description, pages: &[File]) -> Vec<File> {
        let file = |format: &Exporter| match format.write {
            Writer::Preview(write) => Some(format.file(&description.stem, |out| write(out, description, pages))),
            _ => None,
        };
        self.formats.iter().filter_map(file).collect()
    }
}

impl AtlasImage {
    /// The columns trimmed on the right.
    fn cut_right(&self) -> u32 {
        self.src_w - self.crop_w - self.crop_x
    }

    /// The rows trimmed at the bottom, from where formats with y up count.
    fn cut_below(&self) -> u32 {
        self.src_h - self.crop_h - self.crop_y
    }
}

impl Description {
    /// The atlas's name, which is the same at every scale.
    fn name(&self) -> &str {
        let is_scaled = self.pages.iter().any(|page| page.atlas.scale != 1.0);
        self.stem.rsplit_once('@').filter(|_| is_scaled).map_or(&self.stem, |(name, _)| name)
    }
}

impl Exporter {
    fn file(&self, stem: &str, write: impl FnOnce(&mut String) -> fmt::Result) -> File {
        File::new(format!("{stem}{}", self.suffix), text::rendered(write))
    }
}

fn rotation(formats: &[Format]) -> Result<u32> {
    let those = |turn| {
        formats
            .iter()
            .filter(|&&format| exporter(format).turn == turn)
            .map(Format::to_string)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let message = match [Turn::Never, Turn::Clockwise, Turn::CounterClockwise].map(those) {
        [never, ..] if !never.is_empty() => {
            format!(
                "{never} cannot express rotation; drop --rotate, or choose other formats, such as --format json,pixi"
            )
        }
        [_, _, counter] if counter.is_empty() => return Ok(90),
        [_, clockwise, _] if clockwise.is_empty() => return Ok(270),
        [_, clockwise, counter] => format!(
            "rotation is clockwise for {clockwise} and counter-clockwise for {counter}; drop --rotate, or pack them apart"
        ),
    };
    Err(Error::new(ErrorKind::Options, message))
}

fn check_extensions(formats: &[Exporter], customs: &[Custom]) -> Result<()> {
    let built_in = formats.iter().map(|format| format.suffix).chain([".png"]);
    let mut taken: Vec<(String, &str)> = built_in.map(|suffix| (suffix.to_owned(), "a built-in format")).collect();
    for Custom { label, extension, .. } in customs {
        let is_plain =
            |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
        let suffix = format!(".{}", extension.to_lowercase());
        let cause = match taken.iter().find(|(other, _)| *other == suffix) {
            _ if extension.len() > 32 || !extension.split('.').all(is_plain) => {
                "is not up to 32 letters, digits and inner dots".to_owned()
            }
            Some((_, owner)) => format!("is taken by {owner}"),
            None => {
                taken.push((suffix, label));
                continue;
            }
        };
        return Err(Error::new(
            ErrorKind::Export,
            format!("{label}: the extension {extension:?} {cause}; set another"),
        ));
    }
    Ok(())
}
