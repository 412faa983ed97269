//! MLEM's regions, with the trim and the nine-slice that our writer puts in their data.

use super::raw::{Findings, RawRegion, number, numbers};
use crate::mlem::{Area, DataTextureAtlas, Pivots, Region};
use crate::model::{Diagnostic, tidy};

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
        findings.warnings.push(warning.to_string());
    }
    let page = findings.add_page(None, false)?;
    for region in atlas.regions() {
        findings.add(page, region.name(), raw_region(region))?;
    }
    Ok(())
}

fn raw_region(region: &Region) -> Result<RawRegion, Diagnostic> {
    let Area { x, y, w, h } = region.area();
    let mut data = region.data().clone();
    let mut raw = RawRegion { position: [x.into(), y.into()], size: [w.into(), h.into()], ..RawRegion::default() };
    if TRIM_KEYS.iter().all(|&key| data.contains_key(key)) {
        let [src_w, src_h, crop_x, crop_y] = TRIM_KEYS.map(|key| number(key, &data.remove(key).unwrap_or_default()));
        raw.canvas = Some([src_w?, src_h?]);
        raw.offset = [crop_x?, crop_y?];
    }
    for (key, field) in [("nineSlice", &mut raw.nine_slice), ("nineSliceContent", &mut raw.content)] {
        *field = data.remove(key).map(|borders| numbers(key, &borders)).transpose()?;
    }
    // The writer gives a trimmed sprite without a pivot one at the corner of its canvas.
    let (origin_x, origin_y) = region.pivot();
    let pivot = [origin_x + raw.offset[0], origin_y + raw.offset[1]];
    if pivot.map(tidy) != [0.0; 2] && w != 0 && h != 0 {
        raw.pivot = Some(pivot);
    }
    Ok(RawRegion { data, ..raw })
}
