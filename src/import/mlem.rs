//! Reads MLEM's format, with the trim, the nine-slice and the pieces that atlasmith's writer puts in a region's data.

use std::collections::{BTreeMap, HashSet};

use super::findings::{Findings, FoundPage};
use super::numbers::{parse_number, parse_numbers};
use super::raw::RawRegion;
use super::shapes::RawPiece;
use crate::mlem::{Area, DataTextureAtlas, HIT_KEYS, Pivots, Region};
use crate::model::{Code, Diagnostic, Format, Sides, diagnostic, round_for_printing};

/// The keys in a region's data that hold its untrimmed size and its offset in that.
const TRIM_KEYS: [&str; 4] = ["srcW", "srcH", "cropX", "cropY"];

/// Whether the text holds a `loc` with its four numbers, as every MLEM file with a region does.
pub(super) fn has_location(text: &str) -> bool {
    let mut numbers_after_loc = None;
    for word in text.split_whitespace() {
        numbers_after_loc = match numbers_after_loc {
            _ if word == "loc" || word == "location" => Some(0),
            Some(count) if word.parse::<i32>().is_ok() => Some(count + 1),
            _ => None,
        };
        if numbers_after_loc == Some(4) {
            return true;
        }
    }
    false
}

/// Reads the regions of a file into `findings`. The format has one page, and does not name it.
pub(super) fn read(text: &str, pivots: Pivots, findings: &mut Findings) -> Result<(), Diagnostic> {
    findings.format = Some(Format::Mlem);
    let atlas = DataTextureAtlas::parse(text, pivots)
        .map_err(|fault| Diagnostic::from(fault).with_code(Code::InvalidDataFile))?;
    for warning in atlas.warnings() {
        findings.warnings.push(diagnostic!(OddDataFile, "{warning}"));
    }
    let page = findings.add_page(FoundPage::default())?;
    let later_pieces: Vec<Vec<&Region>> =
        atlas.regions().iter().map(|region| later_pieces_of(region, &atlas)).collect();
    let names_of_pieces: HashSet<&str> = later_pieces.iter().flatten().map(|piece| piece.name()).collect();
    for (region, later_pieces) in atlas.regions().iter().zip(&later_pieces) {
        if !names_of_pieces.contains(region.name()) {
            let mut raw = raw_region_with_pieces(region, later_pieces);
            if HIT_KEYS.iter().all(|&key| raw.data.contains_key(key)) {
                raw.data.retain(|key, _| !HIT_KEYS.contains(&key.as_str()));
                findings.note_lost_hit_areas();
            }
            findings.add_region(page, region.name(), Ok(raw))?;
        }
    }
    Ok(())
}

/// The regions `NAME#2`, `NAME#3` and so on, if the data of the region `NAME` has a count of `pieces`. Unless they are
/// all there, `pieces` is taken for the user's own data, and there are none.
fn later_pieces_of<'a>(first: &Region, atlas: &'a DataTextureAtlas) -> Vec<&'a Region> {
    let count: usize = first.data().get("pieces").and_then(|count| count.parse().ok()).unwrap_or(0);
    let pieces: Option<Vec<&Region>> =
        (2..=count).map(|number| atlas.get(&format!("{}#{number}", first.name()))).collect();
    pieces.unwrap_or_default()
}

/// Reads a region. If it has later pieces, its own rectangle becomes the first piece.
fn raw_region_with_pieces(first: &Region, later_pieces: &[&Region]) -> RawRegion {
    let mut raw = raw_region(first);
    if !later_pieces.is_empty() {
        let as_piece = |raw: &RawRegion| RawPiece { position: raw.position, size: raw.size, offset: raw.offset };
        raw.data.remove("pieces");
        raw.pieces.push(as_piece(&raw));
        for region in later_pieces {
            raw.pieces.push(as_piece(&raw_region(region)));
        }
    }
    raw
}

/// Reads one region on its own. Where the writer's keys hold something other than its numbers, they stay in the data
/// as the user's own.
fn raw_region(region: &Region) -> RawRegion {
    let Area { x, y, w, h } = region.area();
    let mut raw = RawRegion {
        position: [x.into(), y.into()],
        size: [w.into(), h.into()],
        data: region.data().clone(),
        ..RawRegion::default()
    };
    let trim = TRIM_KEYS.map(|key| raw.data.get(key).and_then(|text| parse_number(key, text).ok()));
    if let [Some(src_w), Some(src_h), Some(crop_x), Some(crop_y)] = trim {
        raw.canvas = Some([src_w, src_h]);
        raw.offset = [crop_x, crop_y];
        raw.data.retain(|key, _| !TRIM_KEYS.contains(&key.as_str()));
    }
    raw.nine_slice = take_borders(&mut raw.data, "nineSlice");
    raw.content = take_borders(&mut raw.data, "nineSliceContent");

    // A pivot at the canvas's corner counts as none. The writer gives that to each trimmed sprite without a pivot.
    let (origin_x, origin_y) = region.pivot();
    let pivot = [origin_x + raw.offset[0], origin_y + raw.offset[1]];
    if pivot.map(round_for_printing) != [0.0; 2] && w != 0 && h != 0 {
        raw.pivot = Some(pivot);
    }
    raw
}

/// Removes a key from a region's data and returns its four numbers, if it holds four.
fn take_borders(data: &mut BTreeMap<String, String>, key: &str) -> Option<Sides<f64>> {
    let borders = parse_numbers(key, data.get(key)?).ok()?;
    data.remove(key);
    Some(borders)
}
