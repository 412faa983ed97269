//! The property list of Cocos2d, in the formats 1, 2 and 3.

use super::claims::{Claims, RawRegion, missing, numbers};
use super::tree::Node;

/// The keys of the rectangle, the turn, the shift of the centre and the untrimmed size.
const FORMAT_2: [&str; 4] = ["frame", "rotated", "offset", "sourceSize"];
const FORMAT_3: [&str; 4] = ["textureRect", "textureRotated", "spriteOffset", "spriteSourceSize"];

pub(super) fn read(root: &Node, claims: &mut Claims) -> Result<(), String> {
    let metadata = root.section("metadata")?;
    let keys = match metadata.number("format")? {
        Some(1.0 | 2.0) => FORMAT_2,
        Some(3.0) => FORMAT_3,
        _ => return Err("`format` in `metadata` is not 1, 2 or 3; export the atlas for Cocos2d again".into()),
    };
    let image = metadata.text("textureFileName")?.or(metadata.text("realTextureFileName")?);
    let page = claims.add_page(image, metadata.flag("premultiplyAlpha")?)?;
    for (name, frame) in root.section("frames")?.entries() {
        let aliases = frame.list("aliases");
        let claim = aliases.clone().and_then(|_| claim(frame, keys));
        claims.add(page, name, claim.clone())?;
        for alias in aliases.ok().flatten().filter(|_| claim.is_ok()).unwrap_or_default() {
            match alias {
                Node::Text(alias) => claims.add(page, alias, claim.clone()),
                _ => claims.add(page, name, Err("an alias is not a string; correct it".into())),
            }?;
        }
    }
    Ok(())
}

fn braced<const N: usize>(frame: &Node, key: &str) -> Result<Option<[f64; N]>, String> {
    frame.text(key)?.map(|text| numbers(key, text)).transpose()
}

fn claim(frame: &Node, [rectangle, rotated, shift, source_size]: [&str; 4]) -> Result<RawRegion, String> {
    let [x, y, w, h] = braced(frame, rectangle)?.ok_or_else(|| missing(rectangle))?;
    let [w, h] = braced(frame, "spriteSize")?.unwrap_or([w, h]);
    let [canvas_w, canvas_h] = braced(frame, source_size)?.unwrap_or([w, h]);
    // The shift leads from the canvas's centre to that of the kept pixels, y up. Some tools round its halves away.
    let [right, up] = braced(frame, shift)?.unwrap_or_default();
    let from_shift = [(canvas_w - w) / 2.0 + right, (canvas_h - h) / 2.0 - up].map(f64::trunc);
    let claim = RawRegion {
        position: [x, y],
        size: [w, h],
        rotation: if frame.flag(rotated)? { 90.0 } else { 0.0 },
        offset: braced(frame, "sourceColorRect")?.map_or(from_shift, |[left, top, _, _]| [left, top]),
        canvas: Some([canvas_w, canvas_h]),
        ..RawRegion::default()
    };
    Ok(RawRegion { pivot: braced(frame, "anchor")?.map(|[across, up]| claim.on_canvas([across, 1.0 - up])), ..claim })
}
