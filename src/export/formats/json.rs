//! atlasmith's own JSON: a page's `Atlas` and its `AtlasImage`s, one image to a line.

use std::fmt::{self, Write};

use crate::export::engines::EngineSpec;
use crate::export::fields::{self, Field, FieldValue};
use crate::export::shapes::write_rows;
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::{json_object, json_string, number_list, separated};
use crate::model::{Animation, Atlas, AtlasImage, Description, Engine, Format, PageDescription};

/// What the format `json` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".json",
    writer: Writer::PerPage { write, first_names_others: false, needs_scale_mark: false },
    project_file: None,
    check: |_| {},
    rotation: Rotation::Either,
    premultiplied_alpha: Premultiplied::Understood,
    shapes: ShapeSupport { pieces: true, mesh: true, hit_area: true },
    metadata: &[
        Metadata::Pivot,
        Metadata::NineSlice,
        Metadata::Content,
        Metadata::Data,
        Metadata::Animation,
        Metadata::Scale,
    ],
    cannot_play_across_pages: None,
    // The game loads the pages itself.
    loader: None,
};

/// The formats and conventions that suit an engine which the user has written.
pub(in crate::export) const OWN_ENGINE: EngineSpec = EngineSpec {
    engine: Engine::Json,
    label: "Your own engine",
    formats: &[Format::Json],
    conventions: &[],
    loader: None,
    platforms: &[],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "read each sprite's rectangle on NAME.png from NAME.json",
    loading_code: &[],
};

fn write(out: &mut String, _: &Description, page: &PageDescription) -> fmt::Result {
    write_page(out, page)?;
    out.write_char('\n')
}

/// Writes the object of one page, with the animations that start on it.
pub(super) fn write_page(out: &mut String, page: &PageDescription) -> fmt::Result {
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
    separated(out, ",\n", &page.images, |out, image| write_image(out, image, *scale))?;
    out.push_str("\n  ]");
    write_animations(out, animations.iter())?;
    out.write_str("\n}")
}

/// Writes the top-level keys `animations` and `animationSettings`, each after a comma, and only if it has entries.
pub(super) fn write_animations<'a>(
    out: &mut String,
    animations: impl Iterator<Item = &'a Animation> + Clone,
) -> fmt::Result {
    write_by_animation(out, "animations", animations.clone(), |out, animation| {
        write_list(out, &animation.frames, |out, frame| out.write_str(&json_string(frame)))
    })?;
    let with_settings = animations
        .filter(|animation| animation.fps.is_some() || animation.looping.is_some() || !animation.durations.is_empty());
    write_by_animation(out, "animationSettings", with_settings, |out, animation| {
        write!(out, r#"{{ "fps": {}, "loop": {}"#, animation.fps_or_default(), animation.loops())?;
        if !animation.durations.is_empty() {
            write!(out, r#", "durations": [{}]"#, number_list(animation.all_durations()))?;
        }
        out.write_str(" }")
    })
}

/// Writes one sprite as an indented object.
fn write_image(out: &mut String, image: &AtlasImage, scale: f64) -> fmt::Result {
    out.push_str("    ");
    write_object(out, fields::of_image(image).chain(fields::of_true_size(image, scale)))
}

/// Writes an object on one line, with those of the fields that belong in JSON.
fn write_object<'a>(out: &mut String, fields: impl IntoIterator<Item = Field<'a>>) -> fmt::Result {
    out.push_str("{ ");
    separated(out, ", ", fields.into_iter().filter(|field| field.in_json), write_field)?;
    out.write_str(" }")
}

/// Writes a list on one line.
fn write_list<T>(out: &mut String, items: &[T], write_item: impl Fn(&mut String, &T) -> fmt::Result) -> fmt::Result {
    out.push('[');
    separated(out, ", ", items, write_item)?;
    out.write_char(']')
}

/// Writes a key and its value.
pub(super) fn write_field(out: &mut String, field: Field) -> fmt::Result {
    // Pushing is faster than formatting, and this runs a dozen times for each sprite.
    out.push('"');
    out.push_str(field.key);
    out.push_str("\": ");
    match field.value {
        FieldValue::Text(text) => out.write_str(&json_string(text)),
        FieldValue::Flag(flag) => write!(out, "{flag}"),
        FieldValue::Whole(number) => write!(out, "{number}"),
        FieldValue::Number(number) => write!(out, "{number}"),
        FieldValue::Borders(borders) => write_object(out, fields::of_borders(borders)),
        FieldValue::Data(data) => out.write_str(&json_object(data)),
        FieldValue::Boxes(boxes) => {
            out.push('{');
            separated(out, ", ", boxes, |out, named| {
                write!(out, "{}: ", serde_json::Value::from(named.name.as_str()))?;
                write_object(out, fields::of_box(named))
            })?;
            out.write_char('}')
        }
        FieldValue::Pieces(pieces) => write_list(out, pieces, |out, piece| write_object(out, fields::of_piece(piece))),
        FieldValue::Vertices(vertices) => write_rows(out, vertices),
        FieldValue::Triangles(triangles) => write_rows(out, triangles),
        FieldValue::HitArea(hit_area) => write_object(out, fields::of_hit_area(hit_area)),
        FieldValue::Polygons(polygons) => write_list(out, polygons, |out, polygon| write_rows(out, polygon)),
    }
}

/// Writes a comma and a top-level object with an entry for each animation, unless there is no animation.
fn write_by_animation<'a>(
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
