//! Regions as a data file states them, and the one place that judges them.
//!
//! Readers do their sums in floats, which cannot overflow. A region that leaves here has a crop inside a canvas within
//! the limits, and a name that does not lead out of a folder.

use std::collections::BTreeMap;

use super::Messages;
use super::shapes::{self, RawMesh, RawPiece};
use crate::model::{AtlasImage, Diagnostic, NineSlice, PageId, Pivot, Rect, Sides, Size, fault, tidy};
use crate::support::limits;
use crate::support::wording::quoted;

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
    /// Where the kept pixels lie on the canvas.
    pub offset: Pair,
    /// The untrimmed size, where the file gives one.
    pub canvas: Option<Pair>,
    /// In pixels of the canvas.
    pub pivot: Option<Pair>,
    pub nine_slice: Option<Sides<f64>>,
    pub content: Option<Sides<f64>>,
    pub data: BTreeMap<String, String>,
    pub pieces: Vec<RawPiece>,
    pub mesh: Option<RawMesh>,
}

pub(super) struct FoundPage {
    pub id: PageId,
    pub image: Option<String>,
    pub premultiplied: bool,
    pub regions: Vec<AtlasImage>,
}

/// The pages of one file so far. A faulty region is noted and left out; an `Err` ends the reading.
#[derive(Default)]
pub(super) struct Findings {
    pub pages: Vec<FoundPage>,
    pub faults: Messages<Diagnostic>,
    pub warnings: Messages<String>,
    regions: usize,
    pixels: u64,
}

impl Findings {
    pub fn add_page(&mut self, image: Option<&str>, premultiplied: bool) -> Result<PageId, Diagnostic> {
        if self.pages.len() == limits::DATA_FILE_PAGES {
            return Err(fault!("the file is past the limit of {} pages; split it", limits::DATA_FILE_PAGES));
        }
        let image = image.filter(|name| !name.is_empty()).map(str::to_owned);
        let id = PageId(self.pages.len());
        self.pages.push(FoundPage { id, image, premultiplied, regions: Vec::new() });
        Ok(id)
    }

    /// Equal names are all kept, for the caller to report along with those of other files.
    pub fn add(&mut self, page: PageId, name: &str, raw: Result<RawRegion, Diagnostic>) -> Result<(), Diagnostic> {
        self.regions += 1;
        if self.regions > limits::SPRITES {
            return Err(fault!("the file is past the limit of {} regions; split it", limits::SPRITES));
        }
        if let Err(fault) = self.add_if_sound(page, name, raw) {
            // A name past the limit may be megabytes long, and every fault holds a copy.
            self.faults.push(fault.of_sprite(&name[..name.floor_char_boundary(limits::NAME_BYTES)]));
        }
        if self.pixels > limits::TOTAL_PIXELS {
            let limit = limits::TOTAL_PIXELS;
            return Err(fault!("the regions together are past the limit of {limit} pixels; split the file"));
        }
        Ok(())
    }

    fn add_if_sound(&mut self, page: PageId, name: &str, raw: Result<RawRegion, Diagnostic>) -> Result<(), Diagnostic> {
        check_name(name)?;
        let raw = raw?;
        let has_borders = raw.nine_slice.is_some();
        let region = raw.into_region(name)?;
        if region.src_w == 0 || region.src_h == 0 {
            self.warn(name, "it has no pixels and is left out");
            return Ok(());
        }
        if has_borders && region.nine_slice.is_none() {
            self.warn(name, "its nine-slice borders do not fit the image and are left out");
        }
        self.pixels += Size::new(region.src_w, region.src_h).area() + shapes::work(&region);
        self.pages[page].regions.push(region);
        Ok(())
    }

    fn warn(&mut self, region: &str, message: &str) {
        self.warnings.push(format!("region {}: {message}", quoted(region)));
    }
}

