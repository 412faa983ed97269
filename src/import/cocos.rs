//! The property list of Cocos2d, in the formats 0 to 3.

use super::findings::{Findings, FoundPage};
use super::numbers::{missing, numbers};
use super::raw::{Pair, RawRegion};
use super::shapes::RawMesh;
use super::tree::Node;
use super::{PageFacts, animations};
use crate::model::Diagnostic;

/// The keys of a frame that differ between the formats from 1 on.
struct Keys {
    rectangle: &'static str,
    rotated: &'static str,
    /// The shift of the centre.
    shift: &'static str,
    /// The untrimmed size.
    canvas: &'static str,
}

const FORMAT_2: Keys = Keys { rectangle: "frame", rotated: "rotated", shift: "offset", canvas: "sourceSize" };
const FORMAT_3: Keys =
    Keys { rectangle: "textureRect", rotated: "textureRotated", shift: "spriteOffset", canvas: "spriteSourceSize" };
#[rustfmt::skip]
const ALL_KEYS: [&str; 25] = [
    "x", "y", "width", "height", "offsetX", "offsetY", "originalWidth", "originalHeight",
    "frame", "rotated", "offset", "sourceSize", "sourceColorRect",
    "textureRect", "textureRotated", "spriteOffset", "spriteSourceSize", "spriteSize", "spriteColorRect", "spriteTrimmed",
    "aliases", "anchor", "vertices", "verticesUV", "triangles",
];

pub(super) fn read(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    let (page, frames) = (findings.add_page(page_of(root))?, root.section("frames").entries());
    findings.note_unread(root, &["frames", "metadata", "texture", "animations", "properties"]);
    // Of a repeated key, the last counts.
    for (name, frame) in frames.iter().rev() {
        findings.note_unread(frame, &ALL_KEYS);
        let raw = raw_region(frame);
        for alias in frame.list("aliases").iter().filter_map(Node::as_name).filter(|alias| **alias != **name) {
            findings.add(page, &alias, raw.clone())?;
        }
        findings.add(page, name, raw)?;
    }
    animations::read_of_cocos(root, findings)
}

/// TexturePacker gives the name without `-hd` first, since Cocos2d adds that.
fn page_of(root: &Node) -> FoundPage {
    let metadata = root.section("metadata");
    let names = ["textureFileName", "realTextureFileName"].into_iter().filter_map(|key| metadata.text(key));
    let is_premultiplied = metadata.flag("premultiplyAlpha") || metadata.flag("premultipliedAlpha");
    FoundPage {
        stated_size: braced(metadata, "size")
            .unwrap_or_default()
            .or(root.section("texture").numbers(["width", "height"]).ok()),
        facts: PageFacts::new(is_premultiplied, None, metadata.text("pixelFormat")),
        ..FoundPage::named(names)
    }
}

fn braced<const N: usize>(frame: &Node, key: &str) -> Result<Option<[f64; N]>, Diagnostic> {
    frame.text(key).map(|text| numbers(key, text)).transpose()
}

/// A frame's keys tell its format, which many files leave out or misstate.
fn raw_region(frame: &Node) -> Result<RawRegion, Diagnostic> {
    let keys = match [FORMAT_3, FORMAT_2].into_iter().find(|keys| frame.has(keys.rectangle)) {
        Some(keys) => keys,
        None if frame.has("width") => return of_format_0(frame),
        None => return Err(missing("textureRect")),
    };
    let [x, y, w, h] = braced(frame, keys.rectangle)?.ok_or_else(|| missing(keys.rectangle))?;
    let mut raw = RawRegion { position: [x, y], ..RawRegion::default() };
    raw.rotation = if frame.flag(keys.rotated) { 90.0 } else { 0.0 };
    raw.mesh = raw.optional(RawMesh::of(frame));
    let is_welded = raw.mesh.is_some() && w * h == 0.0;
    raw.size = raw.optional(braced(frame, "spriteSize")).filter(|_| !is_welded).unwrap_or([w, h]);
    let (canvas, shift) = (raw.optional(braced(frame, keys.canvas)), raw.optional(braced(frame, keys.shift)));
    let corner = braced::<4>(frame, "sourceColorRect").unwrap_or_default().map(|[left, top, ..]| [left, top]);
    add_trim(&mut raw, canvas, shift.unwrap_or_default(), corner);
    raw.pivot = raw.optional(braced(frame, "anchor")).map(|[across, up]| raw.on_canvas([across, 1.0 - up]));
    Ok(raw)
}

fn of_format_0(frame: &Node) -> Result<RawRegion, Diagnostic> {
    let [x, y, w, h] = frame.numbers(["x", "y", "width", "height"])?;
    let mut raw = RawRegion { position: [x, y], size: [w, h], ..RawRegion::default() };
    // Zwoptex wrote some of these negative.
    let canvas = frame.numbers(["originalWidth", "originalHeight"]).ok().map(|sides| sides.map(f64::abs));
    add_trim(&mut raw, canvas, frame.numbers(["offsetX", "offsetY"]).unwrap_or_default(), None);
    Ok(raw)
}

/// The shift leads from the canvas's centre to that of the kept pixels, y up. Some tools round its halves away, and
/// then `corner`, which no engine reads, knows better.
fn add_trim(raw: &mut RawRegion, canvas: Option<Pair>, [right, up]: Pair, corner: Option<Pair>) {
    let [w, h] = raw.size;
    let least = [w + 2.0 * right.abs(), h + 2.0 * up.abs()].map(f64::ceil);
    let [canvas_w, canvas_h] = canvas.filter(|canvas| !canvas.contains(&0.0)).unwrap_or(least);
    let from_shift = [(canvas_w - w) / 2.0 + right, (canvas_h - h) / 2.0 - up];
    let agrees = |corner: &Pair| (0..2).all(|axis| (corner[axis] - from_shift[axis]).abs() < 1.0);
    raw.offset = corner.filter(agrees).unwrap_or(from_shift.map(f64::trunc));
    raw.canvas = Some([canvas_w, canvas_h]);
}
