//! Reads the property list of Cocos2d, in its formats 0 to 3.

use super::field::FieldError;
use super::findings::{Findings, FoundPage};
use super::numbers::parse_numbers;
use super::raw::{Pair, RawRegion};
use super::shapes::RawMesh;
use super::tree::Node;
use super::{PageFacts, animations};
use crate::model::{Diagnostic, Format};

/// The names of a frame's keys, which format 3 has changed.
struct FrameKeys {
    /// The key of the position on the page and the upright size.
    rectangle: &'static str,
    rotated: &'static str,
    /// The key of the shift from the canvas's centre to that of the kept pixels.
    shift: &'static str,
    /// The key of the untrimmed size.
    canvas: &'static str,
}

const FORMATS_1_AND_2: FrameKeys =
    FrameKeys { rectangle: "frame", rotated: "rotated", shift: "offset", canvas: "sourceSize" };
const FORMAT_3: FrameKeys = FrameKeys {
    rectangle: "textureRect",
    rotated: "textureRotated",
    shift: "spriteOffset",
    canvas: "spriteSourceSize",
};
/// The keys that a frame has in any of the formats. Others get a warning.
#[rustfmt::skip]
const KNOWN_FRAME_KEYS: [&str; 25] = [
    "x", "y", "width", "height", "offsetX", "offsetY", "originalWidth", "originalHeight",
    "frame", "rotated", "offset", "sourceSize", "sourceColorRect",
    "textureRect", "textureRotated", "spriteOffset", "spriteSourceSize", "spriteSize", "spriteColorRect", "spriteTrimmed",
    "aliases", "anchor", "vertices", "verticesUV", "triangles",
];

/// Reads the page, the frames with their aliases, and the animations of a property list into `findings`.
pub(super) fn read(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    findings.format = Some(Format::Cocos);
    let page = findings.add_page(read_page(root))?;
    findings.note_unknown_keys(root, &["frames", "metadata", "texture", "animations", "properties"]);
    // Cocos2d takes the last frame of a repeated name, so that one is added first and keeps the name.
    for (name, frame) in root.section("frames").entries().iter().rev() {
        findings.note_unknown_keys(frame, &KNOWN_FRAME_KEYS);
        let raw = raw_region(frame).map_err(Diagnostic::from);
        for alias in frame.list("aliases").iter().filter_map(Node::as_name) {
            if *alias != **name {
                findings.add_region(page, &alias, raw.clone())?;
            }
        }
        findings.add_region(page, name, raw)?;
    }
    animations::read_cocos(root, findings)
}

/// Reads what the file says about its page.
fn read_page(root: &Node) -> FoundPage {
    let metadata = root.section("metadata");
    // In the first key, TexturePacker leaves out a `-hd`, since Cocos2d adds that.
    let names = ["textureFileName", "realTextureFileName"].into_iter().filter_map(|key| metadata.text(key));
    let is_premultiplied = metadata.flag("premultiplyAlpha") || metadata.flag("premultipliedAlpha");
    let size_in_metadata = braced_numbers(metadata, "size").unwrap_or_default();
    FoundPage {
        stated_size: size_in_metadata.or(root.section("texture").numbers(["width", "height"]).ok()),
        facts: PageFacts::new(is_premultiplied, None, metadata.text("pixelFormat")),
        ..FoundPage::named(names)
    }
}

/// The numbers in a text such as `{{1,2},{3,4}}`, if the map has a text under this key.
fn braced_numbers<const N: usize>(map: &Node, key: &str) -> Result<Option<[f64; N]>, FieldError> {
    map.text(key).map(|text| parse_numbers(key, text)).transpose()
}

/// Reads one frame. Its keys tell its format, since many files leave out or misstate the format's number.
fn raw_region(frame: &Node) -> Result<RawRegion, FieldError> {
    let keys = match [FORMAT_3, FORMATS_1_AND_2].into_iter().find(|keys| frame.has(keys.rectangle)) {
        Some(keys) => keys,
        None if frame.has("width") => return raw_region_of_format_0(frame),
        None => return Err(FieldError::missing("textureRect")),
    };
    let [x, y, w, h] = braced_numbers(frame, keys.rectangle)?.ok_or_else(|| FieldError::missing(keys.rectangle))?;
    let mut raw = RawRegion { position: [x, y], size: [w, h], ..RawRegion::default() };
    raw.rotation = if frame.flag(keys.rotated) { 90.0 } else { 0.0 };
    raw.mesh = raw.optional(RawMesh::read(frame));
    // A mesh with an empty rectangle is made of pieces, and that rectangle must stay empty.
    let is_in_pieces = raw.mesh.is_some() && w * h == 0.0;
    if let Some(size) = raw.optional(braced_numbers(frame, "spriteSize"))
        && !is_in_pieces
    {
        raw.size = size;
    }

    let canvas = raw.optional(braced_numbers(frame, keys.canvas));
    let shift = raw.optional(braced_numbers(frame, keys.shift)).unwrap_or_default();
    let colour_rect = braced_numbers::<4>(frame, "sourceColorRect").unwrap_or_default();
    set_trim(&mut raw, canvas, shift, colour_rect.map(|[left, top, ..]| [left, top]));
    let anchor = raw.optional(braced_numbers(frame, "anchor"));
    raw.pivot = anchor.map(|[right, up]| raw.fraction_to_pixels([right, 1.0 - up]));
    Ok(raw)
}

/// Reads a frame of format 0, which has a key for each number.
fn raw_region_of_format_0(frame: &Node) -> Result<RawRegion, FieldError> {
    let [x, y, w, h] = frame.numbers(["x", "y", "width", "height"])?;
    let mut raw = RawRegion { position: [x, y], size: [w, h], ..RawRegion::default() };
    // Zwoptex wrote some of these negative.
    let canvas = frame.numbers(["originalWidth", "originalHeight"]).ok().map(|sides| sides.map(f64::abs));
    let shift = frame.numbers(["offsetX", "offsetY"]).unwrap_or_default();
    set_trim(&mut raw, canvas, shift, None);
    Ok(raw)
}

/// Sets a region's canvas and its offset on that.
///
/// `shift` leads from the canvas's centre to that of the kept pixels, with y up. Some tools round away its half pixels.
/// So `stated_offset`, which no engine reads, is preferred where the two agree to within a pixel.
fn set_trim(raw: &mut RawRegion, canvas: Option<Pair>, shift: Pair, stated_offset: Option<Pair>) {
    let [w, h] = raw.size;
    let [right, up] = shift;
    let smallest_canvas = [w + 2.0 * right.abs(), h + 2.0 * up.abs()].map(f64::ceil);
    let [canvas_w, canvas_h] = canvas.filter(|canvas| !canvas.contains(&0.0)).unwrap_or(smallest_canvas);
    let left = (canvas_w - w) / 2.0 + right;
    let top = (canvas_h - h) / 2.0 - up;
    raw.canvas = Some([canvas_w, canvas_h]);
    raw.offset = match stated_offset {
        Some([x, y]) if (x - left).abs() < 1.0 && (y - top).abs() < 1.0 => [x, y],
        _ => [left.trunc(), top.trunc()],
    };
}
