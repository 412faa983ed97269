//! Estimates how many bits symbols will take, before there are codes for them.

use super::symbols::{ALPHABETS, DISTANCE, LENGTHS, PerSymbol};

/// What a bit costs. Costs are whole numbers, so that they are the same on every machine.
pub(super) const BIT: u32 = 8;

/// About what each symbol costs in a code that is made for these counts. One that does not occur is dear, but allowed.
pub(super) fn of_symbols(counts: &PerSymbol<u32>) -> PerSymbol<u8> {
    let mut costs = [0; _];
    for alphabet in ALPHABETS {
        let weight = |count: u32| u64::from(count) * 4 + 1;
        let total = log2(counts[alphabet.clone()].iter().map(|&count| weight(count)).sum());
        for symbol in alphabet {
            costs[symbol] = (total - log2(weight(counts[symbol]))).min(16 * BIT) as u8;
        }
    }
    costs
}

/// About what all the counted symbols cost together, with their extra bits.
pub(super) fn total(counts: &PerSymbol<u32>) -> u64 {
    let mut costs = of_symbols(counts).map(u32::from);
    for numbers in [LENGTHS, DISTANCE] {
        for (index, cost) in (0u32..).zip(&mut costs[numbers]) {
            let extra_bits = (index / 2).saturating_sub(1);
            *cost += extra_bits * BIT;
        }
    }
    counts.iter().zip(costs).map(|(&count, cost)| u64::from(count) * u64::from(cost)).sum()
}

/// The logarithm in units of [`BIT`], interpolated between the powers of two.
fn log2(value: u64) -> u32 {
    let whole = value.ilog2();
    whole * BIT + ((value * u64::from(BIT)) >> whole) as u32 - BIT
}
