//! Finds the frame of a rectangle that no note describes, such as another packer's, from the pixels of the old page.
//!
//! The old rectangle shows the same art as the new one, with another trim. So the box around the visible pixels of one
//! lies over that of the other, and comparing the pixels confirms it.

use std::collections::HashMap;

use super::frame::SpriteFrame;
use super::yaml::YamlNode;
use crate::export::shared::SharedFolder;
use crate::model::image::cut;
use crate::model::{AtlasImage, Image, Pixel, Rect, Size};

/// The alphas above which a pixel counts as visible, in turn. A packer may have trimmed faint pixels away.
const THRESHOLDS: [u8; 4] = [0, 32, 127, 254];
/// The most that a channel may differ on average in the same art, which a packer may have given fewer colours.
const TOLERANCE: u64 = 10;

/// A distance in pixels, to the right and down.
type Offset = [i64; 2];

/// Compares old and new pages, each of which it decodes when it is first needed.
pub(super) struct OldFrames<'a> {
    folder: &'a SharedFolder<'a>,
    old_pages: HashMap<String, Option<Image>>,
    new_pages: HashMap<String, Option<Image>>,
}

impl<'a> OldFrames<'a> {
    pub fn new(folder: &'a SharedFolder<'a>) -> Self {
        Self { folder, old_pages: HashMap::new(), new_pages: HashMap::new() }
    }

    /// The frame that the `.meta`'s `sprite` had on `old_page`, if that page is there and shows the art of `image`.
    pub fn find(&mut self, sprite: &YamlNode, old_page: &str, image: &AtlasImage, page: &str) -> Option<SpriteFrame> {
        let folder = self.folder;
        let [x, y, w, h] = sprite.get("rect").numbers(["x", "y", "width", "height"])?;
        let old_page =
            self.old_pages.entry(old_page.to_owned()).or_insert_with(|| folder.old_page(old_page)).as_ref()?;
        let top = f64::from(old_page.size.h) - y - h;
        let is_on_page = x >= 0.0 && y >= 0.0 && top >= 0.0 && x + w <= f64::from(old_page.size.w);
        if !(is_on_page && w >= 1.0 && h >= 1.0) {
            return None;
        }
        let new_page = self.new_pages.entry(page.to_owned()).or_insert_with(|| folder.new_page(page)).as_ref()?;
        let mut old = Image::default();
        let mut new = Image::default();
        cut(old_page, Rect::new(x as u32, top as u32, Size::new(w as u32, h as u32)), &mut old);
        cut(new_page, Rect::new(image.x, image.y, Size::new(image.w, image.h)), &mut new);

        let [right, down] = offset_in(&old, &new)?.map(|pixels| pixels as f64);
        let now = SpriteFrame::of(image);
        let corner = [now.corner[0] - right, now.corner[1] + now.size[1] + down - h];
        Some(SpriteFrame { corner, size: [w, h], ..now })
    }
}

/// Where the top left corner of `new` lies in `old`, if both show the same art.
fn offset_in(old: &Image, new: &Image) -> Option<Offset> {
    let mut candidates = Vec::new();
    for threshold in THRESHOLDS {
        let (Some(old_box), Some(new_box)) = (visible_box(old, threshold), visible_box(new, threshold)) else { break };
        // Each side is tried, since a neighbour may reach into a rectangle that was packed as a polygon.
        for (across, down) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let offset = [old_box[across][0] - new_box[across][0], old_box[down][1] - new_box[down][1]];
            if !candidates.contains(&offset) {
                candidates.push(offset);
            }
        }
    }
    let differences = candidates.into_iter().map(|offset| (difference(old, new, offset), offset));
    let (least, offset) = differences.min_by_key(|&(difference, _)| difference)?;
    let visible = new.pixels.iter().filter(|&&pixel| alpha_of(pixel) > 0).count() as u64;
    (least <= TOLERANCE * 4 * visible).then_some(offset)
}

/// The first and the last column and row that have a pixel with an alpha above `threshold`.
fn visible_box(image: &Image, threshold: u8) -> Option<[Offset; 2]> {
    let is_visible = |&pixel: &Pixel| alpha_of(pixel) > threshold;
    let mut found: Option<[Offset; 2]> = None;
    for y in 0..image.size.h {
        let row = image.row(y);
        if let (Some(left), Some(right)) = (row.iter().position(is_visible), row.iter().rposition(is_visible)) {
            let [first, last] = found.get_or_insert([[left as i64, y.into()]; 2]);
            first[0] = first[0].min(left as i64);
            *last = [last[0].max(right as i64), y.into()];
        }
    }
    found
}

/// The sum of the differences between the visible pixels of `new` and those of `old` at this offset from them.
fn difference(old: &Image, new: &Image, [right, down]: Offset) -> u64 {
    let mut sum = 0;
    for y in 0..new.size.h {
        let old_y = u32::try_from(i64::from(y) + down).ok().filter(|&y| y < old.size.h);
        let old_row = old_y.map_or(&[][..], |y| old.row(y));
        for (x, &pixel) in (0..).zip(new.row(y)).filter(|&(_, &pixel)| alpha_of(pixel) > 0) {
            let old_pixel = usize::try_from(x + right).ok().and_then(|x| old_row.get(x)).copied().unwrap_or(0);
            for (ours, theirs) in premultiplied(pixel).into_iter().zip(premultiplied(old_pixel)) {
                sum += ours.abs_diff(theirs);
            }
        }
    }
    sum
}

fn alpha_of(pixel: Pixel) -> u8 {
    pixel.to_ne_bytes()[3]
}

fn premultiplied(pixel: Pixel) -> [u64; 4] {
    let [red, green, blue, alpha] = pixel.to_ne_bytes().map(u64::from);
    [red * alpha / 255, green * alpha / 255, blue * alpha / 255, alpha]
}
