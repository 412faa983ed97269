//! The walk through one input folder, with its subfolders in parallel.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::file::Content;
use super::{Listing, SourceFile, decode};
use crate::config::Globs;
use crate::model::{Diagnostic, fault};
use crate::support::{files, limits, names};

pub(super) const NOT_UNICODE: &str = "the path is not valid Unicode, so no data file can hold it; rename it";

const OTHER_IMAGE_TYPES: [&str; 21] = [
    "ase", "aseprite", "avif", "bmp", "dds", "exr", "gif", "heic", "ico", "jpeg", "jpg", "jxl", "kra", "psd", "qoi",
    "svg", "tga", "tif", "tiff", "webp", "xcf",
];

pub(super) struct Walk<'a> {
    pub excludes: &'a Globs,
    /// The real paths of the folders that this run writes to.
    outputs: &'a BTreeSet<PathBuf>,
    entries: AtomicUsize,
}

struct Folder {
    place: PathBuf,
    /// The path inside the input, empty or ending in `/`.
    prefix: String,
    /// The real places of this folder and of those that led to it, for finding loops.
    chain: Vec<PathBuf>,
    is_unicode: bool,
}

/// What an entry of a folder turns out to be.
enum Found {
    Folder(Folder),
    Art,
    OtherImage,
    /// One that is named like a file of no interest.
    BrokenLink,
    Nothing,
}

impl<'a> Walk<'a> {
    pub fn new(excludes: &'a Globs, outputs: &'a BTreeSet<PathBuf>) -> Self {
        Self { excludes, outputs, entries: AtomicUsize::new(0) }
    }

    pub fn input(&self, input: &Path) -> Listing {
        let chain = vec![files::resolve(input)];
        self.folder(Folder { place: input.to_owned(), prefix: String::new(), chain, is_unicode: true })
    }

    pub fn is_past_limit(&self) -> bool {
        self.entries.load(Ordering::Relaxed) > limits::FOLDER_ENTRIES
    }

    fn folder(&self, folder: Folder) -> Listing {
        let (mut listing, mut subfolders) = (Listing::default(), Vec::new());
        if let Err(cause) = self.list(&folder, &mut listing, &mut subfolders) {
            let fault = fault!("cannot read the folder: {cause}; check its permissions");
            listing.files.push(SourceFile::faulty(folder.prefix, &folder.place, fault));
        }
        // In nearly the order of the sprites, which then take less sorting.
        listing.files.sort_unstable_by(|a, b| names::natural_order(&a.path, &b.path));
        subfolders.sort_unstable_by(|a, b| names::natural_order(&a.prefix, &b.prefix));
        let below: Vec<Listing> = subfolders.into_par_iter().map(|subfolder| self.folder(subfolder)).collect();
        for more in below {
            listing.absorb(more);
        }
        listing
    }

    fn list(&self, folder: &Folder, listing: &mut Listing, subfolders: &mut Vec<Folder>) -> io::Result<()> {
        if folder.chain.last().is_some_and(|real| self.outputs.contains(real)) {
            listing.output_folders.push(folder.place.clone());
        }
        for entry in fs::read_dir(&folder.place)? {
            if self.entries.fetch_add(1, Ordering::Relaxed) > limits::FOLDER_ENTRIES {
                subfolders.clear();
                break;
            }
            let entry = entry?;
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if names::atlas_of_manifest(&name).is_some() && listing.output_folders.is_empty() {
                listing.output_folders.push(folder.place.clone());
            }
            let path = [&folder.prefix, &*names::normalize(&name)].concat();
            if name.starts_with('.') || name == "__MACOSX" || self.excludes.matches(&path) {
                continue;
            }
            let is_link = entry.file_type()?.is_symlink();
            match folder.identify(&entry, &path, is_link, matches!(name, Cow::Borrowed(_))) {
                Ok(Found::Folder(subfolder)) => subfolders.push(subfolder),
                Ok(Found::Art) => {
                    if is_link {
                        listing.other_inputs.push(files::resolve(&entry.path()));
                    }
                    listing.files.push(SourceFile::new(path, entry.path(), Content::Image));
                }
                Ok(Found::OtherImage) => listing.other_images.push(path),
                Ok(Found::BrokenLink) => listing.broken_links.push(entry.path()),
                Ok(Found::Nothing) => {}
                Err(fault) => listing.files.push(SourceFile::faulty(path, &entry.path(), fault)),
            }
        }
        Ok(())
    }
}

impl Folder {
    /// `path` is the entry's path inside the input.
    fn identify(&self, entry: &DirEntry, path: &str, is_link: bool, is_unicode: bool) -> Result<Found, Diagnostic> {
        let name = &path[self.prefix.len()..];
        let is_art = decode::is_art(name);
        let is_unicode = self.is_unicode && is_unicode;
        let kind =
            if is_link { fs::metadata(entry.path()).map(|target| target.file_type()) } else { entry.file_type() };
        match kind {
            Ok(kind) if kind.is_dir() => {
                let chain = self.chain_to(entry, is_link)?;
                Ok(Found::Folder(Self { place: entry.path(), prefix: format!("{path}/"), chain, is_unicode }))
            }
            // Without an extension it may have led to a folder of sprites.
            Err(cause) if is_art || !name.contains('.') => {
                Err(fault!("cannot follow this link: {cause}; mend, remove or exclude it"))
            }
            Err(_) => Ok(Found::BrokenLink),
            _ if !is_art => Ok(if is_other_image(name) { Found::OtherImage } else { Found::Nothing }),
            Ok(kind) if !kind.is_file() => Err("this is not a regular file; remove or exclude it".into()),
            _ if !is_unicode => Err(NOT_UNICODE.into()),
            _ => Ok(Found::Art),
        }
    }

    fn chain_to(&self, subfolder: &DirEntry, is_link: bool) -> Result<Vec<PathBuf>, Diagnostic> {
        let here = self.chain.last().expect("a chain starts with the input");
        let real = if is_link { files::resolve(&subfolder.path()) } else { here.join(subfolder.file_name()) };
        if is_link && self.chain.iter().any(|earlier| earlier.starts_with(&real)) {
            return Err("this link leads back to a folder that holds it, which is a loop; remove or exclude it".into());
        }
        if self.chain.len() > limits::FOLDER_DEPTH {
            return Err(fault!("folders nest deeper than the limit of {}; flatten them", limits::FOLDER_DEPTH));
        }
        Ok([&self.chain[..], &[real]].concat())
    }
}

fn is_other_image(file_name: &str) -> bool {
    let extension = file_name.rsplit_once('.').map_or("", |(_, extension)| extension);
    OTHER_IMAGE_TYPES.iter().any(|known| known.eq_ignore_ascii_case(extension))
}
