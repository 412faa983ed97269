//! The `.tps` of TexturePacker 2: a map of variants in a data stream of Qt 4. It gets the keys of later versions.

use serde_json::{Map, Value, json};

/// After it come the program's version, three numbers and the map.
const SIGNATURE: &str = "TexturePacker";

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

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    Stream(bytes).text().is_some_and(|text| text == SIGNATURE)
}

/// Nothing, if it is damaged.
pub(super) fn read(bytes: &[u8]) -> Option<Value> {
    let mut stream = Stream(bytes);
    let (_signature, _version, _numbers) = (stream.text()?, stream.text()?, stream.bytes::<12>()?);
    let mut settings = Map::new();
    for _ in 0..stream.int()? {
        let key = stream.text()?;
        let key = RENAMED.iter().find(|(old, _)| *old == key).map_or(key, |(_, new)| (*new).to_owned());
        settings.insert(key, stream.variant(true)?);
    }
    modernise(&mut settings);
    Some(Value::Object(settings))
}

fn modernise(settings: &mut Map<String, Value>) {
    let [trims, crops, is_any_size, has_half_size] =
        ["trim", "crop", "allowFreeSize", "autoSD"].map(|key| settings.remove(key) == Some(Value::Bool(true)));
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
    if let Some((_, extension)) = texture.rsplit(['/', '\\']).next().and_then(|leaf| leaf.rsplit_once('.')) {
        settings.insert("textureFormat".into(), extension.into());
    }
    settings.retain(|key, _| !key.starts_with("andengine-") && key != "cr" && key != "settingsAbsPath");
}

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

    /// In UTF-16, after its length in bytes, which is -1 for none.
    fn text(&mut self) -> Option<String> {
        let length = self.int()?.max(0) as usize;
        let text = self.0.split_off(..length)?;
        encoding_rs::UTF_16BE.decode_without_bom_handling_and_without_replacement(text).map(Into::into)
    }

    /// The number of its type, a byte that says whether it is null, and the value.
    fn variant(&mut self, may_be_list: bool) -> Option<Value> {
        let (kind, _is_null) = (self.int()?, self.bytes::<1>()?);
        Some(match kind {
            1 => (self.bytes()? != [0]).into(),
            2 | 3 => self.int()?.into(),
            6 | 135 => f64::from_be_bytes(self.bytes()?).into(),
            9 if may_be_list => (0..self.int()?).map(|_| self.variant(false)).collect::<Option<_>>()?,
            10 => self.text()?.into(),
            11 => (0..self.int()?).map(|_| self.text()).collect::<Option<_>>()?,
            21 => json!({ "width": self.int()?, "height": self.int()? }),
            _ => return None,
        })
    }
}
