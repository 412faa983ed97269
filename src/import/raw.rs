//! Regions as a data file states them, and the one place that checks their numbers.
//!
//! Readers calculate in floats, which cannot overflow. A region that passes [`RawRegion::validate`] has a crop inside
//! its canvas, and a canvas within the limits.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Region;
use super::field::FieldError;
use super::numbers::{checked_lengths, checked_point};
use super::shapes::{self, RawMesh, RawPiece};
use crate::model::{
    AtlasImage, Diagnostic, GdxEntry, HitShape, NamedBox, NineSlice, Pivot, Point, Rect, Sides, Size, diagnostic,
    round_for_printing,
};

/// A horizontal and a vertical value: x and y, or width and height.
pub(super) type Pair = [f64; 2];

/// One region with unchecked numbers, in terms that all formats share. Its canvas is the sprite before trimming, and
/// its kept pixels are what trimming has left.
#[derive(Clone, Default)]
pub(super) struct RawRegion {
    /// The top left corner of the region on the page.
    pub position: Pair,
    /// The size of the kept pixels when they are upright.
    pub size: Pair,
    /// The clockwise rotation of the stored pixels in degrees.
    pub rotation: f64,
    /// Whether the upright pixels are drawn mirrored, horizontally and vertically.
    pub flips: [bool; 2],
    /// The top left corner of the kept pixels on the canvas.
    pub offset: Pair,
    /// The size of the canvas, if the file gives one. Otherwise it is `size`.
    pub canvas: Option<Pair>,
    /// The pivot in pixels of the canvas.
    pub pivot: Option<Pair>,
    /// The borders of the nine-slice: left, top, right and bottom.
    pub nine_slice: Option<Sides<f64>>,
    /// The borders around a nine-patch's content. A negative border means that its axis is not marked.
    pub content: Option<Sides<f64>>,
    /// How many milliseconds the region shows as a frame.
    pub duration: Option<f64>,
    /// Whether the region must not join a numbered animation, even if its name ends in a number.
    pub is_still: bool,
    /// The user's own keys and values.
    pub data: BTreeMap<String, String>,
    pub boxes: Vec<NamedBox>,
    /// The rectangles that the region is cut into, if it is.
    pub pieces: Vec<RawPiece>,
    pub mesh: Option<RawMesh>,
    /// The outlines of the hit area. They can be compared, but a new atlas does not take them over.
    pub hit_outlines: Vec<Vec<Point>>,
    /// The entry as a libGDX file has it, so that it can be written back unchanged.
    pub original_entry: Option<GdxEntry>,
    /// What had to be guessed, mended or ignored, each as words for a warning.
    pub oddities: Vec<String>,
}

impl RawRegion {
    fn canvas_size(&self) -> Pair {
        self.canvas.unwrap_or(self.size)
    }

    /// Converts a point from fractions of the canvas to pixels. It rounds to thousandths, to drop the noise that comes
    /// from files rounding their fractions.
    pub fn fraction_to_pixels(&self, [x, y]: Pair) -> Pair {
        let [w, h] = self.canvas_size();
        [x * w, y * h].map(|pixels| (pixels * 1000.0).round() / 1000.0)
    }

    /// The distances from a rectangle on the canvas to the canvas's left, top, right and bottom edges.
    pub fn borders_around(&self, [x, y, w, h]: [f64; 4]) -> Sides<f64> {
        let [canvas_w, canvas_h] = self.canvas_size();
        [x, y, canvas_w - x - w, canvas_h - y - h]
    }

    /// Takes the value of a field that the region can do without. If the field is faulty, that is noted as an oddity,
    /// and the field counts as absent.
    pub fn optional<T>(&mut self, value: Result<Option<T>, FieldError>) -> Option<T> {
        value.unwrap_or_else(|error| {
            self.note(&format!("{}, so it is ignored", error.problem));
            None
        })
    }

    /// Records something that was odd about the region, for a warning.
    pub fn note(&mut self, oddity: &str) {
        self.oddities.push(oddity.to_owned());
    }

