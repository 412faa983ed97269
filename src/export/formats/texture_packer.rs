//! TexturePacker's two JSON layouts, with the frames in an object or in a list.

use std::collections::HashSet;
use std::fmt::{self, Write};

use super::{Abilities, Exporter, Premultiplied, Rotation, ShapeSupport, Writer, frames, json};
use crate::export::page_needs;
use crate::model::{Atlas, AtlasImage, Description, PageDescription};

pub(crate) const HASH: Exporter = Exporter {
    suffix: ".hash.json",
    abilities: Abilities {
        rotation: Rotation::Clockwise,
        premultiplied_alpha: Premultiplied::TwiceByFile {
            image: "most readers of TexturePacker's JSON; drop the option, unless yours can be told of it",
            gpu: None,
        },
        pages: page_needs::NONE,
        shapes: ShapeSupport::MESHES,
    },
    check: |_| {},
    write: Writer::PerPage(write_hash),
};
pub(crate) const ARRAY: Exporter = Exporter { suffix: ".array.json", write: Writer::PerPage(write_array), ..HASH };

fn write_hash(out: &mut String, _: &Description, page: &PageDescription) -> fmt::Result {
    out.push_str("{\n  \"frames\": ");
    frames::by_name(out, &page.images, &page.atlas, write_extras)?;
    write_rest(out, page, &page.atlas.name, "")
}

fn write_array(out: &mut String, _: &Description, page: &PageDescription) -> fmt::Result {
    out.push_str("{\n  \"frames\": ");
    frames::listed(out, &page.images, &page.atlas, write_extras)?;
    write_rest(out, page, &page.atlas.name, "")
}

fn write_extras(out: &mut String, image: &AtlasImage, atlas: &Atlas) -> fmt::Result {
    frames::write_pivot(out, "pivot", image)?;
    if let Some(duration) = image.duration {
        write!(out, r#", "duration": {duration}"#)?;
    }
    frames::write_centre(out, image, atlas)
}

/// What follows the frames. A reader looks frames up in this file alone, so an animation must be here in full.
pub(super) fn write_rest(out: &mut String, page: &PageDescription, image: &str, more_meta: &str) -> fmt::Result {
    let here: HashSet<&String> = page.images.iter().map(|image| &image.name).collect();
    let animations = page.atlas.animations.iter();
    let complete = animations.filter(|animation| animation.frames.iter().all(|name| here.contains(name)));
    json::write_animations(out, complete)?;
    out.push_str(",\n  \"meta\": { \"app\": \"atlasmith\", ");
    frames::write_page(out, image, &page.atlas)?;
    write!(out, "{more_meta} }}\n}}\n")
}
