//! The JSON that MonoGame.Extended's content pipeline reads. That takes one texture from a file.

use std::fmt::{self, Write};

use super::{Abilities, Exporter, Premultiplied, Rotation, ShapeSupport, Writer, frames};
use crate::export::page_needs;
use crate::export::text::{json_string, separated};
use crate::model::{Atlas, AtlasImage, Description, PageDescription};

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".mge.json",
    abilities: Abilities {
        rotation: Rotation::Clockwise,
        premultiplied_alpha: Premultiplied::Twice(
            "MonoGame; set `PremultiplyAlpha` to `False` for the page in the content project",
        ),
        pages: page_needs::NONE,
        shapes: ShapeSupport::NONE,
    },
    check: |_| {},
    write: Writer::PerPage(write),
};

const END: &str = r#"
  } }],
  "meta": { "app": "atlasmith", "dataformat": "monogame-extended", "version": "1.2" }
}
"#;

fn write(out: &mut String, _: &Description, page: &PageDescription) -> fmt::Result {
    let Atlas { name, format, w, h, scale, premultiplied, .. } = &page.atlas;
    write!(out, "{{\n  \"textures\": [{{ \"filename\": {}, \"format\": \"{format}\"", json_string(name))?;
    write!(out, r#", "size": {{ "w": {w}, "h": {h} }}, "scale": "{scale}", "premultiplied": {premultiplied}"#)?;
    out.push_str(", \"frames\": {\n");
    separated(out, ",\n", &page.images, write_frame)?;
    out.write_str(END)
}

/// `frame` is the rectangle on the page, whose sides are swapped if the sprite is rotated.
fn write_frame(out: &mut String, image: &AtlasImage) -> fmt::Result {
    let AtlasImage { name, x, y, w, h, src_w, src_h, crop_x, crop_y, rotation, .. } = image;
    write!(out, r#"    {}: {{ "frame": {{ "x": {x}, "y": {y}, "w": {w}, "h": {h} }}"#, json_string(name))?;
    if *rotation != 0 {
        write!(out, r#", "rotated": {rotation}"#)?;
    }
    if image.is_trimmed {
        write!(out, r#", "size": {{ "w": {src_w}, "h": {src_h} }}, "offset": {{ "x": {crop_x}, "y": {crop_y} }}"#)?;
    }
    frames::write_pivot(out, "pivot", image)?;
    frames::write_centre_as(out, "scale9", image)?;
    out.write_str(" }")
}