    /// Checks the numbers, and mends what can be mended. Returns the region, still without a name, and its oddities.
    pub fn validate(mut self) -> Result<(Region, Vec<String>), Diagnostic> {
        let mut region = self.validate_geometry()?;
        shapes::add_pieces_or_mesh(&mut region.image, &self.pieces, self.mesh.take(), &mut self.oddities)?;
        let canvas = region.canvas_size();
        if canvas.area() == 0 {
            return Err(diagnostic!(InvalidDataFile, "it has no pixels"));
        }

        let image = &mut region.image;
        if let Some([x, y]) = self.pivot {
            if Pivot::Pixels(x, y).check().is_ok() {
                image.pivot = Some((round_for_printing(x), round_for_printing(y)));
            } else {
                self.note("a pivot is too far from its image, so it is ignored");
            }
        }
        image.nine_slice = self.nine_slice.map(|borders| self.fit_nine_slice(borders, canvas));
        if let Some([left, top, right, bottom]) = self.content {
            region.content = [fit_content([left, right], canvas.w), fit_content([top, bottom], canvas.h)];
        }
        image.duration = self.duration.filter(|&duration| duration > 0.0 && duration < 1e9);
        let crop = Rect::new(image.crop_x, image.crop_y, Size::new(image.crop_w, image.crop_h));
        image.original_entry =
            self.original_entry.map(|entry| Arc::new(GdxEntry { canvas, crop, nine_slice: image.nine_slice, ..entry }));
        image.data = self.data;
        image.boxes = self.boxes;
        image.hit_area =
            (!self.hit_outlines.is_empty()).then(|| HitShape { outlines: self.hit_outlines, convex: Vec::new() });
        region.is_frame = !self.is_still;
        Ok((region, self.oddities))
    }

    /// Rounds the borders of a nine-slice, and narrows them if they overlap.
    fn fit_nine_slice(&mut self, stated: Sides<f64>, canvas: Size) -> NineSlice {
        let [left, right] = fit_borders([stated[0], stated[2]], canvas.w);
        let [top, bottom] = fit_borders([stated[1], stated[3]], canvas.h);
        if [left, top, right, bottom].map(f64::from) != stated.map(f64::round) {
            self.note("nine-slice borders do not fit their image, so they are cut to it");
        }
        NineSlice { left, top, right, bottom }
    }

    /// Checks where the kept pixels lie on the page and on the canvas, and returns a region that has only that.
    fn validate_geometry(&mut self) -> Result<Region, Diagnostic> {
        let [w, h] = checked_lengths("size", self.size)?;
        let [stated_w, stated_h] = checked_lengths("untrimmed size", self.canvas_size())?;
        // Some tools trim a blank image to nothing, and then write any place for it.
        if w == 0 || h == 0 {
            let image = AtlasImage::new(String::new(), 0, 0, 0, Size::new(stated_w, stated_h), Rect::default());
            return Ok(Region { image, ..Region::default() });
        }
        let corner = checked_point("position", self.position)?;
        let [left, top] = checked_point("trim offset", self.offset)?;
        let numbers = [self.position, self.size, self.offset, self.canvas_size()];
        if numbers.as_flattened().iter().any(|number| number.fract() != 0.0) {
            self.note("a place or a size has fractions of a pixel, so they are dropped");
        }

        // Grow the canvas around pixels that overhang it. Growing it to the left or up moves the pivot's origin.
        let grown = [side_around(left, w, stated_w), side_around(top, h, stated_h)];
        let [canvas_w, canvas_h] = checked_lengths("untrimmed size", grown)?;
        if [canvas_w, canvas_h] != [stated_w, stated_h] {
            self.note("pixels overhang their untrimmed size, so that grows");
        }
        self.pivot = self.pivot.map(|[x, y]| [x - left.min(0) as f64, y - top.min(0) as f64]);

        let mut flips = self.flips;
        let rotation = match self.rotation.rem_euclid(360.0) {
            0.0 => 0,
            90.0 => 90,
            270.0 => 270,
            180.0 => {
                // A half turn is the same as mirroring both ways.
                flips = flips.map(|flip| !flip);
                0
            }
            _ => {
                return Err(diagnostic!(
                    InvalidDataFile,
                    "it is not turned by a quarter; export it without such rotation"
                ));
            }
        };
        let crop = Rect::new(left.max(0) as u32, top.max(0) as u32, Size::new(w, h));
        let image = AtlasImage::new(String::new(), 0, 0, rotation, Size::new(canvas_w, canvas_h), crop);
        Ok(Region { image, corner, flips, ..Region::default() })
    }
}

/// How long a side of the canvas must be to hold both its stated length and the kept pixels, which start at `offset`.
fn side_around(offset: i64, kept_length: u32, stated_length: u32) -> f64 {
    let start = offset.min(0);
    let end = (offset + i64::from(kept_length)).max(stated_length.into());
    (end - start) as f64
}

/// Rounds two opposite borders to whole pixels, and narrows them until both fit a side without overlapping.
fn fit_borders([start, end]: Pair, side: u32) -> [u32; 2] {
    let start = (start.round() as u32).min(side);
    [start, (end.round() as u32).min(side - start)]
}

/// As [`fit_borders`], for the borders around content. There are none if a negative one says that they are not marked.
fn fit_content(borders: Pair, side: u32) -> Option<[u32; 2]> {
    borders.iter().all(|&border| border >= 0.0).then(|| fit_borders(borders, side))
}
