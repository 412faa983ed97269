//! Reads atlasmith's own JSON, which has the keys `atlas` and `atlasImages`.

use super::field::FieldError;
use super::findings::{Findings, FoundPage};
use super::raw::{Pair, RawRegion};
use super::shapes::{RawMesh, RawPiece};
use super::tree::Node;
use super::{PageFacts, animations};
use crate::model::{Diagnostic, Format, NamedBox, Point, diagnostic};

/// The keys of an object that holds four borders.
const SIDES: [&str; 4] = ["left", "top", "right", "bottom"];

/// Reads the page, the regions and the animations of a file into `findings`.
pub(super) fn read(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    findings.format = Some(Format::Json);
    let atlas = root.section("atlas");
    let images = root.list("atlasImages");
    let page = findings.add_page(FoundPage {
        stated_size: atlas.numbers(["w", "h"]).ok(),
        facts: PageFacts::new(atlas.flag("premultiplied"), atlas.number("scale")?, atlas.text("format")),
        maps: atlas.strings_in("maps").unwrap_or_default(),
        ..FoundPage::named(atlas.text("name"))
    })?;
    if atlas.has("maps") {
        findings.note_loss("the pages of its maps are not read; pack from the art to keep them");
    }
    if images.iter().any(|image| image.has("hitArea")) {
        findings.note_lost_hit_areas();
    }
    for (index, image) in images.iter().enumerate() {
        match image.text("name") {
            Some(name) => findings.add_region(page, name, raw_region(image))?,
            None => findings.add_region(page, &format!("#{}", index + 1), Err(FieldError::missing("name").into()))?,
        };
    }
    animations::read_frame_lists(root, findings)
}

/// Reads one entry of `atlasImages`.
fn raw_region(image: &Node) -> Result<RawRegion, Diagnostic> {
    let rotation = image.number("rotation")?.unwrap_or(0.0);
    let [w, h] = image.numbers(["w", "h"])?;
    let size = if rotation % 180.0 == 0.0 { [w, h] } else { [h, w] };
    let pieces = image.list("pieces");
    if pieces.is_empty() && both_or_none(image, ["cropW", "cropH"])?.is_some_and(|crop| crop != size) {
        return Err(diagnostic!(
            InvalidDataFile,
            "`cropW` and `cropH` disagree with `w`, `h` and `rotation`; correct them"
        ));
    }
    let mut raw = RawRegion {
        position: image.numbers(["x", "y"])?,
        size,
        rotation,
        offset: both_or_none(image, ["cropX", "cropY"])?.unwrap_or_default(),
        canvas: both_or_none(image, ["srcW", "srcH"])?,
        pieces: pieces.iter().map(raw_piece).collect::<Result<_, _>>()?,
        ..RawRegion::default()
    };
    raw.pivot = raw.optional(both_or_none(image, ["pivotX", "pivotY"]));
    raw.nine_slice = raw.optional(image.numbers_in("nineSlice", SIDES));
    raw.content = raw.optional(image.numbers_in("content", SIDES));
    raw.data = raw.optional(image.strings_in("data").map(Some)).unwrap_or_default();
    for (name, fields) in image.section("boxes").entries() {
        let named = raw.optional(named_box(name, fields).map(Some));
        raw.boxes.extend(named);
    }
    raw.mesh = raw.optional(RawMesh::read(image));
    raw.hit_outlines = image.section("hitArea").list("outlines").iter().map(polygon).collect();
    Ok(raw)
}

/// Reads one entry of a region's `boxes`.
fn named_box(name: &str, fields: &Node) -> Result<NamedBox, FieldError> {
    let [x, y, w, h] = fields.numbers(["x", "y", "w", "h"]).map_err(|error| error.inside("a box"))?;
    let pivot = both_or_none(fields, ["pivotX", "pivotY"])?.map(|[x, y]| (x, y));
    Ok(NamedBox { name: name.to_owned(), x, y, w, h, pivot, data: fields.strings_in("data")? })
}

/// Reads a list of points, without those that are not two numbers.
fn polygon(points: &Node) -> Vec<Point> {
    let point = |pair: &Node| match pair.items() {
        [x, y] => Some([x.as_number()? as i32, y.as_number()? as i32]),
        _ => None,
    };
    points.items().iter().filter_map(point).collect()
}

/// Reads one entry of a region's `pieces`.
fn raw_piece(piece: &Node) -> Result<RawPiece, FieldError> {
    let [x, y, w, h, crop_x, crop_y] =
        piece.numbers(["x", "y", "w", "h", "cropX", "cropY"]).map_err(|error| error.inside("a piece"))?;
    Ok(RawPiece { position: [x, y], size: [w, h], offset: [crop_x, crop_y] })
}

/// Reads two numbers that must either both be there or both be left out.
fn both_or_none(image: &Node, keys: [&str; 2]) -> Result<Option<Pair>, FieldError> {
    if keys.iter().any(|key| image.has(key)) { Ok(Some(image.numbers(keys)?)) } else { Ok(None) }
}
