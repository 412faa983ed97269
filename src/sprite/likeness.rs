//! Finds out whether tiles repeat the pixels of their neighbours in name order, as the frames of pixel art do.

use super::{Tile, Tiles};
use crate::model::{ALPHA, Pixel};

/// How many pairs of neighbours are compared. An atlas with fewer tiles is too small to gain.
const SAMPLED_PAIRS: usize = 48;
/// The most pixels that are read from the middle of a tile.
const SAMPLED_PIXELS: usize = 1024;
/// The share of the pixels that must be repeats.
const LEAST_PERCENT: usize = 40;
/// The size of the table of what a tile shows.
const SLOTS: usize = 2048;

impl Tiles {
    /// Whether much of a tile is usually found in the tile before it.
    pub fn are_alike_in_name_order(&self) -> bool {
        if self.list.len() <= SAMPLED_PAIRS {
            return false;
        }
        let mut compared = 0;
        let mut repeated = 0;
        for pair in self.list.windows(2).step_by(self.list.len() / SAMPLED_PAIRS) {
            let mut seen = [0; SLOTS];
            edges_of(&pair[0]).for_each(|edge| seen[slot_of(edge)] = edge);
            for edge in edges_of(&pair[1]) {
                compared += 1;
                repeated += usize::from(seen[slot_of(edge)] == edge);
            }
        }
        repeated * 100 > compared * LEAST_PERCENT
    }
}

/// Each two visible pixels in a row that differ, as one number. Runs of one colour compress wherever they lie.
fn edges_of(tile: &Tile) -> impl Iterator<Item = u64> {
    let pixels = tile.image.pixels();
    let margin = pixels.len().saturating_sub(SAMPLED_PIXELS) / 2;
    let is_edge = |pair: &&[Pixel]| pair[0] != pair[1] && pair[0] & pair[1] & ALPHA != 0;
    let edges = pixels[margin..pixels.len() - margin].windows(2).filter(is_edge);
    edges.map(|pair| u64::from(pair[0]) << 32 | u64::from(pair[1]))
}

fn slot_of(edge: u64) -> usize {
    (edge.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize
}
