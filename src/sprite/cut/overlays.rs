//! Finds the sprites that have parts in common, wherever those lie: the frames of an animation, or variants of a tile.
//!
//! A few small blocks of each are hashed. Their own pixels decide which, so equal parts pick the same blocks. Each pair
//! of equal blocks is a vote for laying one sprite over the other in one way.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::piece::{append_row, dither_phase_at, edge_masks};
use crate::config::Options;
use crate::model::{ALPHA, Effort, Rect, Size};
use crate::shape::Mask;
use crate::shape::cut::Overlay;
use crate::sprite::Tile;
use crate::support::parallel;
use crate::support::sorting::Sorting;

/// The side of the square blocks that are hashed, in pixels.
const BLOCK_SIDE: usize = 4;
/// How many pairs of equal blocks must agree on an alignment before its pixels are compared.
const MIN_VOTES: usize = 2;

/// How hard the search tries.
struct SearchLimits {
    /// About one pixel in this many starts a block.
    spacing: u32,
    /// With how many equal blocks of earlier sprites each block is paired.
    partners: usize,
    /// How many alignments with earlier sprites are kept for each sprite.
    kept: usize,
}

/// A small square of a sprite: the hash of its pixels, the index of that sprite, and its top left corner there.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HashedBlock {
    hash: u64,
    picture: u32,
    corner: [i16; 2],
}

/// One way to lay a sprite over an earlier one. Both are given by their indexes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Alignment {
    later: u32,
    earlier: u32,
    /// Where the later sprite's corner lies on the earlier sprite.
    shift: [i16; 2],
}

/// Finds the pairs of tiles that have parts in common, and how they line up. Those with the most in common come first.
pub(super) fn find(tiles: &[&Tile], options: &Options) -> Vec<Overlay> {
    let limits = match options.effort {
        Effort::Best => SearchLimits { spacing: 12, partners: 16, kept: 16 },
        _ => SearchLimits { spacing: 96, partners: 3, kept: 2 },
    };
    let mut blocks: Vec<HashedBlock> =
        parallel::flat_map((0..).zip(tiles), |(index, tile)| sample_blocks(tile, index, limits.spacing));
    blocks.par_sort_unstable();
    blocks.dedup_by_key(|block| (block.hash, block.picture));

    let mut votes = Vec::new();
    for equal_blocks in blocks.chunk_by(|a, b| a.hash == b.hash) {
        for (index, later) in equal_blocks.iter().enumerate() {
            for earlier in &equal_blocks[index.saturating_sub(limits.partners)..index] {
                let shift = [0, 1].map(|axis| earlier.corner[axis] - later.corner[axis]);
                votes.push(Alignment { later: later.picture, earlier: earlier.picture, shift });
            }
        }
    }
    // Pieces are cut on a grid, which must be the same in both.
    let unit = options.gpu_unit() as i32;
    votes.retain(|vote| vote.shift.iter().all(|&shift| i32::from(shift) % unit == 0));
    votes.par_sort_unstable();

    let mut chosen = Vec::new();
    for votes_of_picture in votes.chunk_by(|a, b| a.later == b.later) {
        let mut tallies = Vec::new();
        for equal_votes in votes_of_picture.chunk_by(|a, b| a == b) {
            if equal_votes.len() >= MIN_VOTES {
                tallies.push((Reverse(equal_votes.len()), equal_votes[0]));
            }
        }
        tallies.order();
        chosen.extend(tallies.into_iter().take(limits.kept));
    }
    chosen.order();
    parallel::flat_map(chosen, |(_, alignment)| compare(tiles, alignment, options))
}

/// Hashes the blocks that start at about one in `spacing` pixels of a tile. `picture` is the index of that tile.
fn sample_blocks(tile: &Tile, picture: u32, spacing: u32) -> Vec<HashedBlock> {
    let pixels = tile.image.pixels();
    let w = tile.size.w as usize;
    let mut blocks = Vec::new();
    let max_mix = u32::MAX / spacing;
    for y in 0..(tile.size.h as usize + 1).saturating_sub(BLOCK_SIDE) {
        let row = &pixels[y * w..][..w];
        let below = &pixels[(y + 1) * w..][..w];
        for (x, (start, under)) in row.windows(BLOCK_SIDE).zip(below).enumerate() {
            // This cheap hash of three pixels decides whether a block starts here.
            let mix = (start[0] ^ start[1].rotate_left(11) ^ under.rotate_left(22)).wrapping_mul(0x9E37_79B1);
            // A plain colour is alike everywhere, so it says nothing about how two sprites line up.
            if mix.wrapping_sub(1) < max_mix && start[0] & ALPHA != 0 && start[0] != start[1] {
                let block = (0..BLOCK_SIDE).flat_map(|down| &pixels[(y + down) * w + x..][..BLOCK_SIDE]);
                let hash = block.fold(0u64, |hash, &pixel| {
                    (hash.rotate_left(5) ^ u64::from(pixel)).wrapping_mul(0x517C_C1B7_2722_0A95)
                });
                blocks.push(HashedBlock { hash, picture, corner: [x as i16, y as i16] });
            }
        }
    }
    blocks
}

/// Lays two tiles over each other, and marks the cells in which their pixels or their maps differ.
///
/// Returns `None` if they can share no piece, because their dither patterns are out of step or only one has some map.
fn compare(tiles: &[&Tile], alignment: Alignment, options: &Options) -> Option<Overlay> {
    let pictures = [alignment.earlier as usize, alignment.later as usize];
    let [a, b] = pictures.map(|picture| tiles[picture]);
    let unit = options.gpu_unit();
    let ring = options.piece_margin().div_ceil(unit);

    // Find the corner of the overlap on each tile, in pixels, and its size in cells.
    let corner_a = alignment.shift.map(|shift| i32::from(shift).max(0) as u32);
    let corner_b = alignment.shift.map(|shift| (-i32::from(shift)).max(0) as u32);
    let overlap_w = (a.size.w - corner_a[0]).min(b.size.w - corner_b[0]);
    let overlap_h = (a.size.h - corner_a[1]).min(b.size.h - corner_b[1]);
    let cells = Size::new(overlap_w.div_ceil(unit), overlap_h.div_ceil(unit));
    let corners = [corner_a, corner_b];

    // The comparison takes in the ring around the overlap.
    let starts = corners.map(|corner| corner.map(|edge| edge as i32 - (ring * unit) as i32));
    if dither_phase_at(a, starts[0], options) != dither_phase_at(b, starts[1], options) {
        return None;
    }

    let mut image_pairs = vec![[&a.image, &b.image]];
    for maps in a.maps.iter().zip(&b.maps) {
        match maps {
            (Some(map_a), Some(map_b)) => image_pairs.push([&map_a.image, &map_b.image]),
            (None, None) => {}
            _ => return None,
        }
    }
    let size = Size::new((cells.w + 2 * ring) * unit, (cells.h + 2 * ring) * unit);
    let masks = [a, b].map(edge_masks);
    let mut differences = Mask::empty(size);
    let mut rows = [Vec::new(), Vec::new()];
    for images in image_pairs {
        for y in 0..size.h {
            for (index, row) in rows.iter_mut().enumerate() {
                let [left, top] = starts[index];
                row.clear();
                append_row(row, images[index], masks[index], top + y as i32, left..left + size.w as i32);
            }
            differences.mark_differences(y, &rows[0], &rows[1]);
        }
    }
    let overlap = corners.map(|[x, y]| Rect::new(x / unit, y / unit, cells));
    Some(Overlay { pictures, overlap, differences: differences.downscaled(unit), ring })
}
