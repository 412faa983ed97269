//! TexturePacker's JSON as a hash, an array or a multiatlas, and the dialects of Aseprite and tex-packer.

use super::raw::{Findings, RawRegion, missing};
use super::shapes::RawMesh;
use super::tree::Node;
use crate::model::{Diagnostic, PageId};
use crate::support::limits;

const RECTANGLE: [&str; 4] = ["x", "y", "w", "h"];

pub(super) fn read(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    let meta = root.section("meta")?;
    if root.has("frames") {
        return read_sheet(root, meta, findings);
    }
    let unknown = "there is no `frames`, `textures` or `atlasImages`; export the atlas as a JSON hash or array";
    for texture in root.list("textures")?.or(root.list("pages")?).ok_or(unknown)? {
        let page = findings.add_page(texture.text("image")?, is_premultiplied(texture)? || is_premultiplied(meta)?)?;
        for_each_frame(texture, |name, frame| findings.add(page, name, raw_region(frame, 1.0)))?;
    }
    Ok(())
}

/// A file with its frames at the top level.
fn read_sheet(root: &Node, meta: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    let image = meta.text("image")?;
    let premultiplied = is_premultiplied(meta)?;
    let scale = meta.number("scale").ok().flatten().unwrap_or(1.0);
    findings.add_page(image, premultiplied)?;
    for_each_frame(root, |name, frame| {
        // tex-packer lists the frames of all pages together, and names no page.
        let page = match frame.number("page") {
            Ok(Some(page)) if image.is_none() => page as usize,
            _ => 0,
        };
        while findings.pages.len() <= page.min(limits::DATA_FILE_PAGES) {
            findings.add_page(None, premultiplied)?;
        }
        findings.add(PageId(page), name, raw_region(frame, scale))
    })
}

fn is_premultiplied(page: &Node) -> Result<bool, Diagnostic> {
    Ok(page.flag("premultiplyAlpha")? || page.flag("premultipliedAlpha")?)
}

fn for_each_frame(
    sheet: &Node,
    mut visit: impl FnMut(&str, &Node) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    match sheet.get("frames")? {
        Some(Node::Map(frames)) => {
            for (name, frame) in frames {
                visit(name, frame)?;
            }
        }
        Some(Node::List(frames)) => {
            for (at, frame) in frames.iter().enumerate() {
                let Some(name) = frame.text("filename")?.or(frame.text("key")?) else {
                    return Err(missing("filename").prefixed(format_args!("in frame {}, ", at + 1)));
                };
                visit(name, frame)?;
            }
        }
        _ => return Err("`frames` is neither a map nor a list; export the atlas again".into()),
    }
    Ok(())
}

fn raw_region(frame: &Node, scale: f64) -> Result<RawRegion, Diagnostic> {
    let [x, y, w, h] = frame.numbers_in("frame", RECTANGLE)?.ok_or_else(|| missing("frame"))?;
    let is_rotated = frame.flag("rotated")?;
    let mut raw = RawRegion {
        position: [x, y],
        size: [w, h],
        rotation: if is_rotated { 90.0 } else { 0.0 },
        canvas: frame.numbers_in("sourceSize", ["w", "h"])?,
        // Other tools put more than strings there, which is no reason to lose the pixels.
        data: frame.strings_in("data").unwrap_or_default(),
        mesh: RawMesh::of(frame)?,
        ..RawRegion::default()
    };
    if let Some([crop_x, crop_y, crop_w, crop_h]) = frame.numbers_in("spriteSourceSize", RECTANGLE)? {
        raw.offset = [crop_x, crop_y];
        let padding = (w - crop_w) / 2.0;
        if is_rotated && [h, w] == [crop_w, crop_h] {
            // tex-packer gives the size on the page, and not the upright one.
            raw.size = [crop_w, crop_h];
        } else if padding > 0.0 && h - crop_h == w - crop_w {
            // Aseprite counts its inner padding in `frame`.
            raw.position = [x + padding, y + padding];
            raw.size = [crop_w, crop_h];
        }
    }
    let fraction = frame.numbers_in("anchor", ["x", "y"])?.or(frame.numbers_in("pivot", ["x", "y"])?);
    raw.pivot = fraction.map(|fraction| raw.on_canvas(fraction));
    let centre = frame.numbers_in("scale9Borders", RECTANGLE)?;
    if let Some(borders) = frame.numbers_in("borders", ["left", "top", "right", "bottom"])? {
        // PixiJS's borders alone are not in pixels of the page.
        raw.nine_slice = Some(borders.map(|border| (border * scale).round()));
    } else if let Some([x, y, w, h]) = centre {
        let [canvas_w, canvas_h] = raw.on_canvas([1.0, 1.0]);
        raw.nine_slice = Some([x, y, canvas_w - x - w, canvas_h - y - h]);
    }
    Ok(raw)
}
