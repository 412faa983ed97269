//! Cuts one picture: into its best bands of rows, each of those into its best bands of columns, and so on.

use super::{Cut, Prices};
use crate::model::Rect;
use crate::shape::Mask;

const LEVELS: u32 = 4;
/// The search is quadratic in the places where a band may end, so more than these are thinned out.
const MOST_SLABS: usize = 96;
/// How often a picture that bands leave mostly empty is halved.
const HALVINGS: u32 = 2;

/// The visible pixels, to be read either way.
pub(super) struct Silhouette {
    pub rows: Mask,
    columns: Mask,
}

/// Lines that go into a band together, from `start` to `end`, which are visible from `low` to `high`.
#[derive(Clone, Copy)]
struct Slab {
    start: u32,
    end: u32,
    low: u32,
    high: u32,
}

impl Slab {
    fn joined(self, later: Self) -> Self {
        Self { start: self.start, end: later.end, low: self.low.min(later.low), high: self.high.max(later.high) }
    }
}

fn flipped_if(is_flipped: bool, Rect { x, y, w, h }: Rect) -> Rect {
    if is_flipped { Rect { x: y, y: x, w: h, h: w } } else { Rect { x, y, w, h } }
}

impl Silhouette {
    pub fn new(rows: Mask) -> Self {
        Self { columns: rows.transposed(), rows }
    }

    /// Covers what is visible in `area`.
    pub fn cut(&self, area: Rect, prices: Prices) -> Cut {
        self.cut_or_halve(area, prices, HALVINGS)
    }

    /// No band gains by itself on a hollow frame, but they do on its halves.
    fn cut_or_halve(&self, area: Rect, prices: Prices, halvings: u32) -> Cut {
        let [mut by_rows, mut by_columns] = [Cut::default(), Cut::default()];
        self.add_bands(area, false, LEVELS, prices, &mut by_rows);
        self.add_bands(area, true, LEVELS, prices, &mut by_columns);
        let best = by_rows.or_cheaper(by_columns);
        let overhead = 2 * (best.rects.len() as u64 + 2) * prices.of(0, 0);
        if halvings == 0 || best.cost <= overhead || best.cost <= 2 * self.rows.count(area) + overhead {
            return best;
        }
        let is_wide = area.w > area.h;
        let tall = flipped_if(is_wide, area);
        let mut halves = Cut::default();
        for half in [Rect { h: tall.h / 2, ..tall }, Rect { y: tall.y + tall.h / 2, h: tall.h - tall.h / 2, ..tall }] {
            halves.add(self.cut_or_halve(flipped_if(is_wide, half), prices, halvings - 1));
        }
        best.or_cheaper(halves)
    }

    fn add_bands(&self, area: Rect, by_columns: bool, levels: u32, prices: Prices, cut: &mut Cut) {
        let mask = if by_columns { &self.columns } else { &self.rows };
        let bands = best_bands(&slabs(mask, flipped_if(by_columns, area)), prices);
        for &Slab { start, end, low, high } in &bands {
            let rect = flipped_if(by_columns, Rect { x: low, y: start, w: high - low, h: end - start });
            // The other way has been tried for a single band, and a small one cannot save the price of another.
            if levels > 1 && bands.len() > 1 && rect.size().area() > prices.piece {
                self.add_bands(rect, !by_columns, levels - 1, prices, cut);
            } else {
                cut.rects.push(rect);
                cut.cost += prices.of(rect.w, rect.h);
            }
        }
    }
}

/// Empty rows are in none, and equal neighbours in one.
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
    let most = MOST_SLABS.max(area.size().area().isqrt() as usize / 2);
    if slabs.len() <= most {
        return slabs;
    }
    slabs.chunks(slabs.len().div_ceil(most)).filter_map(|few| few.iter().copied().reduce(Slab::joined)).collect()
}

/// The cheapest way to join neighbouring slabs, by dynamic programming.
fn best_bands(slabs: &[Slab], prices: Prices) -> Vec<Slab> {
    // For each count of slabs: their least cost, and where their last band then starts.
    let mut best = Vec::with_capacity(slabs.len() + 1);
    best.push((0, 0));
    for (last, &slab) in slabs.iter().enumerate() {
        let (mut band, mut least) = (slab, (u64::MAX, last));
        for (first, (earlier, &(cost_before, _))) in slabs[..=last].iter().zip(&best).enumerate().rev() {
            band = earlier.joined(band);
            let width = u64::from(band.high - band.low + prices.gap);
            let at_least = cost_before + width * u64::from(band.end - band.start);
            // No band that starts further up can cost less than this.
            if at_least >= least.0 {
                break;
            }
            let cost = at_least + width * u64::from(prices.gap) + prices.piece;
            if cost <= least.0 {
                least = (cost, first);
            }
        }
        best.push(least);
    }
    let (mut bands, mut count) = (Vec::new(), slabs.len());
    while count > 0 {
        let first = best[count].1;
        bands.extend(slabs[first..count].iter().copied().reduce(Slab::joined));
        count = first;
    }
    bands
}