/// Names become paths in `unpack`, in `--per-folder` and in formats with a file for each sprite.
fn check_name(name: &str) -> Result<(), Diagnostic> {
    if name.is_empty() {
        return Err("the name is empty; rename it".into());
    }
    if name.len() > limits::NAME_BYTES {
        return Err(fault!("the name is past the limit of {} bytes; rename it", limits::NAME_BYTES));
    }
    let has_drive = matches!(name.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    if has_drive || name.starts_with(['/', '\\']) || name.split(['/', '\\']).any(|part| part == "..") {
        return Err("as a path, the name leads out of the output folder; rename it".into());
    }
    Ok(())
}

fn whole(value: f64, most: u32) -> Option<u32> {
    (value.fract() == 0.0 && (0.0..=f64::from(most)).contains(&value)).then_some(value as u32)
}

pub(super) fn pixels(what: &str, [across, down]: Pair) -> Result<[u32; 2], Diagnostic> {
    let limit = limits::IMAGE_SIDE;
    if let (Some(across), Some(down)) = (whole(across, limit), whole(down, limit)) {
        return Ok([across, down]);
    }
    let (across, down) = (shown(across), shown(down));
    Err(fault!("its {what} is {across}, {down}; expected whole numbers from 0 to the limit of {limit}"))
}

/// A number for a message: never hundreds of digits, and never `-0`.
fn shown(value: f64) -> String {
    if value.abs() < 1e15 { format!("{}", value + 0.0) } else { format!("{value:e}") }
}

/// The borders, if they are whole pixels and fit the canvas.
fn fitting_borders([left, top, right, bottom]: Sides<f64>, canvas: Size) -> Option<NineSlice> {
    let left = whole(left, canvas.w)?;
    let top = whole(top, canvas.h)?;
    let right = whole(right, canvas.w - left)?;
    let bottom = whole(bottom, canvas.h - top)?;
    Some(NineSlice { left, top, right, bottom })
}

impl RawRegion {
    /// A point in fractions of the canvas, in pixels. Files round their fractions, so this drops the noise of that.
    pub fn on_canvas(&self, [across, down]: Pair) -> Pair {
        let [w, h] = self.canvas.unwrap_or(self.size);
        [across * w, down * h].map(|pixels| (pixels * 1000.0).round() / 1000.0)
    }

    fn into_region(self, name: &str) -> Result<AtlasImage, Diagnostic> {
        let [w, h] = pixels("size", self.size)?;
        let [src_w, src_h] = pixels("untrimmed size", self.canvas.unwrap_or(self.size))?;
        let canvas = Size::new(src_w, src_h);
        let mut placed = self.place(name, Size::new(w, h), canvas)?;
        shapes::add(&mut placed, &self.pieces, self.mesh)?;
        if let Some([x, y]) = self.pivot
            && Pivot::Pixels(x, y).check().is_err()
        {
            return Err("its pivot is too far from the image; correct it".into());
        }
        let pivot = self.pivot.map(|[x, y]| (tidy(x), tidy(y)));
        let nine_slice = self.nine_slice.and_then(|borders| fitting_borders(borders, canvas));
        let content = self.content.and_then(|borders| fitting_borders(borders, canvas));
        Ok(AtlasImage { pivot, nine_slice, content, data: self.data, ..placed })
    }

    /// Where the kept pixels, of the size `kept`, lie on the page and on the canvas.
    fn place(&self, name: &str, kept: Size, canvas: Size) -> Result<AtlasImage, Diagnostic> {
        // Some tools trim a blank image to nothing, and then write any place for it.
        if kept.area() == 0 {
            return Ok(AtlasImage::new(name.to_owned(), 0, 0, 0, canvas, Rect::default()));
        }
        let [x, y] = pixels("position", self.position)?;
        let [crop_x, crop_y] = pixels("trim offset", self.offset)?;
        let crop = Rect::new(crop_x, crop_y, kept);
        if !Size::new(crop.right(), crop.bottom()).fits(canvas) {
            return Err(fault!(
                "{kept} pixels at {crop_x}, {crop_y} do not fit its untrimmed size of {canvas}; correct one"
            ));
        }
        let Some(rotation @ (0 | 90 | 270)) = whole(self.rotation, 270) else {
            return Err("it is not turned by a quarter; export it without such rotation".into());
        };
        Ok(AtlasImage::new(name.to_owned(), x, y, rotation, canvas, crop))
    }
}

/// Exactly `N` numbers between commas, in the field `key`. Braces, as in a plist's `{{1,2},{3,4}}`, are skipped.
pub(super) fn numbers<const N: usize>(key: &str, text: &str) -> Result<[f64; N], Diagnostic> {
    if let Some(numbers) = parse_numbers(text) {
        return Ok(numbers);
    }
    let expected = if N == 1 { "a number".to_owned() } else { format!("{N} numbers between commas") };
    Err(fault!("`{key}` is {}; expected {expected}", quoted(text)))
}

fn parse_numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let mut parts = text.split(',');
    let mut numbers = [0.0; N];
    for number in &mut numbers {
        *number = parts.next()?.trim_matches(|c: char| c.is_whitespace() || c == '{' || c == '}').parse().ok()?;
    }
    parts.next().is_none().then_some(numbers)
}

/// As [`numbers`], for a field that holds one.
pub(super) fn number(key: &str, text: &str) -> Result<f64, Diagnostic> {
    let [number] = numbers(key, text)?;
    Ok(number)
}

pub(super) fn missing(key: &str) -> Diagnostic {
    fault!("`{key}` is missing; add it")
}

/// A switch that is written as text.
pub(super) fn flag(key: &str, text: &str) -> Result<bool, Diagnostic> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(fault!("`{key}` is {}; expected true or false", quoted(text))),
    }
}
