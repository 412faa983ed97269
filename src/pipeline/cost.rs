//! What one scale of an atlas costs a player, and which sprites cost the most.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{PageFile, ScaleOutput};
use crate::model::{AtlasCost, AtlasImage, Cost, Description, PageDescription, PageReport, Size};
use crate::support::sorting::Sorting;

/// How many sprites are named for each kind of cost.
const SPRITES_NAMED: usize = 3;

/// Adds up what a game loads: the data files, and the pages and maps that those name.
pub(super) fn of(scale: &ScaleOutput) -> AtlasCost {
    // A game loads either the first page's data file or its copy with the mark of the scale.
    let copy = scale.description.stem_with_scale_mark.as_ref().map(|stem| format!("{stem}."));
    let is_copy = |path: &str| copy.as_ref().is_some_and(|start| path.starts_with(start));
    let shipped = scale.data_files.iter().filter(|file| !file.path.ends_with(".html") && !is_copy(&file.path));
    let mut total = Cost { download: shipped.map(|file| file.len()).sum(), memory: 0 };
    let mut sprites = Vec::new();
    for (page, of_page) in scale.description.pages.iter().zip(of_each_page(&scale.description, &scale.pages)) {
        total.add(of_page);
        let area = Size::new(page.atlas.w, page.atlas.h).area();
        sprites.extend(page.images.iter().map(|image| (image.name.as_str(), share_of(image, of_page, area))));
    }
    AtlasCost { total, largest_sprites: largest(sprites) }
}

/// Adds up the pages and maps that a description names, which are among `files`.
pub(super) fn of_pages(description: &Description, files: &[PageFile]) -> Cost {
    of_each_page(description, files).into_iter().sum()
}

/// What each page costs with its maps.
pub(crate) fn of_each_page(description: &Description, files: &[PageFile]) -> Vec<Cost> {
    let reports: HashMap<&String, &PageReport> = files.iter().map(|page| (&page.report.file, &page.report)).collect();
    let of_page = |page: &PageDescription| {
        let loaded =
            [&page.atlas.name].into_iter().chain(page.atlas.maps.values()).filter_map(|file| reports.get(file));
        loaded.map(|report| Cost { download: report.download_bytes, memory: report.gpu_bytes }).sum()
    };
    description.pages.iter().map(of_page).collect()
}

/// A sprite's part of the cost of its page, by the area that it takes.
fn share_of(image: &AtlasImage, page: Cost, page_area: u64) -> Cost {
    let area: u64 = image.rects().map(|rect| rect.size().area()).sum();
    Cost { download: page.download * area / page_area, memory: page.memory * area / page_area }
}

/// The sprites that are among the few largest by either kind of cost.
fn largest(mut sprites: Vec<(&str, Cost)>) -> Vec<(String, Cost)> {
    let mut largest = Vec::new();
    for amount in [|cost: Cost| cost.memory, |cost: Cost| cost.download] {
        let count = SPRITES_NAMED.min(sprites.len());
        sprites.select_nth_unstable_by_key(count - 1, |&(name, cost)| (Reverse(amount(cost)), name));
        largest.extend(sprites[..count].iter().map(|&(name, cost)| (name.to_owned(), cost)));
    }
    largest.order_by(|a, b| a.0.cmp(&b.0));
    largest.dedup();
    largest
}
