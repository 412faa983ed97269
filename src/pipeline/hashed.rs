//! Fills in `{hash}` of `file-name`.
//! The files are first made under plain names, and what they then hold gives the hashes.

use std::collections::HashMap;

use xxhash_rust::xxh3::Xxh3Default;

use super::describe::{Hashes, ScaledAtlas};
use super::pages::EncodedFile;
use crate::model::{Description, File, Result};

/// An atlas whose files have hashes in their names.
pub(super) struct Hashed {
    pub description: Description,
    /// The plain and the hashed name of each file.
    pub names: Vec<(String, String)>,
}

/// Renames the `pages`, and replaces the `data_files` with ones that name them so. `plain` describes the old names.
pub(super) fn rename(
    atlas: &ScaledAtlas,
    plain: &Description,
    pages: &mut [EncodedFile],
    data_files: &mut Vec<File>,
) -> Result<Hashed> {
    let hashes = hashes(atlas, plain, data_files, pages);
    let atlas = ScaledAtlas { hashes: Some(&hashes), ..*atlas };
    let mut names = Vec::new();
    for EncodedFile { page, map, encoding, file, .. } in pages {
        let plain_name = std::mem::replace(&mut file.path, atlas.page_file(*page, *map, encoding.image_format));
        names.push((plain_name, file.path.clone()));
    }
    // The plain description has given the warnings already.
    let description = atlas.describe(&mut Vec::new());
    let plain_files = std::mem::replace(data_files, atlas.exporters.export(&description)?);
    for (plain_file, hashed_file) in plain_files.into_iter().zip(data_files) {
        names.push((plain_file.path, hashed_file.path.clone()));
    }
    Ok(Hashed { description, names })
}

/// Hashes the files as they are under their plain names.
///
/// A page shares its stem with its maps and its own data files, so its hash covers them all.
fn hashes(atlas: &ScaledAtlas, plain: &Description, data_files: &[File], pages: &[EncodedFile]) -> Hashes {
    let by_path: HashMap<&str, &File> = data_files.iter().map(|file| (file.path.as_str(), file)).collect();
    let suffixes = atlas.exporters.per_page_suffixes();
    let mut files_of_pages: Vec<Vec<&File>> = Vec::new();
    for page in &plain.pages {
        let paths = suffixes.iter().map(|suffix| format!("{}{suffix}", page.stem));
        files_of_pages.push(paths.filter_map(|path| by_path.get(path.as_str()).copied()).collect());
    }
    for encoded in pages {
        files_of_pages[encoded.page].push(&encoded.file);
    }

    let of_atlas = hash_of(pages.iter().map(|page| &page.file).chain(data_files));
    let mut of_pages: Vec<u32> = files_of_pages.into_iter().map(hash_of).collect();
    // A file that names the other pages changes whenever one of those does.
    if atlas.exporters.first_page_names_others() {
        of_pages[0] = of_atlas;
    }
    Hashes { of_pages, of_atlas }
}

/// One hash of the contents of these files, in their order.
fn hash_of<'a>(files: impl IntoIterator<Item = &'a File>) -> u32 {
    let mut hasher = Xxh3Default::new();
    for file in files {
        hasher.update(&file.hash().to_le_bytes());
    }
    hasher.digest() as u32
}
