//! Follows the Huffman codes of a scan without decoding any pixel, to see that its data and its blocks end together.
//!
//! That is the only sign of most damage, and decoders pass over it in silence.

use std::ops::RangeInclusive;

/// How many bytes besides padding may be left after the last block. Some cameras leave a few.
const MAX_SPARE_BYTES: usize = 8;

/// A Huffman table as a file stores it: how many codes there are of each length, and their symbols in order.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub counts: &'a [u8; 16],
    pub symbols: &'a [u8],
}

/// What the headers say about one scan. A scan is a list of units, each of which is one or more blocks of 8x8.
pub(super) struct Scan<'a> {
    /// For each block of a unit, the tables for its first coefficient and for the others.
    pub blocks: Vec<[Option<Table<'a>>; 2]>,
    pub unit_count: usize,
    /// After how many units the data starts afresh at a restart marker, or 0 for never.
    pub restart_interval: usize,
    /// Which of the 64 coefficients of each block the scan holds.
    pub coefficients: RangeInclusive<u32>,
    /// Whether the scan adds a bit to coefficients that an earlier scan has begun.
    pub refines: bool,
}

impl Scan<'_> {
    /// Returns `None` unless `data` holds just the blocks of this scan.
    ///
    /// `nonzero` has a mask for each block of the scan's component, of the coefficients that earlier scans have set.
    pub fn follow(&self, mut data: &[u8], nonzero: &mut Vec<u64>) -> Option<()> {
        nonzero.resize(nonzero.len().max(self.unit_count), 0);
        let interval = if self.restart_interval == 0 { self.unit_count } else { self.restart_interval };
        for masks in nonzero[..self.unit_count].chunks_mut(interval) {
            let mut reader = Reader::up_to_restart(&mut data);
            for mask in masks {
                for &tables in &self.blocks {
                    self.follow_block(&mut reader, tables, mask)?;
                }
            }
            let spare = &reader.bytes[reader.position.div_ceil(8)..];
            if spare.iter().filter(|&&byte| byte != 0 && byte != 0xff).count() > MAX_SPARE_BYTES {
                return None;
            }
        }
        Some(())
    }

    fn follow_block(&self, reader: &mut Reader, tables: [Option<Table>; 2], nonzero: &mut u64) -> Option<()> {
        let [dc_table, ac_table] = tables;
        let mut next = *self.coefficients.start();
        let last = *self.coefficients.end();
        if next == 0 {
            let length = if self.refines { 1 } else { reader.symbol(dc_table?)? };
            reader.bits(length)?;
            next = 1;
        }
        while next <= last && reader.empty_blocks == 0 {
            let symbol = reader.symbol(ac_table?)?;
            let zeros = symbol >> 4;
            let length = symbol & 15;
            if length == 0 && zeros < 15 {
                reader.empty_blocks = (1 << zeros) + reader.bits(zeros)?;
                break;
            }
            reader.bits(length)?;
            next = if self.refines { reader.pass_zeros(next..=last, zeros, *nonzero)? } else { next + zeros };
            if length > 0 {
                if next > last {
                    return None;
                }
                *nonzero |= 1 << next;
            }
            next += 1;
        }
        if reader.empty_blocks > 0 {
            reader.empty_blocks -= 1;
            if self.refines {
                reader.pass_zeros(next..=last, u32::MAX, *nonzero)?;
            }
        }
        Some(())
    }
}

/// Reads the data between two restart markers. Its methods return `None` at the end of that data.
struct Reader {
    bytes: Vec<u8>,
    /// How many bits have been read.
    position: usize,
    /// How many blocks, from the current one on, get no further coefficient.
    empty_blocks: u32,
}

impl Reader {
    /// Takes the data before the next restart marker, without the zero that a file puts after each 0xff.
    fn up_to_restart(data: &mut &[u8]) -> Self {
        let mut bytes = Vec::new();
        let mut previous = 0;
        while let Some(&byte) = data.split_off_first() {
            match (previous, byte) {
                (_, 0xff) => {}
                (0xff, 0) => bytes.push(0xff),
                (0xff, _) => break,
                _ => bytes.push(byte),
            }
            previous = byte;
        }
        Self { bytes, position: 0, empty_blocks: 0 }
    }

    fn bits(&mut self, count: u32) -> Option<u32> {
        let mut value = 0;
        for _ in 0..count {
            let byte = self.bytes.get(self.position / 8)?;
            value = value << 1 | u32::from(byte >> (7 - self.position % 8) & 1);
            self.position += 1;
        }
        Some(value)
    }

    /// Reads one code, and returns its symbol. The codes of each length are consecutive numbers.
    fn symbol(&mut self, table: Table) -> Option<u32> {
        // The distance of the bits so far from the first code of their length, and the index of that code's symbol.
        let mut offset = 0;
        let mut first_index = 0;
        for &count in table.counts {
            let count = u32::from(count);
            offset = offset * 2 + self.bits(1)?;
            if offset < count {
                return table.symbols.get((first_index + offset) as usize).map(|&symbol| symbol.into());
            }
            offset -= count;
            first_index += count;
        }
        None
    }

    /// Passes `zeros` coefficients that are still zero, and reads the refining bit of each other one on the way.
    /// Returns the index of the next that is zero, or else the index after the range.
    fn pass_zeros(&mut self, coefficients: RangeInclusive<u32>, mut zeros: u32, nonzero: u64) -> Option<u32> {
        for index in coefficients.clone() {
            if nonzero >> index & 1 == 1 {
                self.bits(1)?;
            } else if zeros == 0 {
                return Some(index);
            } else {
                zeros -= 1;
            }
        }
        Some(coefficients.end() + 1)
    }
}
