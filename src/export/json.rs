//! Atlas and AtlasImages as JSON, one image to a line.

use std::fmt::{self, Write};

use super::text::{json_object, json_string, separated};
use super::{Exporter, Turn, Writer};
use crate::model::{Animation, Atlas, AtlasImage, Description, NineSlice, PageDescription};

pub(super) const EXPORTER: Exporter =
    Exporter { suffix: ".json", turn: Turn::Either, check: |_| {}, write: Writer::PerPage(write) };

pub(super) fn write(out: &mut String, _: &Description, page: &PageDescription) -> fmt::Result {
    let Atlas { name, scale, format, w, h, premultiplied, animations } = &page.atlas;
    let (name, premultiplied) = (json_string(name), if *premultiplied { r#", "premultiplied": true"# } else { "" });
    out.push_str("{\n");
    writeln!(
        out,
        r#"  "atlas": {{ "name": {name}, "scale": {scale}, "format": "{format}", "w": {w}, "h": {h}{premultiplied} }},"#
    )?;
    out.push_str("  \"atlasImages\": [\n");
    separated(out, ",\n", &page.images, write_image)?;
    out.push_str("\n  ]");
    write_animations(out, animations.iter())?;
    out.write_str("\n}\n")
}

pub(super) fn write_animations<'a>(
    out: &mut String,
    animations: impl Iterator<Item = &'a Animation> + Clone,
) -> fmt::Result {
    by_animation(out, "animations", animations.clone(), |out, animation| {
        out.push('[');
        separated(out, ", ", &animation.frames, |out, frame| out.write_str(&json_string(frame)))?;
        out.write_char(']')
    })?;
    let with_settings = animations.filter(|animation| animation.fps.is_some() || animation.looping.is_some());
    by_animation(out, "animationSettings", with_settings, |out, animation| {
        write!(out, r#"{{ "fps": {}, "loop": {} }}"#, animation.fps_or_default(), animation.loops())
    })
}

fn write_image(out: &mut String, image: &AtlasImage) -> fmt::Result {
    let AtlasImage { name, is_trimmed, x, y, w, h, src_w, src_h, crop_x, crop_y, crop_w, crop_h, .. } = image;
    write!(
        out,
        r#"    {{ "name": {}, "isTrimmed": {is_trimmed}, "x": {x}, "y": {y}, "w": {w}, "h": {h}"#,
        json_string(name)
    )?;
    write!(out, r#", "srcW": {src_w}, "srcH": {src_h}"#)?;
    write!(out, r#", "cropX": {crop_x}, "cropY": {crop_y}, "cropW": {crop_w}, "cropH": {crop_h}"#)?;
    if let Some((x, y)) = image.pivot {
        write!(out, r#", "pivotX": {x}, "pivotY": {y}"#)?;
    }
    if image.rotation != 0 {
        write!(out, r#", "rotation": {}"#, image.rotation)?;
    }
    if let Some(NineSlice { left, top, right, bottom }) = image.nine_slice {
        write!(out, r#", "nineSlice": {{ "left": {left}, "top": {top}, "right": {right}, "bottom": {bottom} }}"#)?;
    }
    if !image.data.is_empty() {
        write!(out, r#", "data": {}"#, json_object(&image.data))?;
    }
    out.write_str(" }")
}

/// A top-level object with an entry for each animation, unless there is none.
pub(super) fn by_animation<'a>(
    out: &mut String,
    key: &str,
    animations: impl Iterator<Item = &'a Animation>,
    write_value: impl Fn(&mut String, &Animation) -> fmt::Result,
) -> fmt::Result {
    let mut animations = animations.peekable();
    if animations.peek().is_some() {
        writeln!(out, ",\n  \"{key}\": {{")?;
        separated(out, ",\n", animations, |out, animation| {
            write!(out, "    {}: ", json_string(&animation.name))?;
            write_value(out, animation)
        })?;
        out.push_str("\n  }");
    }
    Ok(())
}
