//! The public description of a packed atlas: its pages, sprites and animations. Exporters read nothing else.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{GdxEntry, HitShape, Mesh, NamedBox, Piece, PixelFormat, Rect, Size, data_with_boxes};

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
    /// For each kind of map, the file name of the page that has this one's layout.
    pub maps: BTreeMap<String, String>,
}

/// One sprite on a page: an item of `atlasImages` in the JSON file. Lengths are in pixels of the page.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AtlasImage {
    /// The path relative to the input folder, with `/`.
    pub name: String,
    /// Whether the kept rectangle is smaller than the untrimmed image.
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
    /// The pivot in pixels from the top left corner of the untrimmed image, if one was set.
    pub pivot: Option<(f64, f64)>,
    /// The clockwise rotation of the stored pixels in degrees: 0, 90 or 270.
    pub rotation: u32,
    /// The borders that do not stretch, if a rule or the art set them.
    pub nine_slice: Option<NineSlice>,
    /// The borders around the content area that a `.9.png` marks, if they are not those of the nine-slice.
    pub content: Option<NineSlice>,
    /// Custom data from rules, and the user data of an Aseprite file.
    pub data: BTreeMap<String, String>,
    /// The slices of an Aseprite file that show in this frame.
    pub boxes: Vec<NamedBox>,
    /// The rectangles that it is stored as, if it is cut into several. `x`, `y`, `w` and `h` are then 0.
    pub pieces: Vec<Piece>,
    /// The triangles to draw it with, if they were asked for. For a sprite in pieces, they are its pieces welded
    /// together.
    pub mesh: Option<Mesh>,
    /// The hit area, if one was asked for.
    pub hit_area: Option<HitShape>,
    /// Whether the content area is marked across, and down. libGDX tells that from borders that happen to be equal.
    pub(crate) content_marks: [bool; 2],
    /// How many milliseconds it lasts in the first animation with durations that shows it.
    pub(crate) duration: Option<f64>,
    /// What a libGDX or Spine file said of it, if it comes from one.
    pub(crate) original_entry: Option<Arc<GdxEntry>>,
    /// The untrimmed size at scale 1, before it is rounded to whole pixels. It is the same at every scale.
    pub(crate) true_size: [f64; 2],
}

/// The widths of the borders of a nine-slice sprite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

impl NineSlice {
    /// The borders as `[left, top, right, bottom]`.
    pub(crate) fn sides(self) -> [u32; 4] {
        [self.left, self.top, self.right, self.bottom]
    }

    /// The borders as `[left, right]` and `[top, bottom]`.
    pub(crate) fn by_axis(self) -> [[u32; 2]; 2] {
        [[self.left, self.right], [self.top, self.bottom]]
    }
}

/// Sprites that are shown one after another: numbered files, a file's frames, or a list written by hand.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Animation {
    /// Its name: `hero/run` for `hero/run_1.png`, and for the tag `run` of `hero.aseprite`.
    pub name: String,
    /// The names of the frames, in the order in which they play. A name may repeat.
    pub frames: Vec<String>,
    /// Frames per second, if they were set.
    pub fps: Option<f64>,
    /// How many milliseconds each frame lasts, if that was set in place of `fps`. Otherwise it is empty.
    pub durations: Vec<f64>,
    /// Whether the animation repeats, if that was set.
    pub looping: Option<bool>,
    /// Whether the numbers in the frames' names say their order.
    pub(crate) is_numbered: bool,
    /// Where in `name` the name of its tag starts, if it comes from one. A slash in a tag makes no folder.
    pub(crate) tag_start: Option<usize>,
}

impl Animation {
    /// The frames per second of an animation that states none.
    pub(crate) const USUAL_FPS: f64 = 12.0;

    /// The folders at the start of its name: `hero/run` gives `hero/`.
    pub(crate) fn folder(&self) -> &str {
        let after_last_slash = self.name.rfind('/').map_or(0, |slash| slash + 1);
        &self.name[..self.tag_start.unwrap_or(after_last_slash)]
    }

