//! Our own JSON: `atlas` and `atlasImages`.

use super::claims::{Claims, RawRegion, missing};
use super::tree::Node;

pub(super) fn read(root: &Node, claims: &mut Claims) -> Result<(), String> {
    let atlas = root.section("atlas")?;
    let page = claims.add_page(atlas.text("name")?, atlas.flag("premultiplied")?)?;
    for (at, image) in root.list("atlasImages")?.unwrap_or_default().iter().enumerate() {
        let name = image.text("name")?.ok_or_else(|| format!("in image {}, {}", at + 1, missing("name")))?;
        claims.add(page, name, claim(image))?;
    }
    Ok(())
}

fn claim(image: &Node) -> Result<RawRegion, String> {
    let pair = |keys: [&str; 2]| keys.iter().any(|key| image.has(key)).then(|| image.numbers(keys)).transpose();
    let rotation = image.number("rotation")?.unwrap_or(0.0);
    let [w, h] = image.numbers(["w", "h"])?;
    let size = if rotation == 0.0 { [w, h] } else { [h, w] };
    if pair(["cropW", "cropH"])?.is_some_and(|crop| crop != size) {
        return Err("`cropW` and `cropH` disagree with `w`, `h` and `rotation`; correct them".into());
    }
    Ok(RawRegion {
        position: image.numbers(["x", "y"])?,
        size,
        rotation,
        offset: pair(["cropX", "cropY"])?.unwrap_or_default(),
        canvas: pair(["srcW", "srcH"])?,
        pivot: pair(["pivotX", "pivotY"])?,
        nine_slice: image.numbers_in("nineSlice", ["left", "top", "right", "bottom"])?,
        data: image.strings_in("data")?,
    })
}
