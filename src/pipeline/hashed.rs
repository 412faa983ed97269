//! `{hash}` in `file-name`. The files are first made under plain names, and what they then hold gives the hashes.

use std::collections::HashMap;

use xxhash_rust::xxh3::Xxh3Default;

use super::describe::{Hashes, ScaledAtlas};
use super::pages::EncodedFile;
use crate::export::Exporters;
use crate::model::{Description, File, Format, Result};

/// An atlas whose files have hashes in their names.
pub(super) struct Hashed {
    pub description: Description,
    /// The plain and the hashed name of each file.
    pub names: Vec<(String, String)>,
}

/// Renames the `pages`, and replaces the `data_files` with ones that name them so. `plain` describes the old names.
pub(super) fn rename(
    atlas: &ScaledAtlas,
    exporters: &Exporters,
    plain: &Description,
    pages: &mut [EncodedFile],
    data_files: &mut Vec<File>,
) -> Result<Hashed> {
    let hashes = hashes(atlas, exporters, plain, data_files, pages);
    let atlas = ScaledAtlas { hashes: Some(&hashes), ..*atlas };
    let mut names = Vec::new();
    for EncodedFile { page, map, encoding, file, .. } in pages {
        let plain_name = std::mem::replace(&mut file.path, atlas.page_file(*page, *map, encoding.file));
        names.push((plain_name, file.path.clone()));
    }
    let description = atlas.describe(&mut Vec::new());
    let plain_files = std::mem::replace(data_files, exporters.export(&description)?);
    names.extend(plain_files.into_iter().zip(data_files).map(|(plain, hashed)| (plain.path, hashed.path.clone())));
    Ok(Hashed { description, names })
}

/// A page shares its stem with its maps and its own data files, so its hash covers them all.
fn hashes(
    atlas: &ScaledAtlas,
    exporters: &Exporters,
    plain: &Description,
    data_files: &[File],
    pages: &[EncodedFile],
) -> Hashes {
    let by_path: HashMap<&str, &File> = data_files.iter().map(|file| (file.path.as_str(), file)).collect();
    let (suffixes, mut files_of_pages) = (exporters.suffixes_of_pages(), Vec::new());
    for page in &plain.pages {
        let own = suffixes.iter().filter_map(|suffix| by_path.get(format!("{}{suffix}", page.stem).as_str()).copied());
        files_of_pages.push(Vec::from_iter(own));
    }
    pages.iter().for_each(|page| files_of_pages[page.page].push(&page.file));
    let of_atlas = hash_of(pages.iter().map(|page| &page.file).chain(data_files));
    let mut of_pages = Vec::from_iter(files_of_pages.into_iter().map(hash_of));
    // Their first file names the other pages.
    if atlas.options.format.iter().any(|format| matches!(format, Format::Pixi | Format::Cocos)) {
        of_pages[0] = of_atlas;
    }
    Hashes { of_pages, of_atlas }
}

fn hash_of<'a>(files: impl IntoIterator<Item = &'a File>) -> u32 {
    let mut hasher = Xxh3Default::new();
    files.into_iter().for_each(|file| hasher.update(&file.hash().to_le_bytes()));
    hasher.digest() as u32
}
