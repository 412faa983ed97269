//! Our own JSON: `atlas` and `atlasImages`.

use super::raw::{Findings, Pair, RawRegion, missing};
use super::shapes::{RawMesh, RawPiece};
use super::tree::Node;
use crate::model::Diagnostic;

const SIDES: [&str; 4] = ["left", "top", "right", "bottom"];

pub(super) fn read(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    let atlas = root.section("atlas")?;
    let page = findings.add_page(atlas.text("name")?, atlas.flag("premultiplied")?)?;
    if atlas.has("maps") {
        findings.warnings.push("the pages of its maps are not read; pack from the art to keep them".into());
    }
    let images = root.list("atlasImages")?.unwrap_or_default();
    if images.iter().any(|image| image.has("hitArea")) {
        findings.warnings.push("its hit areas are not read; set `hit-area` to trace them again".into());
    }
    for (at, image) in images.iter().enumerate() {
        let name =
            image.text("name")?.ok_or_else(|| missing("name").prefixed(format_args!("in image {}, ", at + 1)))?;
        findings.add(page, name, raw_region(image))?;
    }
    Ok(())
}

fn raw_region(image: &Node) -> Result<RawRegion, Diagnostic> {
    let rotation = image.number("rotation")?.unwrap_or(0.0);
    let [w, h] = image.numbers(["w", "h"])?;
    let size = if rotation == 0.0 { [w, h] } else { [h, w] };
    let pieces = image.list("pieces")?.unwrap_or_default();
    if pieces.is_empty() && pair(image, ["cropW", "cropH"])?.is_some_and(|crop| crop != size) {
        return Err("`cropW` and `cropH` disagree with `w`, `h` and `rotation`; correct them".into());
    }
    Ok(RawRegion {
        position: image.numbers(["x", "y"])?,
        size,
        rotation,
        offset: pair(image, ["cropX", "cropY"])?.unwrap_or_default(),
        canvas: pair(image, ["srcW", "srcH"])?,
        pivot: pair(image, ["pivotX", "pivotY"])?,
        nine_slice: image.numbers_in("nineSlice", SIDES)?,
        content: image.numbers_in("content", SIDES)?,
        data: image.strings_in("data")?,
        pieces: pieces.iter().map(raw_piece).collect::<Result<_, _>>()?,
        mesh: RawMesh::of(image)?,
    })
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
