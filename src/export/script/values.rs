//! A page as Lua tables, with the keys of its JSON file and every optional one filled in.

use mlua::{Lua, Result, Table, Value};

use crate::model::{Atlas, AtlasImage, NineSlice};

/// A whole number becomes an integer, which Lua prints as `1` and not `1.0`.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 { Value::Integer(value as i64) } else { Value::Number(value) }
}

pub(super) fn images(lua: &Lua, images: &[AtlasImage]) -> Result<Table> {
    let list = lua.create_table_with_capacity(images.len(), 0)?;
    images.iter().try_for_each(|item| list.raw_push(image(lua, item)?))?;
    Ok(list)
}

fn image(lua: &Lua, image: &AtlasImage) -> Result<Table> {
    let AtlasImage { x, y, w, h, src_w, src_h, crop_x, crop_y, crop_w, crop_h, rotation, .. } = *image;
    let keys = ["x", "y", "w", "h", "srcW", "srcH", "cropX", "cropY", "cropW", "cropH", "rotation"];
    let numbers = [x, y, w, h, src_w, src_h, crop_x, crop_y, crop_w, crop_h, rotation];
    let table = lua.create_table_from(keys.into_iter().zip(numbers))?;
    table.raw_set("name", image.name.as_str())?;
    table.raw_set("isTrimmed", image.is_trimmed)?;
    let (pivot_x, pivot_y) = image.pivot.unwrap_or_default();
    table.raw_set("hasPivot", image.pivot.is_some())?;
    table.raw_set("pivotX", number(pivot_x))?;
    table.raw_set("pivotY", number(pivot_y))?;
    let borders = image.nine_slice.map_or([0; 4], |NineSlice { left, top, right, bottom }| [left, top, right, bottom]);
    table.raw_set("nineSlice", lua.create_table_from(["left", "top", "right", "bottom"].into_iter().zip(borders))?)?;
    table.raw_set("data", image.data.clone())?;
    Ok(table)
}

pub(super) fn atlas(lua: &Lua, atlas: &Atlas) -> Result<Table> {
    let table = lua.create_table_from([("w", atlas.w), ("h", atlas.h)])?;
    table.raw_set("name", atlas.name.as_str())?;
    table.raw_set("scale", number(atlas.scale))?;
    table.raw_set("format", atlas.format.to_string())?;
    table.raw_set("premultiplied", atlas.premultiplied)?;
    let (frames, settings) = (lua.create_table()?, lua.create_table()?);
    for animation in &atlas.animations {
        let timing = [("fps", number(animation.fps_or_default())), ("loop", Value::Boolean(animation.loops()))];
        frames.raw_set(animation.name.as_str(), animation.frames.clone())?;
        settings.raw_set(animation.name.as_str(), lua.create_table_from(timing)?)?;
    }
    table.raw_set("animations", frames)?;
    table.raw_set("animationSettings", settings)?;
    Ok(table)
}
