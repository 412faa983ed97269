//! The XML of Sparrow and Starling.

use super::claims::{Claims, Pair, RawRegion, flag, missing, numbers};
use super::quoted;
use super::xml::{Document, Element};

pub(super) fn read(root: &Element, document: &mut Document, claims: &mut Claims) -> Result<(), String> {
    let image = root.attribute("imagePath").map_err(|cause| document.fault(cause))?;
    let page = claims.add_page(image.as_deref(), false)?;
    while let Some(element) = document.next_child()? {
        if element.name() == "SubTexture" {
            let name = element.attribute("name").and_then(|name| name.ok_or_else(|| missing("name")));
            claims.add(page, &name.map_err(|cause| document.fault(cause))?, claim(&element))?;
        } else {
            claims.warnings.push(format!("the element {} is no SubTexture and is left out", quoted(element.name())));
        }
        document.leave()?;
    }
    Ok(())
}

fn number(element: &Element, key: &str) -> Result<Option<f64>, String> {
    element.attribute(key)?.map(|text| numbers(key, &text).map(|[number]| number)).transpose()
}

/// Two attributes of which either may be left out for 0.
fn pair(element: &Element, across: &str, down: &str) -> Result<Option<Pair>, String> {
    let both = [number(element, across)?, number(element, down)?];
    Ok(both.iter().any(Option::is_some).then(|| both.map(Option::unwrap_or_default)))
}

fn claim(element: &Element) -> Result<RawRegion, String> {
    let [x, y, w, h] = ["x", "y", "width", "height"].map(|key| number(element, key)?.ok_or_else(|| missing(key)));
    let is_rotated = element.attribute("rotated")?.map_or(Ok(false), |text| flag("rotated", &text))?;
    // Starling takes a frame without an area for none.
    let canvas = pair(element, "frameWidth", "frameHeight")?.filter(|canvas| !canvas.contains(&0.0));
    let frame_corner = pair(element, "frameX", "frameY")?.filter(|_| canvas.is_some()).unwrap_or_default();
    Ok(RawRegion {
        position: [x?, y?],
        size: if is_rotated { [h?, w?] } else { [w?, h?] },
        rotation: if is_rotated { 90.0 } else { 0.0 },
        offset: frame_corner.map(|edge| -edge),
        canvas,
        pivot: pair(element, "pivotX", "pivotY")?,
        ..RawRegion::default()
    })
}
