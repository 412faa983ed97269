//! Our own JSON: `atlas` and `atlasImages`.

use super::findings::{Findings, FoundPage};
use super::numbers::missing;
use super::raw::{Pair, RawRegion};
use super::shapes::{RawMesh, RawPiece};
use super::tree::Node;
use super::{PageFacts, animations};
use crate::model::Diagnostic;

const SIDES: [&str; 4] = ["left", "top", "right", "bottom"];

pub(super) fn read(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    let (atlas, images) = (root.section("atlas"), root.list("atlasImages"));
    let page = findings.add_page(FoundPage {
        stated_size: atlas.numbers(["w", "h"]).ok(),
        facts: PageFacts::new(atlas.flag("premultiplied"), atlas.number("scale")?, atlas.text("format")),
        ..FoundPage::named(atlas.text("name"))
    })?;
    if atlas.has("maps") {
        findings.losses.insert("the pages of its maps are not read; pack from the art to keep them".into());
    }
    if images.iter().any(|image| image.has("hitArea")) {
        findings.losses.insert("its hit areas are not read; set `hit-area` to trace them again".into());
    }
    for (at, image) in images.iter().enumerate() {
        match image.text("name") {
            Some(name) => findings.add(page, name, raw_region(image))?,
            None => findings.add(page, &format!("#{}", at + 1), Err(missing("name")))?,
        };
    }
    animations::read_lists(root, findings)
}

fn raw_region(image: &Node) -> Result<RawRegion, Diagnostic> {
    let rotation = image.number("rotation")?.unwrap_or(0.0);
    let [w, h] = image.numbers(["w", "h"])?;
    let size = if rotation % 180.0 == 0.0 { [w, h] } else { [h, w] };
    let pieces = image.list("pieces");
    if pieces.is_empty() && pair(image, ["cropW", "cropH"])?.is_some_and(|crop| crop != size) {
        return Err("`cropW` and `cropH` disagree with `w`, `h` and `rotation`; correct them".into());
    }
    let mut raw = RawRegion {
        position: image.numbers(["x", "y"])?,
        size,
        rotation,
        offset: pair(image, ["cropX", "cropY"])?.unwrap_or_default(),
        canvas: pair(image, ["srcW", "srcH"])?,
        pieces: pieces.iter().map(raw_piece).collect::<Result<_, _>>()?,
        ..RawRegion::default()
    };
    raw.pivot = raw.optional(pair(image, ["pivotX", "pivotY"]));
    raw.nine_slice = raw.optional(image.numbers_in("nineSlice", SIDES));
    raw.content = raw.optional(image.numbers_in("content", SIDES));
    raw.data = raw.optional(image.strings_in("data").map(Some)).unwrap_or_default();
    raw.mesh = raw.optional(RawMesh::of(image));
    Ok(raw)
}

fn raw_piece(piece: &Node) -> Result<RawPiece, Diagnostic> {
    let [x, y, w, h, crop_x, crop_y] =
        piece.numbers(["x", "y", "w", "h", "cropX", "cropY"]).map_err(|fault| fault.prefixed("in a piece, "))?;
    Ok(RawPiece { position: [x, y], size: [w, h], offset: [crop_x, crop_y] })
}

/// Two numbers that are either both there or both left out.
fn pair(image: &Node, keys: [&str; 2]) -> Result<Option<Pair>, Diagnostic> {
    if keys.iter().any(|key| image.has(key)) { Ok(Some(image.numbers(keys)?)) } else { Ok(None) }
}
