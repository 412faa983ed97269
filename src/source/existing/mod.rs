//! Existing atlases: data files to regions, and regions back to sprites.
//!
//! One file for each format turns text into raw regions. [`raw`] alone judges their numbers and names.

mod cocos;
mod detect;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod json;
mod libgdx;
mod messages;
mod mlem;
mod pixels;
mod plist;
mod raw;
mod shapes;
mod sparrow;
mod texture_packer;
mod tree;
mod xml;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use detect::is_data_file;
pub(crate) use messages::Messages;
#[cfg(feature = "cli")]
pub(crate) use pixels::kept_pixels;
pub(crate) use pixels::{check_on_page, restore};

use percent_encoding::percent_decode_str;

use self::raw::{Findings, FoundPage};
use crate::mlem::Pivots;
use crate::model::{AtlasImage, Diagnostic, Error, ErrorKind, ImageFormat, PageId, Result, fault};
use crate::support::wording::quoted;
use crate::support::{files, limits, names};

#[derive(Default)]
pub(crate) struct Imported {
    pub pages: Vec<ImportedPage>,
    pub warnings: Vec<String>,
}

pub(crate) struct ImportedPage {
    pub image: PathBuf,
    pub premultiplied: bool,
    pub regions: Vec<AtlasImage>,
}

/// `image` stands in for the page that the file names.
pub(crate) fn read(path: &Path, image: Option<&Path>, pivot_relative: bool) -> Result<Imported> {
    let mut faults = Messages::default();
    let imported = read_sound_parts(path, image, pivot_relative, &mut faults);
    Error::unless_empty(ErrorKind::Input, faults.into_list())?;
    Ok(imported)
}

/// As [`read`], but goes on without whatever is faulty, so that the caller can add the faults of the rest.
pub(crate) fn read_sound_parts(
    path: &Path,
    image: Option<&Path>,
    pivot_relative: bool,
    faults: &mut Messages<Diagnostic>,
) -> Imported {
    let pivots = if pivot_relative { Pivots::Relative } else { Pivots::Absolute };
    let mut findings = Findings::default();
    let outcome = find_regions(path, image, pivots, &mut findings);
    faults.absorb(findings.faults, |fault| fault.in_data_file(path));
    let mut imported = Imported::default();
    if let Err(fault) = outcome {
        faults.push(fault.in_data_file(path));
        return imported;
    }
    for warning in findings.warnings.into_list() {
        imported.warnings.push(format!("{}: {warning}", path.display()));
    }
    let is_alone = findings.pages.len() == 1;
    for page in findings.pages {
        match locate(path, image, page, is_alone) {
            Ok(page) => imported.pages.push(page),
            Err(fault) => faults.push(fault.in_data_file(path)),
        }
    }
    imported
}

/// Whether it is the data file of an atlas, even a faulty one.
pub(super) fn has_regions(path: &Path) -> bool {
    let mut findings = Findings::default();
    find_regions(path, None, Pivots::Absolute, &mut findings).is_ok() && !findings.pages.is_empty()
}

/// Keeps only the pages that have regions. An `Err` is a fault of the file as a whole.
fn find_regions(path: &Path, image: Option<&Path>, pivots: Pivots, findings: &mut Findings) -> Result<(), Diagnostic> {
    check_is_file(path)?;
    let text = files::read_text(path, limits::DATA_FILE_BYTES)?;
    detect::read(path, &text, pivots, findings)?;
    findings.pages.retain(|page| !page.regions.is_empty());
    let count = findings.pages.len();
    if count == 0 && findings.faults.is_empty() {
        return Err("the file holds no region; check that it is an atlas's data file".into());
    }
    if count > 1 && image.is_some() {
        return Err(fault!("the file has {count} pages, and --image names one; drop it"));
    }
    Ok(())
}

/// Finds the file of a page, unless `image` stands in for it.
fn locate(data_file: &Path, image: Option<&Path>, page: FoundPage, is_alone: bool) -> Result<ImportedPage, Diagnostic> {
    let image = match (image, &page.image) {
        (Some(image), _) => image.to_owned(),
        (None, Some(name)) => path_of_named_page(data_file, name)?,
        (None, None) => path_of_unnamed_page(data_file, page.id, is_alone),
    };
    if let Err(fault) = check_is_file(&image) {
        let fault = fault.prefixed(format_args!("its page {}: ", image.display()));
        return Err(fault.suffixed(", or give `unpack` the page with --image"));
    }
    Ok(ImportedPage { image, premultiplied: page.premultiplied, regions: page.regions })
}

/// Opening a pipe or a device could wait for ever.
fn check_is_file(path: &Path) -> Result<(), Diagnostic> {
    match fs::metadata(path) {
        Ok(kind) if kind.is_file() => Ok(()),
        Ok(_) => Err("this is not a regular file; check the path".into()),
        Err(cause) => Err(fault!("cannot read: {cause}; check the path")),
    }
}

fn path_of_named_page(data_file: &Path, name: &str) -> Result<PathBuf, Diagnostic> {
    if name.len() > limits::NAME_BYTES || name.starts_with("data:") {
        return Err(fault!("its page {} is not a file name; save the page as a PNG and name that", quoted(name)));
    }
    let plain = beside(data_file, name);
    // To a web engine the name is a URL.
    let decoded = beside(data_file, &percent_decode_str(name).decode_utf8_lossy());
    Ok(if !plain.exists() && decoded.exists() { decoded } else { plain })
}

fn beside(data_file: &Path, name: &str) -> PathBuf {
    data_file.with_file_name(name.replace('\\', "/"))
}

/// A page without a name is called after its data file: `ui.png`, or `ui_0.png` and `ui_1.png`. It may be of any format.
fn path_of_unnamed_page(data_file: &Path, page: PageId, is_alone: bool) -> PathBuf {
    let mut stem = data_file.with_extension("");
    if names::strip_png(&stem.to_string_lossy()).is_some() {
        return stem;
    }
    if !is_alone || page != PageId(0) {
        stem.as_mut_os_string().push(format!("_{}", page.0));
    }
    let paths = Vec::from_iter(ImageFormat::PLAIN.iter().map(|format| stem.with_added_extension(format.to_string())));
    paths.iter().find(|path| path.exists()).unwrap_or(&paths[0]).clone()
}
