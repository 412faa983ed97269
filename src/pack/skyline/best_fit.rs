//! Chooses the cell for the lowest gap of a skyline. It prefers one that keeps the skyline flat and leaves no sliver.

use std::ops::RangeInclusive;

use super::Gap;
use crate::model::{Rect, Size};
use crate::pack::fit_index::FitIndex;

/// The bit of the entry that suits a gap best. A snug fit wins over the first that fits, unless it is much smaller.
pub(super) fn choose(index: &FitIndex, gap: &Gap, usable: Size) -> Option<usize> {
    let first = index.first_within(gap.room.size())?;
    let fits = FitRules {
        index,
        gap,
        first,
        first_size: index.entries[first].size,
        roomy: Size::new(gap.room.w.saturating_sub(usable.w), gap.room.h.saturating_sub(usable.h)),
    };
    fits.full_width_and_level()
        .or_else(|| fits.full_width())
        .or_else(|| fits.level())
        .or_else(|| Some(fits.first_or_widest()))
}

/// The ways to fit one gap, the snuggest first. Each gives the bit of an entry.
struct FitRules<'a> {
    index: &'a FitIndex,
    gap: &'a Gap,
    /// The bit of the first entry that fits at all.
    first: usize,
    first_size: Size,
    /// The largest size that leaves no sliver of the gap.
    roomy: Size,
}

/// The least area that a rule accepts, in sixteenths of the area of the first entry that fits.
#[derive(Clone, Copy)]
struct Sixteenths(u64);

impl FitRules<'_> {
    const LEAST_FOR_FULL_WIDTH_AND_LEVEL: Sixteenths = Sixteenths(1);
    const LEAST_FOR_FULL_WIDTH: Sixteenths = Sixteenths(4);
    const LEAST_FOR_LEVEL: Sixteenths = Sixteenths(3);
    const LEAST_FOR_WIDER: Sixteenths = Sixteenths(4);

    /// Finds an entry that is as wide as the gap, and ends level with a wall or the ceiling.
    #[inline]
    fn full_width_and_level(&self) -> Option<usize> {
        let w = self.gap.room.w;
        self.find_level(w, w, Self::LEAST_FOR_FULL_WIDTH_AND_LEVEL)
    }

    /// Finds an entry that is as wide as the gap, and leaves no sliver under the ceiling.
    #[inline]
    fn full_width(&self) -> Option<usize> {
        let w = self.gap.room.w;
        self.find(w..=w, 1..=self.roomy.h, Self::LEAST_FOR_FULL_WIDTH)
    }

    /// Finds an entry that ends level with a wall or the ceiling, and leaves no sliver beside it.
    #[inline]
    fn level(&self) -> Option<usize> {
        self.find_level(1, self.roomy.w, Self::LEAST_FOR_LEVEL)
    }

    /// Takes the first entry that fits. If that leaves a sliver beside it, it takes the widest, which makes the sliver
    /// thinner.
    #[inline]
    fn first_or_widest(&self) -> usize {
        if self.first_size.w <= self.roomy.w {
            return self.first;
        }
        let mut widest = self.first;
        while let Some(wider) = self.wider_than(widest) {
            widest = wider;
        }
        widest
    }

    /// Finds an entry that fits the gap and is wider than the one with this bit.
    #[inline]
    fn wider_than(&self, bit: usize) -> Option<usize> {
        let Rect { w, h, .. } = self.gap.room;
        self.find(self.index.entries[bit].size.w + 1..=w, 1..=h, Self::LEAST_FOR_WIDER)
    }

    /// The first entry of such a width that is as tall as one of the walls, or as the room.
    #[inline]
    fn find_level(&self, least_w: u32, most_w: u32, least: Sixteenths) -> Option<usize> {
        // Stands for no entry. It is greater than every bit, so that `min` passes over it.
        const NONE: usize = usize::MAX;
        let &Gap { left, right, room, .. } = self.gap;
        let mut best = self.find(least_w..=most_w, left..=left, least).unwrap_or(NONE);
        if right != left {
            best = best.min(self.find(least_w..=most_w, right..=right, least).unwrap_or(NONE));
        }
        if room.h != left && room.h != right {
            best = best.min(self.find(least_w..=most_w, room.h..=room.h, least).unwrap_or(NONE));
        }
        if best == NONE { None } else { Some(best) }
    }

    /// The first entry with a size in these ranges, unless its area is too small.
    #[inline]
    fn find(&self, widths: RangeInclusive<u32>, heights: RangeInclusive<u32>, least: Sixteenths) -> Option<usize> {
        let bit = self.index.first(widths, heights, self.first)?;
        let is_large_enough = self.index.entries[bit].size.area() * 16 >= self.first_size.area() * least.0;
        is_large_enough.then_some(bit)
    }
}
