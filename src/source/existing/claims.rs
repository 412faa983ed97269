//! What a data file claims, and the one place that judges it.
//!
//! Readers do their sums in floats, which cannot overflow. A region that leaves here has a crop inside a canvas within
//! the limits, and a name that does not lead out of a folder.

use std::collections::BTreeMap;

use super::{Messages, quoted};
use crate::model::{AtlasImage, NineSlice, Pivot, Rect, Sides, Size, tidy};
use crate::support::limits;

/// Across and down.
pub(super) type Pair = [f64; 2];

/// One region in the terms that all formats share.
#[derive(Clone, Default)]
pub(super) struct RawRegion {
    pub position: Pair,
    /// The size of the kept pixels when they are upright.
    pub size: Pair,
    /// The clockwise turn of the stored pixels in degrees.
    pub rotation: f64,
    /// Where the kept pixels lie on the canvas.
    pub offset: Pair,
    /// The untrimmed size, where the file gives one.
    pub canvas: Option<Pair>,
    /// In pixels of the canvas.
    pub pivot: Option<Pair>,
    pub nine_slice: Option<Sides<f64>>,
    pub data: BTreeMap<String, String>,
}

pub(super) struct Page {
    pub index: usize,
    pub image: Option<String>,
    pub premultiplied: bool,
    pub regions: Vec<AtlasImage>,
}

/// The pages of one file so far. A faulty region is noted and left out; an `Err` ends the reading.
#[derive(Default)]
pub(super) struct Claims {
    pub pages: Vec<Page>,
    pub faults: Messages,
    pub warnings: Messages,
    regions: usize,
    pixels: u64,
}

impl Claims {
    /// Returns the page's index.
    pub fn add_page(&mut self, image: Option<&str>, premultiplied: bool) -> Result<usize, String> {
        let index = self.pages.len();
        if index == limits::DATA_FILE_PAGES {
            return Err(format!("the file is past the limit of {} pages; split it", limits::DATA_FILE_PAGES));
        }
        let image = image.filter(|name| !name.is_empty()).map(str::to_owned);
        self.pages.push(Page { index, image, premultiplied, regions: Vec::new() });
        Ok(index)
    }

    /// Equal names are all kept, for the caller to report along with those of other files.
    pub fn add(&mut self, page: usize, name: &str, claim: Result<RawRegion, String>) -> Result<(), String> {
        self.regions += 1;
        if self.regions > limits::SPRITES {
            return Err(format!("the file is past the limit of {} regions; split it", limits::SPRITES));
        }
        let about = |message: &str| format!("region {}: {message}", quoted(name));
        match check_name(name).and(claim).and_then(|claim| Ok((claim.nine_slice, claim.into_region(name)?))) {
            Err(cause) => self.faults.push(about(&cause)),
            Ok((_, region)) if region.src_w == 0 || region.src_h == 0 => {
                self.warnings.push(about("it has no pixels and is left out"));
            }
            Ok((nine_slice, region)) => {
                if nine_slice.is_some() && region.nine_slice.is_none() {
                    self.warnings.push(about("its nine-slice borders do not fit the image and are left out"));
                }
                self.pixels += Size::new(region.src_w, region.src_h).area();
                self.pages[page].regions.push(region);
            }
        }
        if self.pixels > limits::TOTAL_PIXELS {
            let limit = limits::TOTAL_PIXELS;
            return Err(format!("the regions together are past the limit of {limit} pixels; split the file"));
        }
        Ok(())
    }
}

