//! The property list of Cocos2d, in the formats 1, 2 and 3.

use super::raw::{Findings, RawRegion, missing, numbers};
use super::shapes::RawMesh;
use super::tree::Node;
use crate::model::{Diagnostic, PageId};

/// The keys of a frame that differ between the formats.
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

pub(super) fn read(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    let metadata = root.section("metadata")?;
    let keys = match metadata.number("format")? {
        Some(1.0 | 2.0) => FORMAT_2,
        Some(3.0) => FORMAT_3,
        _ => return Err("`format` in `metadata` is not 1, 2 or 3; export the atlas for Cocos2d again".into()),
    };
    let image = metadata.text("textureFileName")?.or(metadata.text("realTextureFileName")?);
    let page = findings.add_page(image, metadata.flag("premultiplyAlpha")?)?;
    for (name, frame) in root.section("frames")?.entries() {
        add_frame(findings, page, name, frame, &keys)?;
    }
    Ok(())
}

/// Adds a region for the frame, and one for each of its aliases.
fn add_frame(findings: &mut Findings, page: PageId, name: &str, frame: &Node, keys: &Keys) -> Result<(), Diagnostic> {
    let aliases = match frame.list("aliases") {
        Ok(aliases) => aliases.unwrap_or_default(),
        Err(fault) => return findings.add(page, name, Err(fault)),
    };
    let raw = match raw_region(frame, keys) {
        Ok(raw) => raw,
        Err(fault) => return findings.add(page, name, Err(fault)),
    };
    findings.add(page, name, Ok(raw.clone()))?;
    for alias in aliases {
        match alias {
            Node::Text(alias) => findings.add(page, alias, Ok(raw.clone()))?,
            _ => findings.add(page, name, Err("an alias is not a string; correct it".into()))?,
        }
    }
    Ok(())
}

fn braced<const N: usize>(frame: &Node, key: &str) -> Result<Option<[f64; N]>, Diagnostic> {
    frame.text(key)?.map(|text| numbers(key, text)).transpose()
}

fn raw_region(frame: &Node, keys: &Keys) -> Result<RawRegion, Diagnostic> {
    let [x, y, w, h] = braced(frame, keys.rectangle)?.ok_or_else(|| missing(keys.rectangle))?;
    let mesh = RawMesh::of(frame)?;
    let is_welded = mesh.is_some() && w * h == 0.0;
    let [w, h] = braced(frame, "spriteSize")?.filter(|_| !is_welded).unwrap_or([w, h]);
    let [canvas_w, canvas_h] = braced(frame, keys.canvas)?.unwrap_or([w, h]);
    // The shift leads from the canvas's centre to that of the kept pixels, y up. Some tools round its halves away.
    let [right, up] = braced(frame, keys.shift)?.unwrap_or_default();
    let from_shift = [(canvas_w - w) / 2.0 + right, (canvas_h - h) / 2.0 - up].map(f64::trunc);
    let raw = RawRegion {
        position: [x, y],
        size: [w, h],
        rotation: if frame.flag(keys.rotated)? { 90.0 } else { 0.0 },
        offset: braced(frame, "sourceColorRect")?.map_or(from_shift, |[left, top, _, _]| [left, top]),
        canvas: Some([canvas_w, canvas_h]),
        mesh,
        ..RawRegion::default()
    };
    let pivot = braced(frame, "anchor")?.map(|[across, up]| raw.on_canvas([across, 1.0 - up]));
    Ok(RawRegion { pivot, ..raw })
}
