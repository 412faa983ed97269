//! Finds the faint or stray pixels that keep a sprite from being trimmed.

use std::collections::HashSet;

use super::pixels_of;
use crate::model::{ALPHA, Diagnostic, Pixel, Rect, Size, SpriteId, diagnostic, setting};
use crate::pipeline::describe::ScaledAtlas;
use crate::sprite::visible_bounds;
use crate::support::wording::first_few;

/// The alphas that trimming is tried at. Nobody sees the first, however many pixels have it.
const THRESHOLDS: [u8; 3] = [2, 8, 16];
/// How many pixels a higher threshold may cut, besides the rim of the picture. More are a glow or a shadow.
const MOST_FAINT_PIXELS: u64 = 64;
/// How many pixels of any alpha count as specks.
const MOST_SPECKS: u64 = 4;
/// How many times as many pixels the picture must have as its specks. In a smaller one they are sparks.
const PICTURE_PER_SPECK: u64 = 200;
/// How many blank rows or columns must lie between a speck and the picture.
const LEAST_GAP: u32 = 16;
/// The least area that is worth trimming off one sprite.
const LEAST_PIXELS: u64 = 256;

/// A way to trim more off a sprite.
pub(super) struct Trim {
    pub threshold: u8,
    /// What is left of the pixels that were examined.
    pub kept: Rect,
    /// How many pixels that are not fully transparent are cut, at some distance from what is left.
    pub distant_pixels: u64,
}

/// The lowest threshold that trims nearly as much as any that goes unnoticed, if that is a quarter of the area.
pub(super) fn faint_border(pixels: &[Pixel], size: Size) -> Option<Trim> {
    const RIM: u32 = 2;
    let mut trims = Vec::new();
    for threshold in THRESHOLDS.into_iter().rev() {
        let Some(kept) = visible_bounds(pixels, size, threshold) else { continue };
        if !is_much_smaller(kept.size(), size, 4) {
            break;
        }
        let [x, y] = [kept.x, kept.y].map(|start| start.saturating_sub(RIM));
        let with_rim = Rect { x, y, w: (kept.right() + RIM).min(size.w) - x, h: (kept.bottom() + RIM).min(size.h) - y };
        let distant_pixels = count_visible(pixels, size, Rect::new(0, 0, size)) - count_visible(pixels, size, with_rim);
        if threshold == THRESHOLDS[0] || distant_pixels <= MOST_FAINT_PIXELS {
            trims.push(Trim { threshold, kept, distant_pixels });
        }
    }
    let gain = |trim: &Trim| size.area() - trim.kept.size().area();
    let most = gain(trims.first()?);
    trims.into_iter().rfind(|trim| gain(trim) * 10 >= most * 9)
}

/// The picture without the few pixels that lie far from it, if that has at most half the area. `bounds` are those of
/// all visible pixels.
pub(super) fn without_specks(pixels: &[Pixel], size: Size, bounds: Rect) -> Option<Rect> {
    let row = |y: u32| count_visible(pixels, size, Rect { y, h: 1, ..bounds });
    let column = |x: u32| count_visible(pixels, size, Rect { x, w: 1, ..bounds });
    let top = bounds.y + lines_of_specks((bounds.y..bounds.bottom()).map(row));
    let bottom = bounds.bottom() - lines_of_specks((top..bounds.bottom()).rev().map(row));
    let left = bounds.x + lines_of_specks((bounds.x..bounds.right()).map(column));
    let right = bounds.right() - lines_of_specks((left..bounds.right()).rev().map(column));
    let picture = Rect { x: left, y: top, w: right - left, h: bottom - top };
    if !is_much_smaller(picture.size(), bounds.size(), 2) {
        return None;
    }
    let inside = count_visible(pixels, size, picture);
    let specks = count_visible(pixels, size, bounds) - inside;
    (specks <= MOST_SPECKS && inside >= specks * PICTURE_PER_SPECK).then_some(picture)
}

/// How many lines from an edge hold only specks, given the number of visible pixels in each line.
fn lines_of_specks(counts: impl Iterator<Item = u64>) -> u32 {
    let mut specks = 0;
    let mut gap = 0;
    let mut lines = 0;
    for (line, count) in (0..).zip(counts) {
        if count > 0 && gap >= LEAST_GAP {
            lines = line;
        }
        gap = if count == 0 { gap + 1 } else { 0 };
        specks += count;
        if specks > MOST_SPECKS {
            break;
        }
    }
    lines
}

/// Whether `part` lacks at least one in `divisor` of the pixels of `whole`.
fn is_much_smaller(part: Size, whole: Size, divisor: u64) -> bool {
    whole.area() - part.area() >= (whole.area() / divisor).max(LEAST_PIXELS)
}

fn count_visible(pixels: &[Pixel], size: Size, rect: Rect) -> u64 {
    let row = |y: u32| &pixels[y as usize * size.w as usize + rect.x as usize..][..rect.w as usize];
    (rect.y..rect.bottom()).map(|y| row(y).iter().filter(|&pixel| pixel & ALPHA != 0).count() as u64).sum()
}

/// The warning that a few nearly invisible pixels cost a large share of an atlas, if they do.
///
/// Every build runs this, so it looks only at the few sprites that are large enough to matter.
pub(in crate::pipeline) fn warning(atlas: &ScaledAtlas) -> Option<Diagnostic> {
    const LEAST_WASTE: u64 = 1 << 14;
    let area_of_pages = atlas.layout.area();
    let mut seen_tiles = HashSet::new();
    let mut wasted = 0;
    let mut threshold = 0;
    let mut names = Vec::new();
    for (id, sprite) in SpriteId::of_each(atlas.sprites) {
        let size = sprite.tile.size;
        let source = &atlas.sources[id];
        if size.area() * 100 < area_of_pages || !atlas.options.trims(source.settings()) {
            continue;
        }
        if let [tile] = atlas.tiles.of_sprite[id][..]
            && atlas.tiles.list[tile].size == size
            && let Some(trim) = pixels_of(sprite).and_then(|pixels| faint_border(pixels, size))
            && (1..=MOST_FAINT_PIXELS).contains(&trim.distant_pixels)
        {
            wasted += u64::from(seen_tiles.insert(tile)) * (size.area() - trim.kept.size().area());
            threshold = threshold.max(trim.threshold);
            names.push(source.name());
        }
    }
    if wasted < LEAST_WASTE.max(area_of_pages / 5) {
        return None;
    }
    let cause = format!(
        "a few nearly invisible pixels in {} take {}% of the atlas",
        first_few(&names),
        wasted * 100 / area_of_pages
    );
    let fix = format!("erase them, or set {}", setting(&format!("trim-threshold={threshold}")));
    Some(diagnostic!(StrayPixels, "{cause}; {fix}").of_sprites(names))
}
