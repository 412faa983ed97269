//! TexturePacker's two JSON layouts, with the frames in an object or in a list.

use std::collections::HashSet;
use std::fmt::{self, Write};

use super::{Exporter, Turn, Writer, frames, json};
use crate::atlas::{Atlas, AtlasImage, Description, Sheet};

pub(super) const HASH: Exporter =
    Exporter { suffix: ".hash.json", turn: Turn::Clockwise, check: |_| {}, write: Writer::PerPage(write_hash) };
pub(super) const ARRAY: Exporter = Exporter { suffix: ".array.json", write: Writer::PerPage(write_array), ..HASH };

fn write_hash(out: &mut String, _: &Description, sheet: &Sheet) -> fmt::Result {
    out.push_str("{\n  \"frames\": ");
    frames::by_name(out, &sheet.images, &sheet.atlas, write_extras)?;
    write_rest(out, sheet, &sheet.atlas.name, "")
}

fn write_array(out: &mut String, _: &Description, sheet: &Sheet) -> fmt::Result {
    out.push_str("{\n  \"frames\": ");
    frames::listed(out, &sheet.images, &sheet.atlas, write_extras)?;
    write_rest(out, sheet, &sheet.atlas.name, "")
}

fn write_extras(out: &mut String, image: &AtlasImage, atlas: &Atlas) -> fmt::Result {
    frames::write_pivot(out, "pivot", image)?;
    frames::write_centre(out, image, atlas)
}

/// What follows the frames. A reader looks frames up in this file alone, so an animation must be here in full.
pub(super) fn write_rest(out: &mut String, sheet: &Sheet, image: &str, more_meta: &str) -> fmt::Result {
    let here: HashSet<&String> = sheet.images.iter().map(|image| &image.name).collect();
    let animations = sheet.atlas.animations.iter();
    json::write_animations(
        out,
        animations.filter(|animation| animation.frames.iter().all(|name| here.contains(name))),
    )?;
    out.push_str(",\n  \"meta\": { \"app\": \"atlasmith\", ");
    frames::write_page(out, image, &sheet.atlas)?;
    write!(out, "{more_meta} }}\n}}\n")
}
