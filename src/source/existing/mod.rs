//! Existing atlases: data files to regions, and regions back to sprites.
//!
//! One file for each format turns text into claims. [`claims`] alone judges their numbers and names.

mod claims;
mod cocos;
mod detect;
mod json;
mod libgdx;
mod mlem;
mod pixels;
mod plist;
mod sparrow;
mod texture_packer;
mod tree;
mod xml;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use detect::is_data_file;
#[cfg(feature = "cli")]
pub(crate) use pixels::kept_pixels;
pub(crate) use pixels::{check_on_page, restore};

use percent_encoding::percent_decode_str;

use crate::mlem::Pivots;
use crate::model::{AtlasImage, Error, ErrorKind, Result};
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
    Error::unless_empty(ErrorKind::Input, faults.into_list()).map(|()| imported)
}

/// As [`read`], but goes on without whatever is faulty, so that the caller can add the faults of the rest.
pub(crate) fn read_sound_parts(path: &Path, image: Option<&Path>, relative: bool, faults: &mut Messages) -> Imported {
    let in_file = |message: String| format!("{}: {message}", path.display());
    let mut claims = claims::Claims::default();
    let outcome = check_is_file(path).and_then(|()| Ok(files::read_text(path, limits::DATA_FILE_BYTES)?)).and_then(|text| {
        detect::read(path, &text, if relative { Pivots::Relative } else { Pivots::Absolute }, &mut claims)
    });
    let claims::Claims { mut pages, faults: region_faults, warnings, .. } = claims;
    pages.retain(|page| !page.regions.is_empty());
    let warnings: Vec<String> = warnings.into_list().into_iter().map(in_file).collect();
    let outcome = outcome.and_then(|()| match pages.len() {
        0 if region_faults.listed.is_empty() => {
            Err("the file holds no region; check that it is an atlas's data file".into())
        }
        count @ 2.. if image.is_some() => Err(format!("the file has {count} pages, and --image names one; drop it")),
        _ => Ok(()),
    });
    region_faults.listed.into_iter().for_each(|fault| faults.push(in_file(fault)));
    faults.unlisted += region_faults.unlisted;
    if let Err(cause) = outcome {
        faults.push(in_file(cause));
        return Imported::default();
    }
    let is_alone = pages.len() == 1;
    let locate = |page: claims::Page| {
        let image = image.map_or_else(|| page_path(path, &page, is_alone), |image| Ok(image.to_owned()))?;
        check_is_file(&image).map_err(|cause| {
            format!("its page {}: {cause}, or give `unpack` the page with --image", image.display())
        })?;
        Ok(ImportedPage { image, premultiplied: page.premultiplied, regions: page.regions })
    };
    let pages = pages.into_iter().filter_map(|page| locate(page).map_err(|cause| faults.push(in_file(cause))).ok());
    Imported { pages: pages.collect(), warnings }
}

/// Opening a pipe or a device could wait for ever.
fn check_is_file(path: &Path) -> Result<(), String> {
    match fs::metadata(path) {
        Ok(kind) if kind.is_file() => Ok(()),
        Ok(_) => Err("this is not a regular file; check the path".into()),
        Err(cause) => Err(format!("cannot read: {cause}; check the path")),
    }
}

/// A page without a name is called after its data file: `ui.png`, or `ui_0.png` and `ui_1.png`.
fn page_path(data_file: &Path, page: &claims::Page, is_alone: bool) -> Result<PathBuf, String> {
    let stem = data_file.with_extension("");
    Ok(match page.image.as_deref() {
        Some(name) if name.len() > limits::NAME_BYTES || name.starts_with("data:") => {
            return Err(format!("its page {} is not a file name; save the page as a PNG and name that", quoted(name)));
        }
        Some(name) => {
            // To a web engine the name is a URL.
            let [plain, decoded] = [name, &percent_decode_str(name).decode_utf8_lossy()]
                .map(|name| data_file.with_file_name(name.replace('\\', "/")));
            if !plain.exists() && decoded.exists() { decoded } else { plain }
        }
        None if names::strip_png(&stem.to_string_lossy()).is_some() => stem,
        None if is_alone && page.index == 0 => data_file.with_extension("png"),
        None => {
            let mut path = stem.into_os_string();
            path.push(format!("_{}.png", page.index));
            path.into()
        }
    })
}

/// Faults or warnings, of which a file can cause millions. Past a limit they are only counted.
#[derive(Default)]
pub(crate) struct Messages {
    listed: Vec<String>,
    unlisted: usize,
}

impl Messages {
    pub fn push(&mut self, message: String) {
        if self.listed.len() < limits::MESSAGES { self.listed.push(message) } else { self.unlisted += 1 }
    }

    pub fn into_list(mut self) -> Vec<String> {
        self.listed.extend((self.unlisted > 0).then(|| format!("and {} more", self.unlisted)));
        self.listed
    }
}
