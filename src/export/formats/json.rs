//! Atlas and AtlasImages as JSON, one image to a line.

use std::fmt::{self, Write};

use super::{Abilities, Exporter, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::fields::{self, Field, Value};
use crate::export::page_needs;
use crate::export::shapes::write_rows;
use crate::export::text::{json_object, json_string, number_list, separated};
use crate::model::{Animation, Atlas, AtlasImage, Description, PageDescription};

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".json",
    abilities: Abilities {
        rotation: Rotation::Either,
        premultiplied_alpha: Premultiplied::Understood,
        pages: page_needs::NONE,
        shapes: ShapeSupport::ALL,
    },
    check: |_| {},
    write: Writer::PerPage(write),
};

fn write(out: &mut String, _: &Description, page: &PageDescription) -> fmt::Result {
    let Atlas { name, scale, format, w, h, premultiplied, animations, maps } = &page.atlas;
    let name = json_string(name);
    let premultiplied = if *premultiplied { r#", "premultiplied": true"# } else { "" };
    let maps = if maps.is_empty() { String::new() } else { format!(r#", "maps": {}"#, json_object(maps)) };
    out.push_str("{\n");
    writeln!(
        out,
        r#"  "atlas": {{ "name": {name}, "scale": {scale}, "format": "{format}", "w": {w}, "h": {h}{premultiplied}{maps} }},"#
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
        write_list(out, &animation.frames, |out, frame| out.write_str(&json_string(frame)))
    })?;
    let with_settings = animations
        .filter(|animation| animation.fps.is_some() || animation.looping.is_some() || !animation.durations.is_empty());
    by_animation(out, "animationSettings", with_settings, |out, animation| {
        write!(out, r#"{{ "fps": {}, "loop": {}"#, animation.fps_or_default(), animation.loops())?;
        if !animation.durations.is_empty() {
            write!(out, r#", "durations": [{}]"#, number_list(animation.all_durations()))?;
        }
        out.write_str(" }")
    })
}

fn write_image(out: &mut String, image: &AtlasImage) -> fmt::Result {
    out.push_str("    ");
    write_object(out, fields::of_image(image))
}

fn write_object<'a>(out: &mut String, fields: impl IntoIterator<Item = Field<'a>>) -> fmt::Result {
    out.push_str("{ ");
    separated(out, ", ", fields.into_iter().filter(|field| field.in_json), write_field)?;
    out.write_str(" }")
}

fn write_list<T>(out: &mut String, items: &[T], write_item: impl Fn(&mut String, &T) -> fmt::Result) -> fmt::Result {
    out.push('[');
    separated(out, ", ", items, write_item)?;
    out.write_char(']')
}

pub(super) fn write_field(out: &mut String, field: Field) -> fmt::Result {
    // Pushing is faster than formatting, and this runs a dozen times for each sprite.
    out.push('"');
    out.push_str(field.key);
    out.push_str("\": ");
    match field.value {
        Value::Text(text) => out.write_str(&json_string(text)),
        Value::Flag(flag) => write!(out, "{flag}"),
        Value::Whole(number) => write!(out, "{number}"),
        Value::Number(number) => write!(out, "{number}"),
        Value::Borders(borders) => write_object(out, fields::of_borders(borders)),
        Value::Data(data) => out.write_str(&json_object(data)),
        Value::Pieces(pieces) => write_list(out, pieces, |out, piece| write_object(out, fields::of_piece(piece))),
        Value::Vertices(vertices) => write_rows(out, vertices),
        Value::Triangles(triangles) => write_rows(out, triangles),
        Value::HitArea(hit_area) => write_object(out, fields::of_hit_area(hit_area)),
        Value::Polygons(polygons) => write_list(out, polygons, |out, polygon| write_rows(out, polygon)),
    }
}

/// A top-level object with an entry for each animation, unless there is none.
fn by_animation<'a>(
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
