//! The cells still to be placed, indexed so that "the first one that fits" is a few ANDs over bitsets.

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};

use super::{Cell, Placement};
use crate::model::Size;

/// Cells merged by size, the smallest area first.
pub(super) struct Kinds {
    pub list: Vec<Kind>,
    /// The items, kind by kind.
    items: Vec<usize>,
    pub area: u64,
}

pub(super) struct Kind {
    pub size: Size,
    pub may_rotate: bool,
    pub items: Range<usize>,
}

/// One cell of a kind, put down.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub kind: u32,
    pub x: u32,
    pub y: u32,
    pub rotated: bool,
}

impl Kinds {
    pub fn new(cells: &[Cell]) -> Self {
        let mut cells = cells.to_vec();
        cells.sort_unstable_by_key(|cell| (cell.size.area(), cell.size.w, cell.may_rotate, cell.item));
        let mut end = 0;
        let kind = |equal: &[Cell]| {
            end += equal.len();
            Kind { size: equal[0].size, may_rotate: equal[0].may_rotate, items: end - equal.len()..end }
        };
        let list = cells.chunk_by(|a, b| (a.size, a.may_rotate) == (b.size, b.may_rotate)).map(kind).collect();
        Self { list, items: cells.iter().map(|cell| cell.item).collect(), area: super::total_area(&cells) }
    }

    /// How many of the smallest kinds make up at most `percent` of the area.
    pub fn smallest(&self, percent: u32) -> usize {
        let mut area = 0;
        let within_share = |kind: &&Kind| {
            area += kind.size.area() * kind.items.len() as u64;
            area * 100 <= self.area * u64::from(percent)
        };
        self.list.iter().take_while(within_share).count()
    }

    /// The width and the height that `percent` of the cells stay below.
    pub fn percentile(&self, percent: usize) -> Size {
        let side = |side: fn(&Kind) -> u32| {
            let mut sides: Vec<u32> =
                self.list.iter().flat_map(|kind| kind.items.clone().map(|_| side(kind))).collect();
            *sides.select_nth_unstable(self.items.len() * percent / 100).1
        };
        Size::new(side(|kind| kind.size.w), side(|kind| kind.size.h))
    }

    /// Gives each move an item, counting in `used` how many of each kind are gone. Equal cells go in reading order,
    /// which puts the frames of an animation side by side, where they compress best.
    pub fn assign(&self, mut moves: Vec<Move>, used: &mut [usize]) -> Vec<Placement> {
        moves.sort_unstable_by_key(|step| (step.y, step.x));
        let place = |Move { kind, x, y, rotated }| {
            let kind = kind as usize;
            used[kind] += 1;
            Placement { item: self.items[self.list[kind].items.start + used[kind] - 1], x, y, rotated }
        };
        moves.into_iter().map(place).collect()
    }

    pub fn unused(&self, used: &[usize]) -> impl Iterator<Item = usize> {
        self.list.iter().zip(used).flat_map(|(kind, &used)| &self.items[kind.items.clone()][used..]).copied()
    }

    pub fn placements(&self, moves: Vec<Move>) -> Vec<Placement> {
        self.assign(moves, &mut vec![0; self.list.len()])
    }
}

/// Which sizes get their turn first.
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

/// A kind in one orientation. Its position among the entries is its priority and its bit.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub size: Size,
    pub kind: u32,
    pub rotated: bool,
}

/// For each distinct length along one axis, the set of entries that are no longer.
#[derive(Clone)]
struct Axis {
    /// For a length, where its set starts in `sets`. The set at 0 is empty.
    starts: Vec<u32>,
    sets: Vec<u64>,
    words: usize,
}

impl Axis {
    fn new(lengths: impl Iterator<Item = u32> + Clone, words: usize) -> Self {
        let mut starts = vec![0; lengths.clone().max().unwrap_or(0) as usize + 1];
        lengths.clone().for_each(|length| starts[length as usize] = words as u32);
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut sets = vec![0; end as usize + words];
        for (bit, length) in lengths.enumerate() {
            sets[starts[length as usize] as usize + bit / 64] |= 1 << (bit % 64);
        }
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
            bits.iter().for_each(|bit| set[bit / 64] ^= 1 << (bit % 64));
        }
    }
}

#[derive(Clone)]
pub(super) struct Stock {
    pub entries: Vec<Entry>,
    widths: Axis,
    heights: Axis,
    /// For each kind, its entries: upright and turned, or the same one twice.
    bits: Vec<[usize; 2]>,
    counts: Vec<u32>,
    on_offer: Vec<u64>,
    /// No entry before this word is on offer.
    first_word: usize,
    /// The area of the cells on offer.
    pub area: u64,
}

impl Stock {
    /// Nothing is on offer yet.
    pub fn new(kinds: &Kinds, order: Order) -> Self {
        let mut entries = Vec::with_capacity(kinds.list.len());
        for (kind, Kind { size, may_rotate, .. }) in (0..).zip(&kinds.list) {
            let entry = |rotated| Entry { size: size.rotated_if(rotated), kind, rotated };
            entries.push(entry(false));
            entries.extend((*may_rotate && size.w != size.h).then(|| entry(true)));
        }
        entries.sort_by_cached_key(|entry| Reverse(order.priority(entry.size)));
        let mut bits = vec![[usize::MAX; 2]; kinds.list.len()];
        for (bit, entry) in entries.iter().enumerate() {
            let pair = &mut bits[entry.kind as usize];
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

    pub fn withdraw_all(&mut self) {
        self.on_offer.fill(0);
        self.area = 0;
    }

    /// Puts all the cells of these kinds on offer.
    pub fn offer(&mut self, kinds: &Kinds, range: Range<usize>) {
        for at in range {
            let kind = &kinds.list[at];
            self.counts[at] = kind.items.len() as u32;
            self.area += kind.size.area() * kind.items.len() as u64;
            self.bits[at].iter().for_each(|bit| self.on_offer[bit / 64] |= 1 << (bit % 64));
        }
        self.first_word = 0;
    }

    pub fn take(&mut self, bit: usize) -> Entry {
        let entry = self.entries[bit];
        let kind = entry.kind as usize;
        self.area -= entry.size.area();
        self.counts[kind] -= 1;
        if self.counts[kind] == 0 {
            self.bits[kind].iter().for_each(|bit| self.on_offer[bit / 64] &= !(1 << (bit % 64)));
            while self.on_offer.get(self.first_word) == Some(&0) {
                self.first_word += 1;
            }
        }
        entry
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
        if first.kind != second.kind {
            for (kind, from, to) in [(first.kind, a, b), (second.kind, b, a)] {
                let pair = &mut self.bits[kind as usize];
                *pair = pair.map(|bit| if bit == from { to } else { bit });
            }
        }
    }
}
