//! The walk through one input folder, with its subfolders in parallel.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::file::Content;
use super::select::{FileFilter, InputPath};
use super::{Listing, Selection, SourceFile};
use crate::decode;
use crate::import;
use crate::model::{Diagnostic, InputType, fault};
use crate::support::{files, limits, names};

pub(super) const NOT_UNICODE: &str = "the path is not valid Unicode, so no data file can hold it; rename it";

const UNREADABLE_TYPES: [&str; 12] =
    ["avif", "dds", "exr", "heic", "ico", "jxl", "kra", "psd", "svg", "tif", "tiff", "xcf"];

pub(super) struct Walk<'a> {
    pub selection: &'a Selection,
    /// The real paths of the folders that this run writes to.
    outputs: &'a BTreeSet<PathBuf>,
    entries: AtomicUsize,
}

struct Folder {
    place: PathBuf,
    /// The path inside the input, empty or ending in `/`.
    prefix: String,
    /// How much of that is the input folder's own name.
    input_length: usize,
    /// The real places of this folder and of those that led to it, for finding loops.
    chain: Vec<PathBuf>,
    is_unicode: bool,
}

/// What an entry of a folder turns out to be.
enum Found {
    Folder(Folder),
    Art(InputType),
    /// It is named as a map, and not included by itself.
    SpareMap(InputType),
    /// One of a type that is not asked for, or cannot be read.
    OtherImage,
    /// It may be that of an atlas.
    DataFile,
    /// One that is named like a file of no interest.
    BrokenLink,
    Nothing,
}

impl<'a> Walk<'a> {
    pub fn new(selection: &'a Selection, outputs: &'a BTreeSet<PathBuf>) -> Self {
        Self { selection, outputs, entries: AtomicUsize::new(0) }
    }

    pub fn input(&self, input: &Path, with_own_name: bool) -> Listing {
        let real = files::resolve(input);
        // `.` and `..` have no name, and a link keeps its own.
        let name = input.file_name().or(real.file_name()).filter(|_| with_own_name);
        let prefix = name.map(|name| format!("{}/", names::normalize(&name.to_string_lossy()))).unwrap_or_default();
        let (input_length, is_unicode) = (prefix.len(), name.is_none_or(|name| name.to_str().is_some()));
        let mut listing =
            self.folder(Folder { place: input.to_owned(), prefix, input_length, chain: vec![real], is_unicode });
        for file in listing.files.iter_mut().chain(&mut listing.spare_maps) {
            file.prefix_length = input_length;
        }
        listing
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
            let input_path = InputPath { whole: &path, prefix_length: folder.input_length };
            let sieve = self.selection.sieve(input_path);
            if name.starts_with('.') || name == "__MACOSX" {
                continue;
            }
            if sieve.excludes(input_path) {
                if sieve.has_maps() && decode::type_of(&name).is_some() {
                    listing.excluded.push(path);
                }
                continue;
            }
            let is_link = entry.file_type()?.is_symlink();
            match folder.identify(&entry, input_path, sieve, is_link, matches!(name, Cow::Borrowed(_))) {
                Ok(Found::Folder(subfolder)) => subfolders.push(subfolder),
                Ok(found @ (Found::Art(kind) | Found::SpareMap(kind))) => {
                    if is_link {
                        listing.other_inputs.push(files::resolve(&entry.path()));
                    }
                    let list =
                        if matches!(found, Found::Art(_)) { &mut listing.files } else { &mut listing.spare_maps };
                    list.push(SourceFile::new(path, entry.path(), Content::Image(kind)));
                }
                Ok(Found::OtherImage) => {
                    listing.other_images.push(SourceFile::faulty(path, &entry.path(), "it is skipped"))
                }
                Ok(Found::DataFile) => listing.data_files.push(entry.path()),
                Ok(Found::BrokenLink) => listing.broken_links.push(entry.path()),
                Ok(Found::Nothing) => {}
                Err(fault) => listing.files.push(SourceFile::faulty(path, &entry.path(), fault)),
            }
        }
        Ok(())
    }
}

impl Folder {
    fn identify(
        &self,
        entry: &DirEntry,
        path: InputPath,
        sieve: &FileFilter,
        is_link: bool,
        is_unicode: bool,
    ) -> Result<Found, Diagnostic> {
        let name = &path.whole[self.prefix.len()..];
        let is_unicode = self.is_unicode && is_unicode;
        let kind =
            if is_link { fs::metadata(entry.path()).map(|target| target.file_type()) } else { entry.file_type() };
        if kind.as_ref().is_ok_and(|kind| kind.is_dir()) {
            let (chain, prefix) = (self.chain_to(entry, is_link)?, format!("{}/", path.whole));
            return Ok(Found::Folder(Self { place: entry.path(), prefix, chain, is_unicode, ..*self }));
        }
        let readable = decode::type_of(name);
        let is_included = (readable.is_some() || is_unreadable_image(name)) && sieve.includes(path);
        let is_wanted = is_included || sieve.sprite_of_map(path.whole).is_some();
        let art = readable.filter(|art| is_wanted && art.is_among(&sieve.types));
        match (kind, art) {
            // Without an extension it may have led to a folder of sprites.
            (Err(cause), _) if art.is_some() || !name.contains('.') => {
                Err(fault!("cannot follow this link: {cause}; mend, remove or exclude it"))
            }
            (Err(_), _) => Ok(Found::BrokenLink),
            (_, None) if is_included => Ok(Found::OtherImage),
            (_, None) if import::is_data_file(Path::new(name)) => Ok(Found::DataFile),
            (_, None) => Ok(Found::Nothing),
            (Ok(kind), _) if !kind.is_file() => Err("this is not a regular file; remove or exclude it".into()),
            _ if !is_unicode => Err(NOT_UNICODE.into()),
            (_, Some(art)) => Ok(if is_included { Found::Art(art) } else { Found::SpareMap(art) }),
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

fn is_unreadable_image(file_name: &str) -> bool {
    UNREADABLE_TYPES.iter().any(|known| known.eq_ignore_ascii_case(names::split_extension(file_name).1))
}
