//! Decides whether two pictures are the same, given what their pages have done to them.

use crate::decode::page::Compression;
use crate::model::image::multiply_by_alpha;
use crate::model::{Codec, Pixel, Rect};
use crate::review::picture::Picture;

/// The side of the squares in which lossy pictures are compared.
pub(super) const BLOCK_SIDE: u32 = 8;
/// A smaller sprite is judged as if it had this many pixels, since the errors of a few do not cancel out.
const LEAST_PIXELS: u64 = 256;

/// How well a page keeps its pixels. A greater value is worse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precision {
    Exact,
    /// Its colours were multiplied by their alpha, and rounded.
    Rounded,
    Lossy(Tolerance),
}

/// How far the mean of a channel may differ, of 255, between pictures that count as the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tolerance {
    /// In each square.
    pub block: u32,
    /// Over all visible pixels.
    pub sprite: u32,
}

/// Each is about a third above the most that such pages have done to any of two thousand real sprites.
const FINE: Tolerance = Tolerance { block: 12, sprite: 5 };
const MEDIUM: Tolerance = Tolerance { block: 44, sprite: 16 };
const COARSE: Tolerance = Tolerance { block: 80, sprite: 32 };

impl Precision {
    /// The precision of a page whose file has this compression.
    pub fn of(compression: Compression) -> Self {
        Self::Lossy(match compression {
            Compression::Lossless => return Self::Exact,
            Compression::Blocks(Some(Codec::Bc7 | Codec::Astc4x4)) => FINE,
            Compression::Blocks(Some(codec)) if codec <= Codec::Astc5x5 => MEDIUM,
            Compression::Photographic | Compression::FewBits => MEDIUM,
            Compression::FullPalette | Compression::Blocks(_) => COARSE,
        })
    }
}

/// Whether two pictures show the same pixels in the same places.
///
/// A codec changes single pixels by much, but keeps the mean of their neighbourhood. A painter changes that too.
pub(super) fn look_same(old: &Picture, new: &Picture, precision: Precision) -> bool {
    if old.crop == new.crop && old.pixels == new.pixels {
        return true;
    }
    match precision {
        Precision::Exact => false,
        Precision::Rounded => {
            let is_near =
                |(&old, &new): (&Pixel, &Pixel)| difference(old, new).iter().all(|channel| channel.abs() <= 1);
            old.crop == new.crop && old.pixels.pixels.iter().zip(&new.pixels.pixels).all(is_near)
        }
        Precision::Lossy(tolerance) => have_same_means(old, new, tolerance),
    }
}

fn have_same_means(old: &Picture, new: &Picture, tolerance: Tolerance) -> bool {
    let crops = [old.crop, new.crop].into_iter().filter(|crop| crop.w > 0);
    let area = crops.reduce(Rect::union).unwrap_or_default();
    let is_within = |sums: &[i64; 4], limit: u64| sums.iter().all(|sum| sum.unsigned_abs() <= limit);
    let mut of_sprite = [0; 4];
    let mut visible = 0;
    for top in (area.y..area.bottom()).step_by(BLOCK_SIDE as usize) {
        let mut of_blocks = vec![[0; 4]; area.w.div_ceil(BLOCK_SIDE) as usize];
        for y in top..area.bottom().min(top + BLOCK_SIDE) {
            for x in area.x..area.right() {
                let [old, new] = [old.at(x, y), new.at(x, y)];
                visible += u64::from(old | new != 0);
                for (channel, change) in difference(old, new).into_iter().enumerate() {
                    of_blocks[((x - area.x) / BLOCK_SIDE) as usize][channel] += change;
                    of_sprite[channel] += change;
                }
            }
        }
        if !of_blocks.iter().all(|sums| is_within(sums, (tolerance.block * BLOCK_SIDE * BLOCK_SIDE).into())) {
            return false;
        }
    }
    is_within(&of_sprite, u64::from(tolerance.sprite) * visible.max(LEAST_PIXELS))
}

/// How much each channel has changed, where a colour counts as much as its alpha lets it show.
fn difference(old: Pixel, new: Pixel) -> [i64; 4] {
    let mut both = [old, new];
    multiply_by_alpha(&mut both);
    let [old, new] = both.map(Pixel::to_ne_bytes);
    std::array::from_fn(|channel| i64::from(new[channel]) - i64::from(old[channel]))
}

/// A number that is about the same for pictures that look the same.
pub(super) fn brightness(picture: &Picture) -> i64 {
    picture.pixels.pixels.iter().map(|&pixel| difference(0, pixel).iter().sum::<i64>()).sum()
}
