//! Turns a page into Lua tables, with the keys of its JSON file and every optional one filled in.

use mlua::{Lua, Result, Table, Value};

use crate::export::fields::{self, Field};
use crate::model::{Atlas, AtlasImage};

/// A number for Lua. A whole one becomes an integer, which Lua prints as `1` and not `1.0`.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 { Value::Integer(value as i64) } else { Value::Number(value) }
}

/// The list of sprites that a script gets as `atlasImages`.
pub(super) fn images(lua: &Lua, images: &[AtlasImage], scale: f64) -> Result<Table> {
    let list = lua.create_table_with_capacity(images.len(), 0)?;
    for image in images {
        list.raw_push(table_of(lua, fields::of_image(image).chain(fields::of_true_size(image, scale)))?)?;
    }
    Ok(list)
}

/// A table with one entry for each field.
fn table_of<'a>(lua: &Lua, fields: impl IntoIterator<Item = Field<'a>>) -> Result<Table> {
    let fields = fields.into_iter();
    let table = lua.create_table_with_capacity(0, fields.size_hint().0)?;
    for Field { key, value, .. } in fields {
        match value {
            fields::FieldValue::Text(text) => table.raw_set(key, text)?,
            fields::FieldValue::Flag(flag) => table.raw_set(key, flag)?,
            fields::FieldValue::Whole(whole) => table.raw_set(key, whole)?,
            fields::FieldValue::Number(value) => table.raw_set(key, number(value))?,
            fields::FieldValue::Borders(borders) => table.raw_set(key, table_of(lua, fields::of_borders(borders))?)?,
            fields::FieldValue::Data(data) => table.raw_set(key, data.clone())?,
            fields::FieldValue::Boxes(boxes) => {
                let by_name = lua.create_table()?;
                for named in boxes {
                    by_name.raw_set(named.name.as_str(), table_of(lua, fields::of_box(named))?)?;
                }
                table.raw_set(key, by_name)?;
            }
            fields::FieldValue::Pieces(pieces) => {
                let tables: Result<Vec<Table>> =
                    pieces.iter().map(|piece| table_of(lua, fields::of_piece(piece))).collect();
                table.raw_set(key, tables?)?;
            }
            fields::FieldValue::Vertices(vertices) => table.raw_set(key, vertices)?,
            fields::FieldValue::Triangles(triangles) => table.raw_set(key, triangles)?,
            fields::FieldValue::HitArea(hit_area) => {
                table.raw_set(key, table_of(lua, fields::of_hit_area(hit_area))?)?
            }
            fields::FieldValue::Polygons(polygons) => table.raw_set(key, polygons)?,
        }
    }
    Ok(table)
}

/// The table that a script gets as `atlas`.
pub(super) fn atlas(lua: &Lua, atlas: &Atlas) -> Result<Table> {
    let table = lua.create_table_from([("w", atlas.w), ("h", atlas.h)])?;
    table.raw_set("name", atlas.name.as_str())?;
    table.raw_set("scale", number(atlas.scale))?;
    table.raw_set("format", atlas.format.to_string())?;
    table.raw_set("premultiplied", atlas.premultiplied)?;
    table.raw_set("maps", atlas.maps.clone())?;
    let frames = lua.create_table()?;
    let settings = lua.create_table()?;
    for animation in &atlas.animations {
        let durations = Value::Table(lua.create_sequence_from(animation.all_durations().map(number))?);
        let fps = number(animation.fps_or_default());
        let looping = Value::Boolean(animation.loops());
        let timing = [("fps", fps), ("loop", looping), ("durations", durations)];
        frames.raw_set(animation.name.as_str(), animation.frames.clone())?;
        settings.raw_set(animation.name.as_str(), lua.create_table_from(timing)?)?;
    }
    table.raw_set("animations", frames)?;
    table.raw_set("animationSettings", settings)?;
    Ok(table)
}