/// Names become paths in `unpack`, in `--per-folder` and in formats with a file for each sprite.
fn check_name(name: &str) -> Result<(), String> {
    let has_drive = matches!(name.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let cause = if name.is_empty() {
        "the name is empty".to_owned()
    } else if name.len() > limits::NAME_BYTES {
        format!("the name is past the limit of {} bytes", limits::NAME_BYTES)
    } else if has_drive || name.starts_with(['/', '\\']) || name.split(['/', '\\']).any(|part| part == "..") {
        "as a path, the name leads out of the output folder".to_owned()
    } else {
        return Ok(());
    };
    Err(cause + "; rename it")
}

fn whole(value: f64, most: u32) -> Option<u32> {
    (value.fract() == 0.0 && (0.0..=f64::from(most)).contains(&value)).then_some(value as u32)
}

fn pixels(what: &str, [across, down]: Pair) -> Result<(u32, u32), String> {
    let limit = limits::IMAGE_SIDE;
    let shown = |value: f64| if value.abs() < 1e15 { format!("{}", value + 0.0) } else { format!("{value:e}") };
    whole(across, limit).zip(whole(down, limit)).ok_or_else(|| {
        let (across, down) = (shown(across), shown(down));
        format!("its {what} is {across}, {down}; expected whole numbers from 0 to the limit of {limit}")
    })
}

impl RawRegion {
    /// A point in fractions of the canvas, in pixels. Files round their fractions, so this drops the noise of that.
    pub fn on_canvas(&self, [across, down]: Pair) -> Pair {
        let [w, h] = self.canvas.unwrap_or(self.size);
        [across * w, down * h].map(|pixels| (pixels * 1000.0).round() / 1000.0)
    }

    fn into_region(self, name: &str) -> Result<AtlasImage, String> {
        let (w, h) = pixels("size", self.size)?;
        let (src_w, src_h) = pixels("untrimmed size", self.canvas.unwrap_or(self.size))?;
        let canvas = Size::new(src_w, src_h);
        // Some tools trim a blank image to nothing, and then write any place for it.
        let placed = if w == 0 || h == 0 {
            AtlasImage::new(name.to_owned(), 0, 0, 0, canvas, Rect::default())
        } else {
            let (x, y) = pixels("position", self.position)?;
            let (crop_x, crop_y) = pixels("trim offset", self.offset)?;
            let crop = Rect::new(crop_x, crop_y, Size::new(w, h));
            if !Size::new(crop.right(), crop.bottom()).fits(canvas) {
                return Err(format!(
                    "{w}x{h} pixels at {crop_x}, {crop_y} do not fit its untrimmed size of {canvas}; correct one"
                ));
            }
            let rotation = whole(self.rotation, 270).filter(|degrees| [0, 90, 270].contains(degrees));
            let rotation = rotation.ok_or("it is not turned by a quarter; export it without such rotation")?;
            AtlasImage::new(name.to_owned(), x, y, rotation, canvas, crop)
        };
        if let Some([x, y]) = self.pivot {
            Pivot::Pixels(x, y).check().map_err(|_| "its pivot is too far from the image; correct it")?;
        }
        let pivot = self.pivot.map(|[x, y]| (tidy(x), tidy(y)));
        let nine_slice = self.nine_slice.and_then(|[left, top, right, bottom]| {
            let (left, top) = (whole(left, src_w)?, whole(top, src_h)?);
            Some(NineSlice { left, top, right: whole(right, src_w - left)?, bottom: whole(bottom, src_h - top)? })
        });
        Ok(AtlasImage { pivot, nine_slice, data: self.data, ..placed })
    }
}

/// Exactly `N` numbers between commas, in the field `key`. Braces, as in a plist's `{{1,2},{3,4}}`, are skipped.
pub(super) fn numbers<const N: usize>(key: &str, text: &str) -> Result<[f64; N], String> {
    let number = |part: &str| part.trim_matches(|c: char| c.is_whitespace() || c == '{' || c == '}').parse().ok();
    let found: Option<Vec<f64>> = text.splitn(N + 1, ',').map(number).collect();
    found.and_then(|found| found.try_into().ok()).ok_or_else(|| {
        let expected = if N == 1 { "a number".to_owned() } else { format!("{N} numbers between commas") };
        format!("`{key}` is {}; expected {expected}", quoted(text))
    })
}

pub(super) fn missing(key: &str) -> String {
    format!("`{key}` is missing; add it")
}

/// A switch that is written as text.
pub(super) fn flag(key: &str, text: &str) -> Result<bool, String> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(format!("`{key}` is {}; expected true or false", quoted(text))),
    }
}
