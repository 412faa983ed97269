//! Writes the frames of TexturePacker's JSON layouts, which several formats share. A frame is the entry of a sprite.

use std::fmt::{self, Write};

use super::json;
use crate::export::text::{fraction, json_object, json_string, separated};
use crate::export::{fields, shapes};
use crate::model::{Atlas, AtlasImage, NineSlice};

/// A function that writes the keys of a frame which readers spell differently, each after a comma.
pub(super) type WriteExtras = fn(&mut String, &AtlasImage, &Atlas) -> fmt::Result;

/// Writes the frames as an object with the names for keys.
pub(super) fn write_by_name(
    out: &mut String,
    images: &[AtlasImage],
    atlas: &Atlas,
    extras: WriteExtras,
) -> fmt::Result {
    out.push_str("{\n");
    separated(out, ",\n", images, |out, image| {
        write!(out, "    {}: {{ ", json_string(&image.name))?;
        write_fields(out, image, atlas, extras)
    })?;
    out.write_str("\n  }")
}

/// Writes the frames as a list of objects that carry their names.
pub(super) fn write_as_list(
    out: &mut String,
    images: &[AtlasImage],
    atlas: &Atlas,
    extras: WriteExtras,
) -> fmt::Result {
    out.push_str("[\n");
    separated(out, ",\n", images, |out, image| {
        write!(out, r#"    {{ "filename": {}, "#, json_string(&image.name))?;
        write_fields(out, image, atlas, extras)
    })?;
    out.write_str("\n  ]")
}

/// Writes the keys of one frame, and its closing brace. The key `frame` keeps the upright size of a rotated sprite.
fn write_fields(out: &mut String, image: &AtlasImage, atlas: &Atlas, extras: WriteExtras) -> fmt::Result {
    let AtlasImage { is_trimmed, x, y, src_w, src_h, crop_x, crop_y, crop_w: w, crop_h: h, .. } = image;
    let on_page = image.upright();
    write!(out, r#""frame": {{ "x": {x}, "y": {y}, "w": {}, "h": {} }}"#, on_page.w, on_page.h)?;
    write!(out, r#", "rotated": {}, "trimmed": {is_trimmed}"#, image.rotation != 0)?;
    write!(out, r#", "spriteSourceSize": {{ "x": {crop_x}, "y": {crop_y}, "w": {w}, "h": {h} }}"#)?;
    write!(out, r#", "sourceSize": {{ "w": {src_w}, "h": {src_h} }}"#)?;
    write_pivot(out, "anchor", image)?;
    extras(out, image, atlas)?;
    let data = image.data_with_boxes();
    if !data.is_empty() {
        write!(out, r#", "data": {}"#, json_object(&data))?;
    }
    if let Some(mesh) = shapes::mesh_of(image) {
        for field in fields::of_mesh(&mesh) {
            out.push_str(", ");
            json::write_field(out, field)?;
        }
    }
    out.write_str(" }")
}

/// Writes a comma and the pivot under `key`, as fractions of the untrimmed size, if the sprite has one.
pub(super) fn write_pivot(out: &mut String, key: &str, image: &AtlasImage) -> fmt::Result {
    let Some((x, y)) = image.pivot else { return Ok(()) };
    write!(out, r#", "{key}": {{ "x": {}, "y": {} }}"#, fraction(x, image.src_w), fraction(y, image.src_h))
}

/// Writes a comma and the key `scale9Borders`, if the sprite has a nine-slice.
pub(super) fn write_scale9_borders(out: &mut String, image: &AtlasImage) -> fmt::Result {
    write_nine_slice_centre(out, "scale9Borders", image)
}

/// Writes a comma and, under `key`, the rectangle of a nine-slice that stretches, if the sprite has one.
pub(super) fn write_nine_slice_centre(out: &mut String, key: &str, image: &AtlasImage) -> fmt::Result {
    let Some(NineSlice { left, top, right, bottom }) = image.nine_slice else { return Ok(()) };
    let w = image.src_w - left - right;
    let h = image.src_h - top - bottom;
    write!(out, r#", "{key}": {{ "x": {left}, "y": {top}, "w": {w}, "h": {h} }}"#)
}

/// Writes the keys that describe a page. `image` is the name or the URL of its file.
pub(super) fn write_page(out: &mut String, image: &str, atlas: &Atlas) -> fmt::Result {
    let Atlas { format, w, h, scale, .. } = atlas;
    write!(out, r#""image": {}, "format": "{format}", "size": {{ "w": {w}, "h": {h} }}"#, json_string(image))?;
    write!(out, r#", "scale": {scale}{}"#, if atlas.premultiplied { r#", "premultiplyAlpha": true"# } else { "" })
}
