//! The files as they are written. Lengths are pixels of the page, and y points down. Unknown keys are ignored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Error;

/// `NAME.bevy.json`: all pages of one scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AtlasFile {
    /// Whether the pages are meant for nearest filtering.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pixel_art: bool,
    /// The kinds of maps that hold numbers, and so are not sRGB.
    #[serde(default, skip_serializing_if = "is_default")]
    pub data_maps: Vec<String>,
    /// Each page, as its own file would have it.
    pub pages: Vec<PageFile>,
}

/// `STEM.json`: one page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PageFile {
    /// The page itself.
    #[serde(rename = "atlas")]
    pub page: Page,
    /// The sprites on it.
    pub atlas_images: Vec<AtlasImage>,
    /// The names of the frames of each animation that starts on this page.
    #[serde(default, skip_serializing_if = "is_default")]
    pub animations: BTreeMap<String, Vec<String>>,
    /// The timing of each animation that has another than the default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub animation_settings: BTreeMap<String, AnimationSettings>,
}

/// The image of one page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Page {
    /// The name of its file, which lies beside the JSON.
    pub name: String,
    /// The size of the sprites relative to scale 1.
    pub scale: f64,
    /// The precision of its values, such as `RGBA8888`.
    pub format: String,
    /// The width.
    pub w: u32,
    /// The height.
    pub h: u32,
    /// Whether colours are multiplied by alpha.
    #[serde(default, skip_serializing_if = "is_default")]
    pub premultiplied: bool,
    /// For each kind of map, the name of the file that has this page's layout.
    #[serde(default, skip_serializing_if = "is_default")]
    pub maps: BTreeMap<String, String>,
}

/// One sprite on a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AtlasImage {
    /// The name, such as `hero/run_1.png`.
    pub name: String,
    /// Whether the kept rectangle is smaller than the untrimmed image.
    pub is_trimmed: bool,
    /// The left edge on the page. For a sprite in pieces, this and the next three are 0.
    pub x: u32,
    /// The top edge on the page.
    pub y: u32,
    /// The width on the page, which is `crop_h` for a rotated sprite.
    pub w: u32,
    /// The height on the page, which is `crop_w` for a rotated sprite.
    pub h: u32,
    /// The untrimmed width.
    pub src_w: u32,
    /// The untrimmed height.
    pub src_h: u32,
    /// The left edge of the kept rectangle on the untrimmed image.
    pub crop_x: u32,
    /// The top edge of the kept rectangle on the untrimmed image.
    pub crop_y: u32,
    /// The width of the kept rectangle.
    pub crop_w: u32,
    /// The height of the kept rectangle.
    pub crop_h: u32,
    /// The pivot's distance from the left of the untrimmed image, if it has one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pivot_x: Option<f64>,
    /// The pivot's distance from the top.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pivot_y: Option<f64>,
    /// The clockwise rotation of the stored pixels in degrees: 0, 90 or 270.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation: u32,
    /// The borders that do not stretch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nine_slice: Option<Borders>,
    /// The borders around a nine-slice's content, if they are not its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub content: Option<Borders>,
    /// Custom strings by key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub data: BTreeMap<String, String>,
    /// The slices of an Aseprite file, by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub boxes: BTreeMap<String, NamedBox>,
    /// The rectangles that it is stored as, if it is cut into several.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pieces: Vec<Piece>,
    /// The vertices of its mesh, on the untrimmed image.
    #[serde(default, skip_serializing_if = "is_default")]
    pub vertices: Option<Vec<[u32; 2]>>,
    /// The same vertices on the page.
    #[serde(rename = "verticesUV", default, skip_serializing_if = "is_default")]
    pub vertices_uv: Option<Vec<[u32; 2]>>,
    /// The triangles of its mesh, each as three indexes of vertices that run clockwise.
    #[serde(default, skip_serializing_if = "is_default")]
    pub triangles: Option<Vec<[u16; 3]>>,
    /// Its hit area.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hit_area: Option<HitArea>,
    /// The untrimmed width at scale 1, if rounding has made that differ from `src_w` divided by the scale.
    #[serde(default, skip_serializing_if = "is_default")]
    pub true_w: Option<f64>,
    /// The untrimmed height at scale 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub true_h: Option<f64>,
}

/// The widths of four borders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Borders {
    /// The left border.
    pub left: u32,
    /// The top border.
    pub top: u32,
    /// The right border.
    pub right: u32,
    /// The bottom border.
    pub bottom: u32,
}

/// A rectangle that the artist has marked on the untrimmed image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct NamedBox {
    /// The left edge.
    pub x: f64,
    /// The top edge.
    pub y: f64,
    /// The width.
    pub w: f64,
    /// The height.
    pub h: f64,
    /// Its pivot's distance from the left of the untrimmed image, if it has one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pivot_x: Option<f64>,
    /// Its pivot's distance from the top.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pivot_y: Option<f64>,
    /// Custom strings by key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub data: BTreeMap<String, String>,
}

/// One of the rectangles that a sprite is stored as. It is never rotated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Piece {
    /// The left edge on the page.
    pub x: u32,
    /// The top edge on the page.
    pub y: u32,
    /// The width.
    pub w: u32,
    /// The height.
    pub h: u32,
    /// The left edge on the untrimmed image.
    pub crop_x: u32,
    /// The top edge on the untrimmed image.
    pub crop_y: u32,
}

/// A hit area, as polygons that run clockwise on the untrimmed image.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HitArea {
    /// One polygon for each separate part.
    pub outlines: Vec<Vec<[i32; 2]>>,
    /// The same area in convex parts of at most 8 points.
    pub convex: Vec<Vec<[i32; 2]>>,
}

/// The timing of an animation. The default loops at 12 frames per second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AnimationSettings {
    /// The frames per second. With `durations`, it is the average.
    pub fps: f64,
    /// Whether it repeats.
    #[serde(rename = "loop")]
    pub looping: bool,
    /// How many milliseconds each frame lasts. It is empty if `fps` says that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub durations: Vec<f64>,
}

impl Default for AnimationSettings {
    fn default() -> Self {
        Self { fps: 12.0, looping: true, durations: Vec::new() }
    }
}

impl AtlasFile {
    /// Reads the text or the bytes of a file.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, Error> {
        Ok(serde_json::from_slice(without_bom(json.as_ref()))?)
    }
}

impl PageFile {
    /// Reads the text or the bytes of a file.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, Error> {
        Ok(serde_json::from_slice(without_bom(json.as_ref()))?)
    }
}

/// Skips the byte order mark that some editors add.
fn without_bom(json: &[u8]) -> &[u8] {
    json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json)
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
