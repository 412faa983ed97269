//! MLEM's regions, with the trim and the nine-slice that our writer puts in their data.

use super::claims::{Claims, RawRegion, numbers};
use crate::mlem::{Area, DataTextureAtlas, Pivots, Region};
use crate::model::tidy;

const TRIM_KEYS: [&str; 4] = ["srcW", "srcH", "cropX", "cropY"];

/// Whether the text holds a `loc` with its four numbers, as every MLEM file with a region does.
pub(super) fn has_location(text: &str) -> bool {
    let mut numbers_after_loc = None;
    text.split_whitespace().any(|word| {
        numbers_after_loc = match word {
            "loc" | "location" => Some(0),
            _ => numbers_after_loc.filter(|_| word.parse::<i32>().is_ok()).map(|count| count + 1),
        };
        numbers_after_loc == Some(4)
    })
}

pub(super) fn read(text: &str, pivots: Pivots, claims: &mut Claims) -> Result<(), String> {
    let atlas = DataTextureAtlas::parse(text, pivots).map_err(|fault| fault.to_string())?;
    atlas.warnings().iter().for_each(|warning| claims.warnings.push(warning.to_string()));
    let page = claims.add_page(None, false)?;
    atlas.regions().iter().try_for_each(|region| claims.add(page, region.name(), claim(region)))
}

fn claim(region: &Region) -> Result<RawRegion, String> {
    let Area { x, y, w, h } = region.area();
    let mut data = region.data().clone();
    let mut claim = RawRegion { position: [x.into(), y.into()], size: [w.into(), h.into()], ..RawRegion::default() };
    if TRIM_KEYS.iter().all(|&key| data.contains_key(key)) {
        let [src_w, src_h, crop_x, crop_y] =
            TRIM_KEYS.map(|key| numbers(key, &data.remove(key).unwrap_or_default()).map(|[number]| number));
        (claim.canvas, claim.offset) = (Some([src_w?, src_h?]), [crop_x?, crop_y?]);
    }
    claim.nine_slice = data.remove("nineSlice").map(|borders| numbers("nineSlice", &borders)).transpose()?;
    // The writer gives a trimmed sprite without a pivot one at the corner of its canvas.
    let (origin_x, origin_y) = region.pivot();
    let pivot = [origin_x + claim.offset[0], origin_y + claim.offset[1]];
    claim.pivot = Some(pivot).filter(|pivot| pivot.map(tidy) != [0.0; 2] && w != 0 && h != 0);
    Ok(RawRegion { data, ..claim })
}
