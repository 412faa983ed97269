//! The description of a packed atlas. Every exporter reads it, and nothing else.

use std::collections::BTreeMap;

use super::{PixelFormat, Rect, Size};

/// One page of an atlas: the `atlas` object of its JSON file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Atlas {
    /// The file name of the page's image.
    pub name: String,
    /// The size of the sprites relative to their sources.
    pub scale: f64,
    /// The pixel format that the page's values are reduced to.
    pub format: PixelFormat,
    /// The page's width in pixels.
    pub w: u32,
    /// The page's height in pixels.
    pub h: u32,
    /// Whether colours are multiplied by alpha.
    pub premultiplied: bool,
    /// The animations whose first frame is on this page, each with all its frames.
    pub animations: Vec<Animation>,
}

/// One sprite on a page: an item of `atlasImages` in the JSON file. Lengths are in pixels of the page.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AtlasImage {
    /// The path relative to the input folder, with `/`.
    pub name: String,
    /// Whether the crop is smaller than the source.
    pub is_trimmed: bool,
    /// The left edge on the page.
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
    /// The left edge of the kept rectangle inside the untrimmed image.
    pub crop_x: u32,
    /// The top edge of the kept rectangle inside the untrimmed image.
    pub crop_y: u32,
    /// The width of the kept rectangle.
    pub crop_w: u32,
    /// The height of the kept rectangle.
    pub crop_h: u32,
    /// The pivot on the untrimmed image, if one was set.
    pub pivot: Option<(f64, f64)>,
    /// The clockwise rotation of the stored pixels in degrees: 0, 90 or 270.
    pub rotation: u32,
    /// The borders that do not stretch, if a rule set them.
    pub nine_slice: Option<NineSlice>,
    /// Custom data from rules.
    pub data: BTreeMap<String, String>,
}

/// The widths of the borders of a nine-slice sprite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NineSlice {
    /// The left border.
    pub left: u32,
    /// The top border.
    pub top: u32,
    /// The right border.
    pub right: u32,
    /// The bottom border.
    pub bottom: u32,
}

/// Sprites whose names differ only in a final number.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Animation {
    /// What the frames' names share: `hero/run` for `hero/run_1.png`.
    pub name: String,
    /// The names of the frames, in order.
    pub frames: Vec<String>,
    /// Frames per second, if a rule set them.
    pub fps: Option<f64>,
    /// Whether the animation repeats, if a rule said so.
    pub looping: Option<bool>,
}

impl Animation {
    /// The speed, for formats that must state one.
    pub(crate) fn fps_or_default(&self) -> f64 {
        self.fps.unwrap_or(12.0)
    }

    pub(crate) fn loops(&self) -> bool {
        self.looping.unwrap_or(true)
    }
}

impl AtlasImage {
    /// An image stored at `x`, `y`, of which `crop` was kept from a canvas of the size `source`.
    pub(crate) fn new(name: String, x: u32, y: u32, rotation: u32, source: Size, crop: Rect) -> Self {
        let Size { w, h } = crop.size().rotated_if(rotation != 0);
        Self {
            name,
            is_trimmed: crop.size() != source,
            x,
            y,
            w,
            h,
            src_w: source.w,
            src_h: source.h,
            crop_x: crop.x,
            crop_y: crop.y,
            crop_w: crop.w,
            crop_h: crop.h,
            rotation,
            ..Self::default()
        }
    }

    /// The columns trimmed on the right.
    pub(crate) fn cut_right(&self) -> u32 {
        self.src_w - self.crop_w - self.crop_x
    }

    /// The rows trimmed at the bottom, from where formats with y up count.
    pub(crate) fn cut_below(&self) -> u32 {
        self.src_h - self.crop_h - self.crop_y
    }

    /// The pivot relative to the kept rectangle. Without a pivot it is the source's top left corner.
    pub(crate) fn origin(&self) -> (f64, f64) {
        let (x, y) = self.pivot.unwrap_or_default();
        (tidy(x - f64::from(self.crop_x)), tidy(y - f64::from(self.crop_y)))
    }
}

/// Rounds away the noise of binary fractions, and the sign of a zero, so that a number prints short.
pub(crate) fn tidy(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}
