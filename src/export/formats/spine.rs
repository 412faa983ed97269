//! Spine 4's atlas. Spine looks regions up by name alone, so frames keep their numbers.

use std::fmt::{self, Write};

use super::{Abilities, Exporter, Premultiplied, Rotation, ShapeSupport, Writer, libgdx};
use crate::export::page_needs;
use crate::export::text::separated;
use crate::model::{AtlasImage, Description};

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".spine.atlas",
    abilities: Abilities {
        rotation: Rotation::CounterClockwise,
        premultiplied_alpha: Premultiplied::Understood,
        pages: page_needs::NONE,
        shapes: ShapeSupport::NONE,
    },
    check: |audit| audit.refuse_names("spine", libgdx::objection),
    write: Writer::PerAtlas(write),
};

fn write(out: &mut String, description: &Description) -> fmt::Result {
    separated(out, "\n", &description.pages, |out, page| {
        libgdx::write_page(out, &page.atlas, description)?;
        if page.atlas.scale != 1.0 {
            writeln!(out, "scale: {}", page.atlas.scale)?;
        }
        for image in &page.images {
            write_region(out, image)?;
        }
        Ok(())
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
    libgdx::write_split(out, image)?;
    libgdx::write_own_fields(out, image)
}
