//! An index of the cells that are still to be placed, which quickly finds the first one that fits a gap.
//!
//! The sizes are sorted by priority, and each has one bit in a number of bitsets. For each width there is the set of
//! the sizes that are no wider, and likewise for each height. One more set has the sizes that are *on offer*, which
//! means that cells of them are left. The first size within any bounds is the lowest bit after a few ANDs.

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};

use super::size_classes::SizeClasses;
use crate::model::Size;

/// The measure by which sizes are sorted. The largest is tried first.
#[derive(Clone, Copy)]
pub(super) enum Order {
    Height,
    Area,
    /// The area times the height.
    TallArea,
    Perimeter,
    Width,
}

impl Order {
    /// The sort key of a size. Its low 24 bits break ties, except in `TallArea`.
    fn priority(self, size: Size) -> u64 {
        let w = u64::from(size.w);
        let h = u64::from(size.h);
        match self {
            Self::Height => h << 24 | w,
            Self::Area => (w * h) << 24 | h,
            Self::TallArea => w * h * h,
            Self::Perimeter => (w + h) << 24 | h,
            Self::Width => w << 24 | h,
        }
    }
}

/// A size class in one orientation. Its position among the entries is both its priority and its bit.
#[derive(Clone, Copy)]
pub(super) struct FitEntry {
    pub size: Size,
    pub class: u32,
    pub rotated: bool,
}

/// For each distinct length along one axis, the set of entries that are no longer.
#[derive(Clone)]
struct LengthIndex {
    /// For a length, where its set starts in `sets`. The set at 0 is empty.
    starts: Vec<u32>,
    /// The bitsets, one after another, from the shortest length to the longest.
    sets: Vec<u64>,
    /// How many words each set has.
    words: usize,
}

impl LengthIndex {
    fn new(lengths: impl Iterator<Item = u32> + Clone, words: usize) -> Self {
        let mut starts = vec![0; lengths.clone().max().unwrap_or(0) as usize + 1];
        for length in lengths.clone() {
            starts[length as usize] = words as u32;
        }
        // A length that no entry has shares the set of the next shorter one.
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut sets = vec![0; end as usize + words];
        for (bit, length) in lengths.enumerate() {
            sets[starts[length as usize] as usize + bit / 64] |= 1 << (bit % 64);
        }
        // Each set takes in the one before it.
        for word in words..sets.len() {
            sets[word] |= sets[word - words];
        }
        Self { starts, sets, words }
    }

    /// Where in `sets` the set of the entries that are no longer than `length` starts.
    fn start(&self, length: u32) -> usize {
        self.starts[(length as usize).min(self.starts.len() - 1)] as usize
    }

    /// Updates the sets after the entries of these lengths have exchanged their bits. Only the sets from the shorter
    /// length up to the longer one change: they hold one of the two bits, and get the other.
    fn swap(&mut self, bits: [usize; 2], lengths: [u32; 2]) {
        let [a, b] = lengths.map(|length| self.start(length));
        for set in self.sets[a.min(b)..a.max(b)].chunks_exact_mut(self.words) {
            for bit in &bits {
                set[bit / 64] ^= 1 << (bit % 64);
            }
        }
    }
}

/// The cells that are still to be placed, searchable by their size.
#[derive(Clone)]
pub(super) struct FitIndex {
    /// Every size, in the order in which they are tried.
    pub entries: Vec<FitEntry>,
    widths: LengthIndex,
    heights: LengthIndex,
    /// For each class, its entries: upright and rotated, or the same one twice.
    bits: Vec<[usize; 2]>,
    /// For each class, how many of its cells are left.
    counts: Vec<u32>,
    /// The set of entries whose class has cells left.
    on_offer: Vec<u64>,
    /// The word of `on_offer` at which a search starts. All before it are zero.
    first_word: usize,
    /// The area of the cells on offer.
    pub area: u64,
}

