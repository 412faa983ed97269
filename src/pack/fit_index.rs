//! The cells still to be placed, indexed so that "the first one that fits" is a few ANDs over bitsets.

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};

use super::size_classes::SizeClasses;
use crate::model::Size;

/// Which sizes are tried first.
#[derive(Clone, Copy)]
pub(super) enum Order {
    Height,
    Area,
    TallArea,
    Perimeter,
    Width,
}

impl Order {
    fn priority(self, size: Size) -> u64 {
        let (w, h) = (u64::from(size.w), u64::from(size.h));
        match self {
            Self::Height => h << 24 | w,
            Self::Area => (w * h) << 24 | h,
            Self::TallArea => w * h * h,
            Self::Perimeter => (w + h) << 24 | h,
            Self::Width => w << 24 | h,
        }
    }
}

/// A class in one orientation. Its position among the entries is its priority and its bit.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub size: Size,
    pub class: u32,
    pub rotated: bool,
}

/// For each distinct length along one axis, the set of entries that are no longer.
#[derive(Clone)]
struct Axis {
    /// For a length, where its set starts in `sets`. The set at 0 is empty.
    starts: Vec<u32>,
    sets: Vec<u64>,
    /// The length of a set.
    words: usize,
}

impl Axis {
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
        for at in words..sets.len() {
            sets[at] |= sets[at - words];
        }
        Self { starts, sets, words }
    }

    fn start(&self, length: u32) -> usize {
        self.starts[(length as usize).min(self.starts.len() - 1)] as usize
    }

    /// The sets from the shorter length up to the longer one hold just one of the two bits; give them the other.
    fn swap(&mut self, bits: [usize; 2], lengths: [u32; 2]) {
        let [a, b] = lengths.map(|length| self.start(length));
        for set in self.sets[a.min(b)..a.max(b)].chunks_exact_mut(self.words) {
            for bit in &bits {
                set[bit / 64] ^= 1 << (bit % 64);
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct FitIndex {
    pub entries: Vec<Entry>,
    widths: Axis,
    heights: Axis,
    /// For each class, its entries: upright and rotated, or the same one twice.
    bits: Vec<[usize; 2]>,
    /// For each class, how many of its cells are left.
    counts: Vec<u32>,
    /// The set of entries whose class has cells left.
    on_offer: Vec<u64>,
    /// No entry before this word is on offer.
    first_word: usize,
    /// The area of the cells on offer.
    pub area: u64,
}

impl FitIndex {
    /// Nothing is on offer yet.
    pub fn new(classes: &SizeClasses, order: Order) -> Self {
        let mut entries = Vec::with_capacity(classes.list.len());
        for (number, class) in (0..).zip(&classes.list) {
            entries.push(Entry { size: class.size, class: number, rotated: false });
            if class.may_rotate && class.size.w != class.size.h {
                entries.push(Entry { size: class.size.rotated_if(true), class: number, rotated: true });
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
            widths: Axis::new(entries.iter().map(|entry| entry.size.w), words),
            heights: Axis::new(entries.iter().map(|entry| entry.size.h), words),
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

    pub fn withdraw_all(&mut self) {
        self.on_offer.fill(0);
        self.area = 0;
    }

    /// Puts all the cells of these classes on offer.
    pub fn offer(&mut self, classes: &SizeClasses, range: Range<usize>) {
        for at in range {
            let class = &classes.list[at];
            self.counts[at] = class.count() as u32;
            self.area += class.total_area();
            for bit in &self.bits[at] {
                self.on_offer[bit / 64] |= 1 << (bit % 64);
            }
        }
        self.first_word = 0;
    }

    pub fn take(&mut self, bit: usize) -> Entry {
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

    /// The first entry on offer that fits `room`.
    #[inline]
    pub fn first_within(&self, room: Size) -> Option<usize> {
        self.first(1..=room.w, 1..=room.h, 0)
    }

    /// The first entry on offer with a size in these ranges, which start at 1 or more. None is before bit `from`.
    #[inline]
    pub fn first(&self, widths: RangeInclusive<u32>, heights: RangeInclusive<u32>, from: usize) -> Option<usize> {
        let (narrow, wide) = (self.widths.start(widths.start() - 1), self.widths.start(*widths.end()));
        let (short, tall) = (self.heights.start(heights.start() - 1), self.heights.start(*heights.end()));
        if narrow >= wide || short >= tall {
            return None;
        }
        let words = self.on_offer.len();
        let [narrow, wide] = [narrow, wide].map(|start| &self.widths.sets[start..][..words]);
        let [short, tall] = [short, tall].map(|start| &self.heights.sets[start..][..words]);
        let mut word = self.first_word.max(from / 64);
        while word < words {
            let found = self.on_offer[word] & wide[word] & !narrow[word] & tall[word] & !short[word];
            if found != 0 {
                return Some(word * 64 + found.trailing_zeros() as usize);
            }
            word += 1;
        }
        None
    }

    /// Exchanges the priorities of two entries. What is on offer must be set anew afterwards.
    pub fn swap(&mut self, a: usize, b: usize) {
        let (first, second) = (self.entries[a], self.entries[b]);
        self.widths.swap([a, b], [first.size.w, second.size.w]);
        self.heights.swap([a, b], [first.size.h, second.size.h]);
        self.entries.swap(a, b);
        if first.class != second.class {
            self.renumber(first.class, a, b);
            self.renumber(second.class, b, a);
        }
    }

    fn renumber(&mut self, class: u32, from: usize, to: usize) {
        for bit in &mut self.bits[class as usize] {
            if *bit == from {
                *bit = to;
            }
        }
    }
}
