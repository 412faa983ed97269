//! The XML of Sparrow and Starling.

use super::raw::{self, Findings, Pair, RawRegion, flag, missing};
use super::xml::{Document, Element};
use crate::model::Diagnostic;
use crate::support::wording::quoted;

pub(super) fn read(root: &Element, document: &mut Document, findings: &mut Findings) -> Result<(), Diagnostic> {
    let image = root.attribute("imagePath").map_err(|cause| document.fault(cause))?;
    let page = findings.add_page(image.as_deref(), false)?;
    while let Some(element) = document.next_child()? {
        if element.name() == "SubTexture" {
            let name = name(&element).map_err(|cause| document.fault(cause))?;
            findings.add(page, &name, raw_region(&element))?;
        } else {
            findings.warnings.push(format!("the element {} is no SubTexture and is left out", quoted(element.name())));
        }
        document.leave()?;
    }
    Ok(())
}

fn name(element: &Element) -> Result<String, Diagnostic> {
    element.attribute("name")?.ok_or_else(|| missing("name"))
}

fn number(element: &Element, key: &str) -> Result<Option<f64>, Diagnostic> {
    element.attribute(key)?.map(|text| raw::number(key, &text)).transpose()
}

/// Two attributes of which either may be left out for 0.
fn pair(element: &Element, across: &str, down: &str) -> Result<Option<Pair>, Diagnostic> {
    match (number(element, across)?, number(element, down)?) {
        (None, None) => Ok(None),
        (across, down) => Ok(Some([across.unwrap_or(0.0), down.unwrap_or(0.0)])),
    }
}

fn raw_region(element: &Element) -> Result<RawRegion, Diagnostic> {
    let [x, y, w, h] = ["x", "y", "width", "height"].map(|key| number(element, key)?.ok_or_else(|| missing(key)));
    let is_rotated = match element.attribute("rotated")? {
        Some(text) => flag("rotated", &text)?,
        None => false,
    };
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