impl FitIndex {
    /// Makes an index of the classes, with nothing on offer yet.
    pub fn new(classes: &SizeClasses, order: Order) -> Self {
        let mut entries = Vec::with_capacity(classes.list.len());
        for (number, class) in (0..).zip(&classes.list) {
            entries.push(FitEntry { size: class.size, class: number, rotated: false });
            if class.may_rotate && class.size.w != class.size.h {
                entries.push(FitEntry { size: class.size.rotated_if(true), class: number, rotated: true });
            }
        }
        entries.sort_by_cached_key(|entry| Reverse(order.priority(entry.size)));
        let mut bits = vec![[usize::MAX; 2]; classes.list.len()];
        for (bit, entry) in entries.iter().enumerate() {
            let pair = &mut bits[entry.class as usize];
            *pair = [pair[0].min(bit), bit];
        }
        let words = entries.len().div_ceil(64).max(1);
        Self {
            widths: LengthIndex::new(entries.iter().map(|entry| entry.size.w), words),
            heights: LengthIndex::new(entries.iter().map(|entry| entry.size.h), words),
            counts: vec![0; bits.len()],
            on_offer: vec![0; words],
            first_word: 0,
            area: 0,
            entries,
            bits,
        }
    }

    /// An index with every cell on offer.
    pub fn offering_all(classes: &SizeClasses, order: Order) -> Self {
        let mut index = Self::new(classes, order);
        index.offer(classes, 0..classes.list.len());
        index
    }

    /// Takes every cell off offer.
    pub fn withdraw_all(&mut self) {
        self.on_offer.fill(0);
        self.area = 0;
    }

    /// Puts all the cells of these classes on offer.
    pub fn offer(&mut self, classes: &SizeClasses, range: Range<usize>) {
        for number in range {
            let class = &classes.list[number];
            self.counts[number] = class.count() as u32;
            self.area += class.total_area();
            for bit in &self.bits[number] {
                self.on_offer[bit / 64] |= 1 << (bit % 64);
            }
        }
        self.first_word = 0;
    }

    /// Uses up one cell of the entry with this bit, and returns the entry.
    pub fn take(&mut self, bit: usize) -> FitEntry {
        let entry = self.entries[bit];
        let class = entry.class as usize;
        self.area -= entry.size.area();
        self.counts[class] -= 1;
        if self.counts[class] == 0 {
            for bit in &self.bits[class] {
                self.on_offer[bit / 64] &= !(1 << (bit % 64));
            }
            while self.on_offer.get(self.first_word) == Some(&0) {
                self.first_word += 1;
            }
        }
        entry
    }

    /// The bit of the first entry on offer that fits `room`.
    #[inline]
    pub fn first_within(&self, room: Size) -> Option<usize> {
        self.first(1..=room.w, 1..=room.h, 0)
    }

    /// The bit of the first entry on offer with a size in these ranges, which must start at 1 or more. The caller knows
    /// that no such entry comes before the bit `from`.
    #[inline]
    pub fn first(&self, widths: RangeInclusive<u32>, heights: RangeInclusive<u32>, from: usize) -> Option<usize> {
        let too_narrow = self.widths.start(widths.start() - 1);
        let not_too_wide = self.widths.start(*widths.end());
        let too_short = self.heights.start(heights.start() - 1);
        let not_too_tall = self.heights.start(*heights.end());
        if too_narrow >= not_too_wide || too_short >= not_too_tall {
            return None;
        }
        let words = self.on_offer.len();
        let [too_narrow, not_too_wide] = [too_narrow, not_too_wide].map(|start| &self.widths.sets[start..][..words]);
        let [too_short, not_too_tall] = [too_short, not_too_tall].map(|start| &self.heights.sets[start..][..words]);
        let mut word = self.first_word.max(from / 64);
        while word < words {
            let found =
                self.on_offer[word] & not_too_wide[word] & !too_narrow[word] & not_too_tall[word] & !too_short[word];
            if found != 0 {
                return Some(word * 64 + found.trailing_zeros() as usize);
            }
            word += 1;
        }
        None
    }

    /// Exchanges the priorities of two entries. What is on offer must be set anew afterwards.
    pub fn swap(&mut self, a: usize, b: usize) {
        let first = self.entries[a];
        let second = self.entries[b];
        self.widths.swap([a, b], [first.size.w, second.size.w]);
        self.heights.swap([a, b], [first.size.h, second.size.h]);
        self.entries.swap(a, b);
        if first.class != second.class {
            self.renumber(first.class, a, b);
            self.renumber(second.class, b, a);
        }
    }

    /// Records that the class's entry with the bit `from` now has the bit `to`.
    fn renumber(&mut self, class: u32, from: usize, to: usize) {
        for bit in &mut self.bits[class as usize] {
            if *bit == from {
                *bit = to;
            }
        }
    }
}
