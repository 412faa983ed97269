//! MLEM's regions, with the trim and the nine-slice that our writer puts in their data.

use std::collections::HashSet;

use super::findings::{Findings, FoundPage};
use super::numbers::{number, numbers};
use super::raw::RawRegion;
use super::shapes::RawPiece;
use crate::mlem::{Area, DataTextureAtlas, Pivots, Region};
use crate::model::{Diagnostic, diagnostic, tidy};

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

pub(super) fn read(text: &str, pivots: Pivots, findings: &mut Findings) -> Result<(), Diagnostic> {
    let atlas = DataTextureAtlas::parse(text, pivots)?;
    for warning in atlas.warnings() {
        findings.warnings.push(diagnostic!(OddDataFile, "{warning}"));
    }
    let page = findings.add_page(FoundPage::default())?;
    let later = Vec::from_iter(atlas.regions().iter().map(|region| later_pieces(&atlas, region)));
    let taken: HashSet<&str> = later.iter().flatten().map(|piece| piece.name()).collect();
    for (region, later) in atlas.regions().iter().zip(&later).filter(|(region, _)| !taken.contains(region.name())) {
        findings.add(page, region.name(), raw_region(region).and_then(|raw| with_pieces(raw, later)))?;
    }
    Ok(())
}

/// `NAME#2` and so on. Unless they are all there, `pieces` is the user's own data.
fn later_pieces<'a>(atlas: &'a DataTextureAtlas, first: &Region) -> Vec<&'a Region> {
    let count: usize = first.data().get("pieces").and_then(|count| count.parse().ok()).unwrap_or(0);
    let later: Option<_> = (2..=count).map(|number| atlas.get(&format!("{}#{number}", first.name()))).collect();
    later.unwrap_or_default()
}

fn with_pieces(mut first: RawRegion, later: &[&Region]) -> Result<RawRegion, Diagnostic> {
    if !later.is_empty() {
        let piece = |raw: &RawRegion| RawPiece { position: raw.position, size: raw.size, offset: raw.offset };
        first.data.remove("pieces");
        first.pieces.push(piece(&first));
        for region in later {
            first.pieces.push(piece(&raw_region(region)?));
        }
    }
    Ok(first)
}

fn raw_region(region: &Region) -> Result<RawRegion, Diagnostic> {
    let Area { x, y, w, h } = region.area();
    let mut data = region.data().clone();
    let mut raw = RawRegion { position: [x.into(), y.into()], size: [w.into(), h.into()], ..RawRegion::default() };
    // Where these keys hold anything else, they are the user's own data.
    let trim = TRIM_KEYS.map(|key| data.get(key).and_then(|text| number(key, text).ok()));
    if let [Some(src_w), Some(src_h), Some(crop_x), Some(crop_y)] = trim {
        (raw.canvas, raw.offset) = (Some([src_w, src_h]), [crop_x, crop_y]);
        data.retain(|key, _| !TRIM_KEYS.contains(&key.as_str()));
    }
    for (key, field) in [("nineSlice", &mut raw.nine_slice), ("nineSliceContent", &mut raw.content)] {
        *field = data.get(key).and_then(|borders| numbers(key, borders).ok());
        if field.is_some() {
            data.remove(key);
        }
    }
    // The writer gives a trimmed sprite without a pivot one at the corner of its canvas.
    let (origin_x, origin_y) = region.pivot();
    let pivot = [origin_x + raw.offset[0], origin_y + raw.offset[1]];
    if pivot.map(tidy) != [0.0; 2] && w != 0 && h != 0 {
        raw.pivot = Some(pivot);
    }
    Ok(RawRegion { data, ..raw })
}
