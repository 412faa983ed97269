//! Reads from the `.meta` files which page each sprite is on. Scenes refer to a sprite through its page.

use std::collections::{HashMap, HashSet};

use super::meta::Meta;
use super::sheets::spellings;
use super::{LOADER, PAGES_NOTE, SCALE_NOTE, notes};
use crate::config::Options;
use crate::export::recorded_places::{RecordedPlace, RecordedPlaces};
use crate::export::shared::SharedFolder;
use crate::model::PageId;
use crate::support::names::normalize;
use crate::support::sorting::Sorting;

/// The search for pages ends after this many numbers in a row that have no `.meta`.
const LONGEST_GAP: usize = 64;

/// The places that the `.meta` files of an atlas's pages give the sprites at one scale.
pub(in crate::export) fn read(folder: &SharedFolder, options: &Options, atlas: &str, scale: f64) -> RecordedPlaces {
    let mut by_name = HashMap::new();
    for (page, meta) in current_metas(folder, all_metas(folder, options, atlas, scale)) {
        let mut corners = Vec::new();
        for sprite in meta.sheet().get("sprites").items() {
            let [x, y, height] = sprite.get("rect").numbers(["x", "y", "height"]).unwrap_or_default();
            corners.push((sprite.get("name").string(), x, y + height));
        }
        // Unity's y is up. The page's height is unknown, since a clone may have no pages.
        let highest = corners.iter().fold(0.0, |highest, &(_, _, top)| top.max(highest));
        for (name, x, top) in corners {
            let [x, y] = [x, highest - top].map(|pixels| u32::from(pixels as u16));
            by_name.entry(normalize(&name).into_owned()).or_insert(RecordedPlace { page, x, y });
        }
    }
    RecordedPlaces { by_name, spellings }
}

/// Each `.meta` that is named after a page of the atlas. One that cannot be read is left for the merge to report.
fn all_metas(folder: &SharedFolder, options: &Options, atlas: &str, scale: f64) -> Vec<(PageId, Meta)> {
    let file_names = options.file_names();
    let mut metas = Vec::new();
    let mut end = LONGEST_GAP;
    let mut number = 0;
    while number < end {
        let page = PageId(number);
        let stem = file_names.stem(atlas, Some(page), scale, None);
        number += 1;
        // Rules can give any page either type.
        for format in LOADER.images {
            let image = format!("{stem}.{format}");
            if folder.has(&format!("{image}.meta")) {
                metas.extend(Meta::open(folder, &image).ok().map(|meta| (page, meta)));
                end = number + LONGEST_GAP;
            }
        }
    }
    metas
}

/// Leaves out the files that the notes show to be left over, and puts those whose page is on the disk first.
fn current_metas(folder: &SharedFolder, mut metas: Vec<(PageId, Meta)>) -> Vec<(PageId, Meta)> {
    metas.order_by_cached_key(|(_, meta)| !folder.has(meta.image()));
    let Some((_, first)) = metas.iter().find(|(_, meta)| meta.notes.contains_key(SCALE_NOTE)) else { return metas };
    let mut current = HashSet::from([first.image().to_owned()]);
    for (_, meta) in &metas {
        if current.contains(meta.image())
            && let Some(names) = meta.notes.get(PAGES_NOTE)
        {
            current.extend(names.split(' ').map(notes::unescape));
        }
    }
    metas.retain(|(_, meta)| current.contains(meta.image()));
    metas
}
