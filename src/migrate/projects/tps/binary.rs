//! Reads the `.tps` of TexturePacker 2, which is a map of variants in a data stream of Qt 4.

use serde_json::{Map, Value, json};

/// The text that the file starts with. After it come the program's version, three numbers and the map.
const SIGNATURE: &str = "TexturePacker";

/// The keys that later versions have renamed, each with its new name.
const RENAMED: [(&str, &str); 10] = [
    ("algorithm", "algorithmSettings.algorithm"),
    ("extrude", "globalSpriteSettings.extrude"),
    ("forcedTextureSize", "fixedTextureSize"),
    ("heuristicMask", "globalSpriteSettings.heuristicMask"),
    ("innerPadding", "globalSpriteSettings.innerPadding"),
    ("libGdxFilteringX", "libGdx.filtering.x"),
    ("libGdxFilteringY", "libGdx.filtering.y"),
    ("scale", "globalSpriteSettings.scale"),
    ("scaleMode", "globalSpriteSettings.scaleMode"),
    ("trimThreshold", "globalSpriteSettings.trimThreshold"),
];

// The numbers by which Qt 4 tells the type of a variant.
const BOOL: i32 = 1;
const INT: i32 = 2;
const UINT: i32 = 3;
const DOUBLE: i32 = 6;
const LIST: i32 = 9;
const STRING: i32 = 10;
const STRING_LIST: i32 = 11;
const SIZE: i32 = 21;
const FLOAT: i32 = 135;

/// Whether these bytes are a project of TexturePacker 2, and not XML.
pub(super) fn is_binary(bytes: &[u8]) -> bool {
    Stream(bytes).text().is_some_and(|text| text == SIGNATURE)
}

/// Reads the settings, with the keys of later versions. It gives `None` if the file is damaged.
pub(super) fn read(bytes: &[u8]) -> Option<Value> {
    let mut stream = Stream(bytes);
    let _signature = stream.text()?;
    let _version = stream.text()?;
    let _three_numbers = stream.bytes::<12>()?;
    let mut settings = Map::new();
    for _ in 0..stream.int()? {
        let key = stream.text()?;
        let key = RENAMED.iter().find(|(old, _)| *old == key).map_or(key, |(_, new)| (*new).to_owned());
        settings.insert(key, stream.variant(true)?);
    }
    modernise(&mut settings);
    Some(Value::Object(settings))
}

/// Rewrites the settings that later versions express in another way, and drops those that need no counterpart.
fn modernise(settings: &mut Map<String, Value>) {
    let mut take_flag = |key: &str| settings.remove(key) == Some(Value::Bool(true));
    let trims = take_flag("trim");
    let crops = take_flag("crop");
    let is_any_size = take_flag("allowFreeSize");
    let has_half_size = take_flag("autoSD");
    let trim_mode = match (trims, crops) {
        (_, true) => "Crop",
        (true, false) => "Trim",
        (false, false) => "None",
    };
    settings.insert("globalSpriteSettings.trimMode".into(), trim_mode.into());
    settings.insert("algorithmSettings.sizeConstraints".into(), if is_any_size { "AnySize" } else { "POT" }.into());
    if has_half_size {
        settings.insert("mainExtension".into(), "-hd.".into());
        settings.insert("autoSDSettings".into(), json!([{ "scale": 0.5, "extension": "." }]));
    }
    // The name of the texture decides its format.
    let texture = settings.get("textureFileName").and_then(Value::as_str).unwrap_or_default();
    if let Some((_, extension)) = texture.rsplit(['/', '\\']).next().and_then(|file_name| file_name.rsplit_once('.')) {
        settings.insert("textureFormat".into(), extension.into());
    }
    settings.retain(|key, _| !key.starts_with("andengine-") && key != "cr" && key != "settingsAbsPath");
}

/// The bytes of a Qt data stream that have not been read yet.
struct Stream<'a>(&'a [u8]);

impl Stream<'_> {
    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*bytes)
    }

    fn int(&mut self) -> Option<i32> {
        self.bytes().map(i32::from_be_bytes)
    }

    /// Reads a string. It is in UTF-16, after its length in bytes, which is -1 for a null string.
    fn text(&mut self) -> Option<String> {
        let length = self.int()?.max(0) as usize;
        let text = self.0.split_off(..length)?;
        encoding_rs::UTF_16BE.decode_without_bom_handling_and_without_replacement(text).map(Into::into)
    }

    /// Reads a variant: the number of its type, a byte that says whether it is null, and the value. Lists do not nest.
    fn variant(&mut self, may_be_list: bool) -> Option<Value> {
        let kind = self.int()?;
        let _is_null = self.bytes::<1>()?;
        Some(match kind {
            BOOL => (self.bytes()? != [0]).into(),
            INT | UINT => self.int()?.into(),
            DOUBLE | FLOAT => f64::from_be_bytes(self.bytes()?).into(),
            LIST if may_be_list => (0..self.int()?).map(|_| self.variant(false)).collect::<Option<_>>()?,
            STRING => self.text()?.into(),
            STRING_LIST => (0..self.int()?).map(|_| self.text()).collect::<Option<_>>()?,
            SIZE => json!({ "width": self.int()?, "height": self.int()? }),
            _ => return None,
        })
    }
}
