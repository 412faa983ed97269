//! `{hash}` in `file-name`. The files are first made under plain names, and what they then hold gives the hashes.

use std::collections::HashMap;

use xxhash_rust::xxh3::Xxh3Default;

use super::describe::{Hashes, Variant};
use super::pages::PageFile;
use crate::export::Exporters;
use crate::model::{Description, File, Format, Result};

/// Renames the pages, and returns the description and the data files that agree with them. `index` gains each file's
/// plain and hashed name.
pub(super) fn rename(
    (variant, exporters): (&Variant, &Exporters),
    (plain, data_files): (&Description, &[File]),
    pages: &mut [PageFile],
    index: &mut Vec<(String, String)>,
) -> Result<(Description, Vec<File>)> {
    let hashes = hashes(variant, exporters, plain, data_files, pages);
    let variant = Variant { hashes: Some(&hashes), ..*variant };
    for PageFile { page, map, encoding, file, .. } in pages {
        let plain_name = std::mem::replace(&mut file.path, variant.page_file(*page, *map, encoding.file));
        index.push((plain_name, file.path.clone()));
    }
    let description = variant.describe(&mut Vec::new());
    let renamed = exporters.export(&description)?;
    index.extend(data_files.iter().zip(&renamed).map(|(plain, hashed)| (plain.path.clone(), hashed.path.clone())));
    Ok((description, renamed))
}

/// A page shares its stem with its maps and its own data files, so its hash covers them all.
fn hashes(
    variant: &Variant,
    exporters: &Exporters,
    plain: &Description,
    data_files: &[File],
    pages: &[PageFile],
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
    if variant.options.format.iter().any(|format| matches!(format, Format::Pixi | Format::Cocos)) {
        of_pages[0] = of_atlas;
    }
    Hashes { of_pages, of_atlas }
}

fn hash_of<'a>(files: impl IntoIterator<Item = &'a File>) -> u32 {
    let mut hasher = Xxh3Default::new();
    files.into_iter().for_each(|file| hasher.update(&file.hash().to_le_bytes()));
    hasher.digest() as u32
}
