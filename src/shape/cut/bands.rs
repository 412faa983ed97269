//! Cuts one picture into rectangles.
//!
//! Dynamic programming groups the rows into the cheapest bands, each as wide as what is visible in it. Each band is
//! then cut the same way by columns, and so on for a few levels. The search runs once starting with rows and once with
//! columns. If the better result is still mostly empty, the two halves of the picture are tried apart.

use super::{Cut, PieceCosts};
use crate::model::Rect;
use crate::shape::Mask;

/// How many levels deep bands are cut into further bands, by rows and by columns in turn.
const LEVELS: u32 = 4;
/// The number of slabs above which neighbours are merged before the search, since its time is quadratic in them. A
/// large area is allowed more.
const MOST_SLABS: usize = 96;
/// How often a picture that bands leave mostly empty is halved.
const HALVINGS: u32 = 2;

/// The visible cells of a picture, stored twice so that both rows and columns are quick to read.
pub(super) struct Silhouette {
    pub rows: Mask,
    /// The transpose of `rows`.
    columns: Mask,
}

/// Consecutive rows that go into a band together, or a whole band. In a transposed mask, they are columns.
///
/// The rows are `start..end`, and what is visible in them lies in the columns `low..high`.
#[derive(Clone, Copy)]
struct Slab {
    start: u32,
    end: u32,
    low: u32,
    high: u32,
}

impl Slab {
    /// The smallest slab that contains this one and a later one.
    fn joined(self, later: Self) -> Self {
        Self { start: self.start, end: later.end, low: self.low.min(later.low), high: self.high.max(later.high) }
    }
}

/// Swaps the x and y axes of a rectangle, if the condition holds.
fn transposed_if(is_transposed: bool, Rect { x, y, w, h }: Rect) -> Rect {
    if is_transposed { Rect { x: y, y: x, w: h, h: w } } else { Rect { x, y, w, h } }
}

impl Silhouette {
    pub fn new(rows: Mask) -> Self {
        Self { columns: rows.transposed(), rows }
    }

    /// Finds a cheap set of rectangles that covers what is visible in `area`.
    pub fn cut(&self, area: Rect, piece_costs: PieceCosts) -> Cut {
        self.cut_or_halve(area, piece_costs, HALVINGS)
    }

    /// Cuts an area into bands. If those are mostly empty, it also tries cutting each half, up to `halvings` levels
    /// deep.
    ///
    /// On a hollow frame no band saves anything by itself, but on its halves they do.
    fn cut_or_halve(&self, area: Rect, piece_costs: PieceCosts, halvings: u32) -> Cut {
        let mut by_rows = Cut::default();
        let mut by_columns = Cut::default();
        self.add_bands(area, false, LEVELS, piece_costs, &mut by_rows);
        self.add_bands(area, true, LEVELS, piece_costs, &mut by_columns);
        let best = by_rows.or_cheaper(by_columns);
        let overhead = 2 * (best.rects.len() as u64 + 2) * piece_costs.cost(0, 0);
        if halvings == 0 || best.cost <= overhead || best.cost <= 2 * self.rows.count(area) + overhead {
            return best;
        }
        let is_wide = area.w > area.h;
        let tall = transposed_if(is_wide, area);
        let upper = Rect { h: tall.h / 2, ..tall };
        let lower = Rect { y: tall.y + upper.h, h: tall.h - upper.h, ..tall };
        let mut halves = Cut::default();
        for half in [upper, lower] {
            halves.add(self.cut_or_halve(transposed_if(is_wide, half), piece_costs, halvings - 1));
        }
        best.or_cheaper(halves)
    }

    /// Splits an area into its best bands, and those the other way for up to `levels` levels. Adds the results to
    /// `cut`.
    fn add_bands(&self, area: Rect, by_columns: bool, levels: u32, piece_costs: PieceCosts, cut: &mut Cut) {
        let mask = if by_columns { &self.columns } else { &self.rows };
        let bands = best_bands(&slabs(mask, transposed_if(by_columns, area)), piece_costs);
        for &Slab { start, end, low, high } in &bands {
            let rect = transposed_if(by_columns, Rect { x: low, y: start, w: high - low, h: end - start });
            // The other way has been tried for a single band, and a small one cannot save the cost of another.
            if levels > 1 && bands.len() > 1 && rect.size().area() > piece_costs.piece {
                self.add_bands(rect, !by_columns, levels - 1, piece_costs, cut);
            } else {
                cut.rects.push(rect);
                cut.cost += piece_costs.cost(rect.w, rect.h);
            }
        }
    }
}

/// Groups the rows of an area into slabs. Empty rows are left out, and neighbours with the same extent share a slab.
fn slabs(mask: &Mask, area: Rect) -> Vec<Slab> {
    let mut slabs: Vec<Slab> = Vec::with_capacity(area.h as usize);
    for y in area.y..area.bottom() {
        let Some(extent) = mask.extent(y, area.x..area.right()) else { continue };
        match slabs.last_mut() {
            Some(last) if (last.end, last.low, last.high) == (y, extent.start, extent.end) => last.end += 1,
            _ => slabs.push(Slab { start: y, end: y + 1, low: extent.start, high: extent.end }),
        }
    }
    // A large area can afford more.
    let max_slabs = MOST_SLABS.max(area.size().area().isqrt() as usize / 2);
    if slabs.len() <= max_slabs {
        return slabs;
    }
    let group_size = slabs.len().div_ceil(max_slabs);
    slabs.chunks(group_size).filter_map(|group| group.iter().copied().reduce(Slab::joined)).collect()
}

/// Joins neighbouring slabs into the cheapest bands, by dynamic programming. Returns the last band first.
fn best_bands(slabs: &[Slab], piece_costs: PieceCosts) -> Vec<Slab> {
    // For each count of slabs: their least cost, and where their last band then starts.
    let mut best = Vec::with_capacity(slabs.len() + 1);
    best.push((0, 0));
    for (last, &slab) in slabs.iter().enumerate() {
        let mut band = slab;
        let mut least_cost = u64::MAX;
        let mut best_first = last;
        for (first, (earlier, &(cost_before, _))) in slabs[..=last].iter().zip(&best).enumerate().rev() {
            band = earlier.joined(band);
            let width = u64::from(band.high - band.low + piece_costs.gap);
            let lower_bound = cost_before + width * u64::from(band.end - band.start);
            // No band that starts further up can cost less than this.
            if lower_bound >= least_cost {
                break;
            }
            let cost = lower_bound + width * u64::from(piece_costs.gap) + piece_costs.piece;
            if cost <= least_cost {
                least_cost = cost;
                best_first = first;
            }
        }
        best.push((least_cost, best_first));
    }
    let mut bands = Vec::new();
    let mut count = slabs.len();
    while count > 0 {
        let (_, first) = best[count];
        bands.extend(slabs[first..count].iter().copied().reduce(Slab::joined));
        count = first;
    }
    bands
}
