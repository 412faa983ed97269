//! TexturePacker's JSON as a hash, an array or a multiatlas, and the dialects of Aseprite and tex-packer.

use super::claims::{Claims, RawRegion, missing};
use super::tree::Node;
use crate::support::limits;

const RECTANGLE: [&str; 4] = ["x", "y", "w", "h"];

pub(super) fn read(root: &Node, claims: &mut Claims) -> Result<(), String> {
    let meta = root.section("meta")?;
    if root.has("frames") {
        let (image, premultiplied) = (meta.text("image")?, is_premultiplied(meta)?);
        let scale = meta.number("scale").ok().flatten().unwrap_or(1.0);
        claims.add_page(image, premultiplied)?;
        return for_each_frame(root, |name, frame| {
            // tex-packer lists the frames of all pages together, and names no page.
            let page = frame.number("page").ok().flatten().filter(|_| image.is_none()).unwrap_or(0.0) as usize;
            while claims.pages.len() <= page.min(limits::DATA_FILE_PAGES) {
                claims.add_page(None, premultiplied)?;
            }
            claims.add(page, name, claim(frame, scale))
        });
    }
    let unknown = "there is no `frames`, `textures` or `atlasImages`; export the atlas as a JSON hash or array";
    for texture in root.list("textures")?.or(root.list("pages")?).ok_or(unknown)? {
        let page = claims.add_page(texture.text("image")?, is_premultiplied(texture)? || is_premultiplied(meta)?)?;
        for_each_frame(texture, |name, frame| claims.add(page, name, claim(frame, 1.0)))?;
    }
    Ok(())
}

fn is_premultiplied(page: &Node) -> Result<bool, String> {
    Ok(page.flag("premultiplyAlpha")? || page.flag("premultipliedAlpha")?)
}

fn for_each_frame(sheet: &Node, mut visit: impl FnMut(&str, &Node) -> Result<(), String>) -> Result<(), String> {
    match sheet.get("frames")? {
        Some(Node::Map(frames)) => frames.iter().try_for_each(|(name, frame)| visit(name, frame)),
        Some(Node::List(frames)) => frames.iter().enumerate().try_for_each(|(at, frame)| {
            let name = frame.text("filename")?.or(frame.text("key")?);
            visit(name.ok_or_else(|| format!("in frame {}, {}", at + 1, missing("filename")))?, frame)
        }),
        _ => Err("`frames` is neither a map nor a list; export the atlas again".into()),
    }
}

fn claim(frame: &Node, scale: f64) -> Result<RawRegion, String> {
    let [x, y, w, h] = frame.numbers_in("frame", RECTANGLE)?.ok_or_else(|| missing("frame"))?;
    let is_rotated = frame.flag("rotated")?;
    let mut claim = RawRegion {
        position: [x, y],
        size: [w, h],
        rotation: if is_rotated { 90.0 } else { 0.0 },
        canvas: frame.numbers_in("sourceSize", ["w", "h"])?,
        // Other tools put more than strings there, which is no reason to lose the pixels.
        data: frame.strings_in("data").unwrap_or_default(),
        ..RawRegion::default()
    };
    if let Some([crop_x, crop_y, crop_w, crop_h]) = frame.numbers_in("spriteSourceSize", RECTANGLE)? {
        claim.offset = [crop_x, crop_y];
        let padding = (w - crop_w) / 2.0;
        if is_rotated && [h, w] == [crop_w, crop_h] {
            // tex-packer gives the size on the page, and not the upright one.
            claim.size = [crop_w, crop_h];
        } else if padding > 0.0 && h - crop_h == w - crop_w {
            // Aseprite counts its inner padding in `frame`.
            (claim.position, claim.size) = ([x + padding, y + padding], [crop_w, crop_h]);
        }
    }
    let fraction = frame.numbers_in("anchor", ["x", "y"])?.or(frame.numbers_in("pivot", ["x", "y"])?);
    claim.pivot = fraction.map(|fraction| claim.on_canvas(fraction));
    let [canvas_w, canvas_h] = claim.on_canvas([1.0, 1.0]);
    let around_centre = |[x, y, w, h]: [f64; 4]| [x, y, canvas_w - x - w, canvas_h - y - h];
    let centre = frame.numbers_in("scale9Borders", RECTANGLE)?;
    // PixiJS's borders alone are not in pixels of the page.
    let borders = frame.numbers_in("borders", ["left", "top", "right", "bottom"])?;
    let borders = borders.map(|borders| borders.map(|border| (border * scale).round()));
    claim.nine_slice = borders.or(centre.map(around_centre));
    Ok(claim)
}
