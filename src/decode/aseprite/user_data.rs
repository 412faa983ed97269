//! Reads the user data that Aseprite stores for a file, a layer, a tag or a slice.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::damaged;
use crate::decode::cursor::Cursor;
use crate::model::Diagnostic;
use crate::support::limits;

/// The text of user data under the key `text`, and each of its properties under its name.
pub(super) type UserData = BTreeMap<String, String>;

const HAS_TEXT: u32 = 1;
const HAS_COLOUR: u32 = 2;
const HAS_PROPERTIES: u32 = 4;

/// Reads a user data chunk into `data`. Its colour is left out, and so are the properties that belong to extensions.
pub(super) fn read(mut chunk: Cursor, data: &mut UserData) -> Result<(), Diagnostic> {
    let flags = chunk.u32()?;
    if flags & HAS_TEXT != 0 {
        data.extend(Some(chunk.text()?).filter(|text| !text.is_empty()).map(|text| ("text".to_owned(), text)));
    }
    if flags & HAS_COLOUR != 0 {
        chunk.skip(4)?;
    }
    if flags & HAS_PROPERTIES == 0 {
        return Ok(());
    }
    chunk.skip(4)?;
    for _ in 0..chunk.u32()? {
        let extension_id = chunk.u32()?;
        let properties = read_map(&mut chunk, 0)?;
        if extension_id == 0 {
            data.extend(properties.into_iter().map(|(name, value)| match value {
                Value::String(text) => (name, text),
                other => (name, other.to_string()),
            }));
        }
    }
    Ok(())
}

/// Reads a count of properties, and each with its name.
fn read_map(chunk: &mut Cursor, depth: usize) -> Result<Map<String, Value>, Diagnostic> {
    let mut map = Map::new();
    for _ in 0..chunk.u32()? {
        let name = chunk.text()?;
        let kind = chunk.u16()?;
        map.insert(name, read_value(chunk, kind, depth)?);
    }
    Ok(map)
}

/// Reads a value of the type with the number `kind`.
fn read_value(chunk: &mut Cursor, kind: u16, depth: usize) -> Result<Value, Diagnostic> {
    if depth > limits::LAYER_DEPTH {
        return Err(damaged("its user data nests too deep"));
    }
    Ok(match kind {
        1 => json!(chunk.u8()? != 0),
        2 => json!(i8::from_le_bytes(chunk.bytes()?)),
        3 => json!(chunk.u8()?),
        4 => json!(chunk.i16()?),
        5 => json!(chunk.u16()?),
        6 => json!(i32::from_le_bytes(chunk.bytes()?)),
        7 => json!(chunk.u32()?),
        8 => json!(i64::from_le_bytes(chunk.bytes()?)),
        9 => json!(u64::from_le_bytes(chunk.bytes()?)),
        10 => json!(f64::from(i32::from_le_bytes(chunk.bytes()?)) / 65536.0),
        11 => json!(f32::from_le_bytes(chunk.bytes()?).to_string()),
        12 => json!(f64::from_le_bytes(chunk.bytes()?)),
        13 => json!(chunk.text()?),
        // A point, a size, and a rectangle.
        14 | 15 => json!(chunk.i32_pair()?),
        16 => json!([chunk.i32_pair()?, chunk.i32_pair()?].concat()),
        17 => {
            let length = chunk.u32()?;
            let common_kind = chunk.u16()?;
            let mut items = Vec::new();
            for _ in 0..length {
                let kind = if common_kind == 0 { chunk.u16()? } else { common_kind };
                items.push(read_value(chunk, kind, depth + 1)?);
            }
            Value::Array(items)
        }
        18 => Value::Object(read_map(chunk, depth + 1)?),
        19 => json!(format!("{:032x}", u128::from_be_bytes(chunk.bytes()?))),
        _ => return Err(damaged("its user data has a value of an unknown type")),
    })
}
