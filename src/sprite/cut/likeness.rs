//! Finding the sprites that have parts in common, wherever those lie: the frames of an animation, or variants of a tile.
//!
//! A few small blocks of each are hashed. Their own pixels decide which, so equal parts pick the same blocks. Each pair
//! of equal blocks is a vote for laying one sprite over the other in one way.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::piece::{append_row, dither_phase_at, edge_masks};
use crate::config::Options;
use crate::model::{ALPHA, Effort, Rect, Size};
use crate::shape::Mask;
use crate::shape::cut::Likeness;
use crate::sprite::Tile;

const BLOCK: usize = 4;
const LEAST_VOTES: usize = 2;

/// How hard the search tries.
struct Reach {
    /// One pixel in so many starts a block.
    spacing: u32,
    /// With how many earlier sprites a block is paired.
    partners: usize,
    /// How many likenesses to earlier sprites each one keeps.
    kept: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Block {
    hash: u64,
    subject: u32,
    corner: [i16; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Overlay {
    later: u32,
    earlier: u32,
    /// Where the later one's corner lies on the earlier one.
    shift: [i16; 2],
}

/// Those with the most in common come first.
pub(super) fn find(tiles: &[&Tile], options: &Options) -> Vec<Likeness> {
    let reach = match options.effort {
        Effort::Best => Reach { spacing: 12, partners: 16, kept: 16 },
        _ => Reach { spacing: 96, partners: 3, kept: 2 },
    };
    let mut blocks: Vec<Block> =
        tiles.par_iter().enumerate().flat_map_iter(|(at, tile)| blocks(tile, at as u32, reach.spacing)).collect();
    blocks.par_sort_unstable();
    blocks.dedup_by_key(|block| (block.hash, block.subject));

    let mut votes = Vec::new();
    for equal in blocks.chunk_by(|a, b| a.hash == b.hash) {
        for (at, later) in equal.iter().enumerate() {
            for earlier in &equal[at.saturating_sub(reach.partners)..at] {
                let shift = [0, 1].map(|axis| earlier.corner[axis] - later.corner[axis]);
                votes.push(Overlay { later: later.subject, earlier: earlier.subject, shift });
            }
        }
    }
    // Pieces are cut on a grid, which must be the same in both.
    let unit = options.gpu_unit() as i32;
    votes.retain(|vote| vote.shift.iter().all(|&shift| i32::from(shift) % unit == 0));
    votes.par_sort_unstable();

    let mut chosen = Vec::new();
    for of_one in votes.chunk_by(|a, b| a.later == b.later) {
        let tallies = of_one.chunk_by(|a, b| a == b).filter(|same| same.len() >= LEAST_VOTES);
        let mut tallies = Vec::from_iter(tallies.map(|same| (Reverse(same.len()), same[0])));
        tallies.sort_unstable();
        chosen.extend(tallies.into_iter().take(reach.kept));
    }
    chosen.sort_unstable();
    chosen.into_par_iter().filter_map(|(_, overlay)| compare(tiles, overlay, options)).collect()
}

fn blocks(tile: &Tile, subject: u32, spacing: u32) -> Vec<Block> {
    let (pixels, w, mut blocks) = (tile.image.pixels(), tile.size.w as usize, Vec::new());
    let most = u32::MAX / spacing;
    for y in 0..(tile.size.h as usize + 1).saturating_sub(BLOCK) {
        let (row, below) = (&pixels[y * w..][..w], &pixels[(y + 1) * w..][..w]);
        for (x, (start, under)) in row.windows(BLOCK).zip(below).enumerate() {
            let mix = (start[0] ^ start[1].rotate_left(11) ^ under.rotate_left(22)).wrapping_mul(0x9E37_79B1);
            // A plain colour is alike everywhere, and says nothing of where.
            if mix.wrapping_sub(1) < most && start[0] & ALPHA != 0 && start[0] != start[1] {
                let block = (0..BLOCK).flat_map(|down| &pixels[(y + down) * w + x..][..BLOCK]);
                let hash = block.fold(0u64, |hash, &pixel| {
                    (hash.rotate_left(5) ^ u64::from(pixel)).wrapping_mul(0x517C_C1B7_2722_0A95)
                });
                blocks.push(Block { hash, subject, corner: [x as i16, y as i16] });
            }
        }
    }
    blocks
}

fn compare(tiles: &[&Tile], Overlay { later, earlier, shift }: Overlay, options: &Options) -> Option<Likeness> {
    let (subjects, unit) = ([earlier as usize, later as usize], options.gpu_unit());
    let [a, b] = subjects.map(|subject| tiles[subject]);
    let corners = [1, -1].map(|sign| shift.map(|shift| (sign * i32::from(shift)).max(0) as u32));
    let side =
        |axis: usize, sides: [u32; 2]| (sides[0] - corners[0][axis]).min(sides[1] - corners[1][axis]).div_ceil(unit);
    let (cells, ring) =
        (Size::new(side(0, [a.size.w, b.size.w]), side(1, [a.size.h, b.size.h])), options.ring().div_ceil(unit));
    let starts = corners.map(|corner| corner.map(|edge| edge as i32 - (ring * unit) as i32));
    if dither_phase_at(a, starts[0], options) != dither_phase_at(b, starts[1], options) {
        return None;
    }

    let mut layers = vec![[&a.image, &b.image]];
    for maps in a.maps.iter().zip(&b.maps) {
        match maps {
            (Some(of_a), Some(of_b)) => layers.push([&of_a.image, &of_b.image]),
            (None, None) => {}
            _ => return None,
        }
    }
    let size = Size::new((cells.w + 2 * ring) * unit, (cells.h + 2 * ring) * unit);
    let (mut differences, mut rows, masks) = (Mask::empty(size), [Vec::new(), Vec::new()], [a, b].map(edge_masks));
    for images in layers {
        for y in 0..size.h {
            for (at, row) in rows.iter_mut().enumerate() {
                let [left, top] = starts[at];
                row.clear();
                append_row(row, images[at], masks[at], top + y as i32, left..left + size.w as i32);
            }
            differences.mark_differences(y, &rows[0], &rows[1]);
        }
    }
    let overlap = corners.map(|[x, y]| Rect::new(x / unit, y / unit, cells));
    Some(Likeness { subjects, overlap, differences: differences.reduced(unit), ring })
}