    /// Its name after the [folder](Self::folder): `hero/run` gives `run`.
    pub(crate) fn name_in_folder(&self) -> &str {
        &self.name[self.folder().len()..]
    }

    /// The frames per second, for formats that must state them. With durations, it is the average speed.
    pub(crate) fn fps_or_default(&self) -> f64 {
        if self.durations.is_empty() {
            return self.fps.unwrap_or(Self::USUAL_FPS);
        }
        round_for_printing(1000.0 * self.durations.len() as f64 / self.durations.iter().sum::<f64>())
    }

    /// How many milliseconds each frame lasts, whether durations or a speed were set.
    pub(crate) fn all_durations(&self) -> impl Iterator<Item = f64> {
        let usual = round_for_printing(1000.0 / self.fps_or_default());
        (0..self.frames.len()).map(move |frame| self.durations.get(frame).copied().unwrap_or(usual))
    }

    /// The timing for formats that give a frame's time as a multiple of one step: the steps to a second, and each
    /// frame's steps. A step is as long as the shortest frame.
    pub(crate) fn steps(&self) -> (f64, Vec<f64>) {
        match self.durations.iter().copied().reduce(f64::min) {
            Some(step) => (
                round_for_printing(1000.0 / step),
                self.durations.iter().map(|time| round_for_printing(time / step)).collect(),
            ),
            None => (self.fps_or_default(), vec![1.0; self.frames.len()]),
        }
    }

    /// Whether the animation repeats, which it does unless that was turned off.
    pub(crate) fn loops(&self) -> bool {
        self.looping.unwrap_or(true)
    }
}

impl AtlasImage {
    /// The custom data with the boxes among it, for a format that has no place for those.
    pub(crate) fn data_with_boxes(&self) -> BTreeMap<String, String> {
        data_with_boxes(&self.data, &self.boxes)
    }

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

    /// Makes it a sprite in pieces, which has no rectangle of its own on the page.
    pub(crate) fn set_pieces(&mut self, pieces: Vec<Piece>) {
        self.x = 0;
        self.y = 0;
        self.w = 0;
        self.h = 0;
        self.pieces = pieces;
    }

    /// The rectangles of the page that hold its pixels: one for each piece, or one for the whole sprite.
    pub(crate) fn rects(&self) -> impl Iterator<Item = Rect> {
        let whole = self.pieces.is_empty().then(|| Rect::new(self.x, self.y, Size::new(self.w, self.h)));
        self.pieces.iter().map(Piece::on_page).chain(whole)
    }

    /// The size of its rectangle on the page, turned upright.
    pub(crate) fn upright(&self) -> Size {
        Size::new(self.w, self.h).rotated_if(self.rotation != 0)
    }

    /// How many columns were trimmed on the right.
    pub(crate) fn trimmed_right(&self) -> u32 {
        self.src_w - self.crop_w - self.crop_x
    }

    /// How many rows were trimmed at the bottom, which is the offset in formats whose y points up.
    pub(crate) fn trimmed_bottom(&self) -> u32 {
        self.src_h - self.crop_h - self.crop_y
    }

    /// The pivot relative to the kept rectangle. Without a pivot it is the source's top left corner.
    pub(crate) fn origin(&self) -> (f64, f64) {
        self.origin_from(self.crop_x, self.crop_y)
    }

    /// The pivot relative to any point of the untrimmed image. Without a pivot it is the source's top left corner.
    pub(crate) fn origin_from(&self, left: u32, top: u32) -> (f64, f64) {
        let (x, y) = self.pivot.unwrap_or_default();
        (round_for_printing(x - f64::from(left)), round_for_printing(y - f64::from(top)))
    }
}

/// Rounds to six decimals, and drops the sign of a zero, so that a number prints without the noise of binary fractions.
pub(crate) fn round_for_printing(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}
