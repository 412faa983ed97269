//! Regions as a data file states them, and the one place that judges them.
//!
//! Readers do their sums in floats, which cannot overflow. A region that leaves here has a crop inside a canvas within
//! the limits.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Region;
use super::numbers::{lengths, point};
use super::shapes::{self, RawMesh, RawPiece};
use crate::model::{AtlasImage, Diagnostic, GdxEntry, NineSlice, Pivot, Rect, Sides, Size, tidy};

/// Across and down.
pub(super) type Pair = [f64; 2];

/// One region in the terms that all formats share.
#[derive(Clone, Default)]
pub(super) struct RawRegion {
    pub position: Pair,
    /// The size of the kept pixels when they are upright.
    pub size: Pair,
    /// The clockwise rotation of the stored pixels in degrees.
    pub rotation: f64,
    /// Whether the upright pixels are drawn mirrored, across and down.
    pub flips: [bool; 2],
    /// Where the kept pixels lie on the canvas.
    pub offset: Pair,
    /// The untrimmed size, where the file gives one.
    pub canvas: Option<Pair>,
    /// In pixels of the canvas.
    pub pivot: Option<Pair>,
    pub nine_slice: Option<Sides<f64>>,
    /// An axis with a negative border is not marked.
    pub content: Option<Sides<f64>>,
    /// In ms.
    pub duration: Option<f64>,
    /// Whether a number in its name makes it no frame.
    pub is_still: bool,
    pub data: BTreeMap<String, String>,
    pub pieces: Vec<RawPiece>,
    pub mesh: Option<RawMesh>,
    pub gdx: Option<GdxEntry>,
    /// What had to be guessed or mended.
    pub oddities: Vec<String>,
}

impl RawRegion {
    /// A point in fractions of the canvas, in pixels. Files round their fractions, so this drops the noise of that.
    pub fn on_canvas(&self, [across, down]: Pair) -> Pair {
        let [w, h] = self.canvas.unwrap_or(self.size);
        [across * w, down * h].map(|pixels| (pixels * 1000.0).round() / 1000.0)
    }

    /// The borders around a rectangle of the canvas.
    pub fn around(&self, [x, y, w, h]: [f64; 4]) -> Sides<f64> {
        let [canvas_w, canvas_h] = self.canvas.unwrap_or(self.size);
        [x, y, canvas_w - x - w, canvas_h - y - h]
    }

    /// For a value without which the pixels can still be had.
    pub fn optional<T>(&mut self, value: Result<Option<T>, Diagnostic>) -> Option<T> {
        value.unwrap_or_else(|fault| {
            let cause = fault.cause().split("; ").next().unwrap_or_default();
            self.oddities.push(format!("{cause}, so it is ignored"));
            None
        })
    }

    fn note_if(&mut self, holds: bool, oddity: &str) {
        if holds {
            self.oddities.push(oddity.to_owned());
        }
    }

    /// The region, without its name, and what was odd about it.
    pub fn judge(mut self) -> Result<(Region, Vec<String>), Diagnostic> {
        let mut region = self.place()?;
        let image = &mut region.image;
        shapes::add(image, &self.pieces, self.mesh.take(), &mut self.oddities)?;
        let canvas = Size::new(image.src_w, image.src_h);
        if canvas.area() == 0 {
            return Err("it has no pixels".into());
        }
        let is_far = self.pivot.take_if(|&mut [x, y]| Pivot::Pixels(x, y).check().is_err()).is_some();
        self.note_if(is_far, "a pivot is too far from its image, so it is ignored");
        image.pivot = self.pivot.map(|[x, y]| (tidy(x), tidy(y)));
        image.nine_slice = self.nine_slice.map(|borders| self.fitting_nine_slice(borders, canvas));
        if let Some([left, top, right, bottom]) = self.content {
            region.content = [([left, right], canvas.w), ([top, bottom], canvas.h)]
                .map(|(borders, side)| borders.iter().all(|&border| border >= 0.0).then(|| fitting(borders, side)));
        }
        image.duration = self.duration.filter(|&duration| duration > 0.0 && duration < 1e9);
        let crop = Rect::new(image.crop_x, image.crop_y, Size::new(image.crop_w, image.crop_h));
        image.gdx = self.gdx.map(|entry| Arc::new(GdxEntry { canvas, crop, nine_slice: image.nine_slice, ..entry }));
        image.data = self.data;
        region.is_frame = !self.is_still;
        Ok((region, self.oddities))
    }

    fn fitting_nine_slice(&mut self, stated: Sides<f64>, canvas: Size) -> NineSlice {
        let [left, right] = fitting([stated[0], stated[2]], canvas.w);
        let [top, bottom] = fitting([stated[1], stated[3]], canvas.h);
        let is_changed = [left, top, right, bottom].map(f64::from) != stated.map(f64::round);
        self.note_if(is_changed, "nine-slice borders do not fit their image, so they are cut to it");
        NineSlice { left, top, right, bottom }
    }

    /// Where the kept pixels lie on the page and on the canvas.
    fn place(&mut self) -> Result<Region, Diagnostic> {
        let [w, h] = lengths("size", self.size)?;
        let stated_canvas = self.canvas.unwrap_or(self.size);
        let [src_w, src_h] = lengths("untrimmed size", stated_canvas)?;
        // Some tools trim a blank image to nothing, and then write any place for it.
        if w == 0 || h == 0 {
            let image = AtlasImage::new(String::new(), 0, 0, 0, Size::new(src_w, src_h), Rect::default());
            return Ok(Region { image, ..Region::default() });
        }
        let (corner, [left, top]) = (point("position", self.position)?, point("trim offset", self.offset)?);
        let numbers = [self.position, self.size, self.offset, stated_canvas];
        let has_fractions = numbers.as_flattened().iter().any(|number| number.fract() != 0.0);
        self.note_if(has_fractions, "a place or a size has fractions of a pixel, so they are dropped");

        let grown = [(left, w, src_w), (top, h, src_h)]
            .map(|(start, kept, side)| ((start + i64::from(kept)).max(side.into()) - start.min(0)) as f64);
        let [full_w, full_h] = lengths("untrimmed size", grown)?;
        self.note_if([full_w, full_h] != [src_w, src_h], "pixels overhang their untrimmed size, so that grows");
        self.pivot = self.pivot.map(|[x, y]| [x - left.min(0) as f64, y - top.min(0) as f64]);

        let (rotation, flips) = match self.rotation.rem_euclid(360.0) {
            0.0 => (0, self.flips),
            90.0 => (90, self.flips),
            180.0 => (0, self.flips.map(|flip| !flip)),
            270.0 => (270, self.flips),
            _ => return Err("it is not turned by a quarter; export it without such rotation".into()),
        };
        let crop = Rect::new(left.max(0) as u32, top.max(0) as u32, Size::new(w, h));
        let image = AtlasImage::new(String::new(), 0, 0, rotation, Size::new(full_w, full_h), crop);
        Ok(Region { image, corner, flips, ..Region::default() })
    }
}

/// Two opposite borders as whole pixels that do not overlap.
fn fitting([start, end]: Pair, side: u32) -> [u32; 2] {
    let start = (start.round() as u32).min(side);
    [start, (end.round() as u32).min(side - start)]
}
