//! Sorts the squares of a page into groups that each get their own Huffman codes.
//!
//! Flat, noisy and differently coloured parts of a page use different symbols. The groups start as regions of the page.
//! Then, round after round, each square moves to the group whose codes suit it best, as in k-means clustering.

use rayon::prelude::*;

use super::costs::{self, BIT};
use super::symbols::{self, PerSymbol};
use super::tokens::{Token, Tokens};
use crate::model::Effort;

/// The most groups. What a symbol costs in each of them is added up in a few vector instructions.
const MOST_GROUPS: usize = 32;
/// What a square must save to leave the group of the square before it, since the file has to note each change.
const COST_OF_A_CHANGE: u16 = 3 * BIT as u16;

/// What each symbol costs in each group.
type Costs = PerSymbol<[u16; MOST_GROUPS]>;

pub(super) struct Groups {
    /// For each row of squares, the group of each square.
    pub rows: Vec<Vec<u8>>,
    /// For each group, how often each symbol occurs in it.
    pub counts: Vec<PerSymbol<u32>>,
}

impl Groups {
    /// Finds the groups for these rows of squares, of which each has so many `columns`.
    pub fn find(rows: &[Tokens], columns: usize, effort: Effort) -> Self {
        let token_count: usize = rows.iter().map(Tokens::len).sum();
        // The codes of a group take about a kilobyte to describe.
        let group_count = (token_count.isqrt() / 48).clamp(1, MOST_GROUPS);
        // The early rounds only train the costs, for which a sample of the rows is enough.
        let sparse = (rows.len() / 32).max(2);
        let strides: &[usize] = match effort {
            Effort::Fast => &[1],
            Effort::Default => &[sparse, sparse, 1],
            Effort::Best => &[1; 8],
        };
        let mut groups = Self::chosen_by(rows, sparse, group_count, |index, _| {
            let region_rows = group_count.isqrt();
            let first = index * region_rows / rows.len() * columns;
            (first..first + columns).map(|place| (place * group_count / (region_rows * columns)) as u8).collect()
        });
        for &stride in strides {
            let costs = groups.costs();
            groups = Self::chosen_by(rows, stride, group_count, |_, row| cheapest(row, columns, &costs, group_count));
        }
        // A decoder expects codes up to the last group that some square has.
        let last = groups.rows.iter().flatten().max().expect("a page has a square");
        groups.counts.truncate(usize::from(*last) + 1);
        groups
    }

    /// The groups of every `stride`th row, which `choose` gives for a row's index and its tokens.
    fn chosen_by(
        rows: &[Tokens],
        stride: usize,
        group_count: usize,
        choose: impl Fn(usize, &Tokens) -> Vec<u8> + Sync,
    ) -> Self {
        let empty = || Self { rows: Vec::new(), counts: vec![[0; _]; group_count] };
        let add_row = |mut groups: Self, (index, row): (usize, &Tokens)| {
            let of_square = choose(index, row);
            for (token, square) in row.iter() {
                token.count(&mut groups.counts[usize::from(of_square[square])]);
            }
            groups.rows.push(of_square);
            groups
        };
        let parts = rows.par_iter().enumerate().step_by(stride).with_min_len(8).fold(empty, add_row);
        parts.reduce_with(Self::join).expect("a page has a row")
    }

    fn join(mut self, below: Self) -> Self {
        self.rows.extend(below.rows);
        for (sum, count) in self.counts.as_flattened_mut().iter_mut().zip(below.counts.as_flattened()) {
            *sum += count;
        }
        self
    }

    fn costs(&self) -> Box<Costs> {
        let mut costs = Box::new([[0; MOST_GROUPS]; _]);
        for (group, counts) in self.counts.iter().enumerate() {
            for (of_symbol, cost) in costs.iter_mut().zip(costs::of_symbols(counts)) {
                of_symbol[group] = cost.into();
            }
        }
        costs
    }
}

/// The group in which each square of a row costs least.
fn cheapest(row: &Tokens, columns: usize, costs: &Costs, group_count: usize) -> Vec<u8> {
    let mut sums = vec![[0u16; MOST_GROUPS]; columns];
    for (token, square) in row.iter() {
        let sum = &mut sums[square];
        match token {
            Token::Literal(pixel) => add(sum, symbols::literal(pixel), costs),
            Token::Cached(pixel) => add(sum, [symbols::cached(pixel)], costs),
            Token::Copy { length, distance_code } => {
                add(sum, [symbols::length(length).number, symbols::distance(distance_code).number], costs);
            }
        }
    }
    let mut chosen = 0;
    let choose = |sum: &[u16; MOST_GROUPS]| {
        let least = sum[..group_count].iter().copied().fold(u16::MAX, u16::min);
        if sum[chosen] - least > COST_OF_A_CHANGE {
            chosen = sum.iter().position(|&cost| cost == least).expect("the least is among them");
        }
        chosen as u8
    };
    sums.iter().map(choose).collect()
}

/// Adds what some symbols cost in each group to its sum.
#[inline(always)]
fn add<const N: usize>(sums: &mut [u16; MOST_GROUPS], symbols: [usize; N], costs: &Costs) {
    let mut of_token = [0; MOST_GROUPS];
    for symbol in symbols {
        for group in 0..MOST_GROUPS {
            of_token[group] += costs[symbol][group];
        }
    }
    for group in 0..MOST_GROUPS {
        sums[group] = sums[group].saturating_add(of_token[group]);
    }
}
