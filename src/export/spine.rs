//! Spine 4's atlas. Spine looks regions up by name alone, so frames keep their numbers.

use std::fmt::{self, Write};

use super::text::separated;
use super::{Exporter, Turn, Writer, libgdx};
use crate::model::{AtlasImage, Description};

pub(super) const EXPORTER: Exporter = Exporter {
    suffix: ".spine.atlas",
    turn: Turn::CounterClockwise,
    check: |audit| audit.refuse_names("spine", libgdx::objection),
    write: Writer::PerAtlas(write),
};

fn write(out: &mut String, description: &Description) -> fmt::Result {
    separated(out, "\n", &description.pages, |out, page| {
        libgdx::write_page(out, &page.atlas, description.pixel_art)?;
        if page.atlas.scale != 1.0 {
            writeln!(out, "scale: {}", page.atlas.scale)?;
        }
        page.images.iter().try_for_each(|image| write_region(out, image))
    })
}

fn write_region(out: &mut String, image: &AtlasImage) -> fmt::Result {
    let AtlasImage { name, x, y, src_w, src_h, crop_x, crop_w, crop_h, .. } = image;
    writeln!(out, "{name}\n  bounds: {x}, {y}, {crop_w}, {crop_h}")?;
    if image.is_trimmed {
        writeln!(out, "  offsets: {crop_x}, {}, {src_w}, {src_h}", image.cut_below())?;
    }
    if image.rotation != 0 {
        out.push_str("  rotate: 90\n");
    }
    libgdx::write_split(out, image)
}
