//! The walk through one input folder, with its subfolders in parallel.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::discover::Discovery;
use super::{Origin, Source};
use crate::config::Globs;
use crate::output;
use crate::support::{files, limits, names};

const OTHER_IMAGE_TYPES: [&str; 21] = [
    "ase", "aseprite", "avif", "bmp", "dds", "exr", "gif", "heic", "ico", "jpeg", "jpg", "jxl", "kra", "psd", "qoi",
    "svg", "tga", "tif", "tiff", "webp", "xcf",
];

pub(super) struct Walk<'a> {
    pub excludes: &'a Globs,
    pub entries: AtomicUsize,
}

#[derive(Clone)]
struct Folder {
    path: PathBuf,
    /// The path inside the input, empty or ending in `/`.
    prefix: String,
    /// The real places of this folder and of those that led to it, for finding loops.
    chain: Vec<PathBuf>,
    is_unicode: bool,
}

impl Walk<'_> {
    pub fn input(&self, path: &Path) -> Discovery {
        self.folder(Folder {
            path: path.to_owned(),
            prefix: String::new(),
            chain: vec![files::resolve(path)],
            is_unicode: true,
        })
    }

    pub fn is_past_limit(&self) -> bool {
        self.entries.load(Ordering::Relaxed) > limits::FOLDER_ENTRIES
    }

    fn folder(&self, folder: Folder) -> Discovery {
        let mut found = Discovery::default();
        let (mut subfolders, mut has_manifest) = (Vec::new(), false);
        for entry in WalkDir::new(&folder.path).min_depth(1).max_depth(1) {
            if self.entries.fetch_add(1, Ordering::Relaxed) > limits::FOLDER_ENTRIES {
                return found;
            }
            match entry {
                Ok(entry) if output::atlas_of_manifest(entry.file_name()).is_some() => has_manifest = true,
                Ok(entry) => subfolders.extend(self.entry(&folder, entry, &mut found)),
                Err(cause) => {
                    let cause = cause.io_error().map_or(cause.to_string(), ToString::to_string);
                    let fault = Origin::Faulty(format!("cannot read the folder: {cause}; check its permissions"));
                    found.sources.push(Source::new(folder.prefix.clone(), folder.path.clone(), fault));
                }
            }
        }
        if has_manifest {
            let files: Vec<&Path> = found.sources.iter().map(|source| source.file.as_path()).collect();
            let mut is_page = output::are_own_pages(&folder.path, &files).into_iter();
            found.sources.retain(|_| is_page.next() != Some(true));
        }
        let below: Vec<Discovery> = subfolders.into_par_iter().map(|subfolder| self.folder(subfolder)).collect();
        below.into_iter().for_each(|more| found.absorb(more));
        found
    }

    /// Adds a file to `found`, or returns a subfolder.
    fn entry(&self, folder: &Folder, entry: DirEntry, found: &mut Discovery) -> Option<Folder> {
        let name = entry.file_name().to_string_lossy();
        if name.starts_with('.') || name == "__MACOSX" {
            return None;
        }
        let path = folder.prefix.clone() + &names::normalize(&name);
        if self.excludes.matches(&path) {
            return None;
        }
        let is_png = names::strip_png(&name).is_some();
        let is_unicode = folder.is_unicode && entry.file_name().to_str().is_some();
        let is_link = entry.path_is_symlink();
        let is_folder_or_file = if is_link {
            fs::metadata(entry.path()).map(|target| (target.is_dir(), target.is_file()))
        } else {
            Ok((entry.file_type().is_dir(), entry.file_type().is_file()))
        };
        let faulty = |cause: &str| Origin::Faulty(cause.to_owned());
        let origin = match is_folder_or_file {
            Ok((true, _)) => {
                let real =
                    if is_link { files::resolve(entry.path()) } else { folder.chain.last()?.join(entry.file_name()) };
                if is_link && folder.chain.iter().any(|earlier| earlier.starts_with(&real)) {
                    faulty("this link leads back to a folder that holds it, which is a loop; remove or exclude it")
                } else if folder.chain.len() > limits::FOLDER_DEPTH {
                    faulty(&format!("folders nest deeper than the limit of {}; flatten them", limits::FOLDER_DEPTH))
                } else {
                    let chain = folder.chain.iter().cloned().chain([real]).collect();
                    return Some(Folder { path: entry.into_path(), prefix: path + "/", chain, is_unicode });
                }
            }
            // Without an extension it may have led to a folder of sprites.
            Err(cause) if is_png || !name.contains('.') => {
                faulty(&format!("cannot follow this link: {cause}; mend, remove or exclude it"))
            }
            _ if !is_png => {
                let extension = name.rsplit_once('.')?.1;
                let is_image = OTHER_IMAGE_TYPES.iter().any(|known| known.eq_ignore_ascii_case(extension));
                found.other_images.extend(is_image.then_some(path));
                return None;
            }
            Ok((_, false)) => faulty("this is not a regular file; remove or exclude it"),
            _ if !is_unicode => faulty(super::discover::NOT_UNICODE),
            _ => {
                found.other_inputs.extend(is_link.then(|| files::resolve(entry.path())));
                Origin::File
            }
        };
        found.sources.push(Source::new(path, entry.into_path(), origin));
        None
    }
}
