//! Checks that the segments of a JPEG hold the whole picture.

use super::scan::{Scan, Table};
use super::segments::{
    BASELINE_FRAME, HUFFMAN_TABLES, PROGRESSIVE_FRAME, QUANTIZATION_TABLES, RESTART_INTERVAL, START_OF_SCAN, Segment,
    segments,
};
use super::{END_OF_IMAGE, cut_short};
use crate::decode::damaged;
use crate::model::{Diagnostic, Size};

/// One channel of the picture.
struct Component {
    id: u8,
    /// How many of its blocks lie side by side, and above one another, in a unit of all components.
    sampling: Size,
    /// For each block, a mask of the coefficients that the scans so far have set.
    nonzero: Vec<u64>,
    /// How many of the 64 coefficients the scans so far have brought to their full precision.
    finished_coefficients: u32,
}

/// What the segments so far have said.
#[derive(Default)]
struct Checker<'a> {
    size: Size,
    is_progressive: bool,
    components: Vec<Component>,
    /// The tables for the first coefficient of a block and those for the others, by their numbers.
    tables: [[Option<Table<'a>>; 4]; 2],
    restart_interval: usize,
}

/// Fails if a file of this size is damaged in a way that its decoder does not report.
pub(super) fn check(bytes: &[u8], size: Size) -> Result<(), Diagnostic> {
    let mut checker = Checker { size, ..Checker::default() };
    for Segment { marker, data, following, .. } in segments(bytes) {
        let is_padding = |&byte: &u8| byte == 0 || byte == 0xff;
        if matches!(marker, HUFFMAN_TABLES | QUANTIZATION_TABLES) && !following.iter().all(is_padding) {
            return Err(damaged("JPEG", "a table is longer than it says"));
        }
        let outcome = match marker {
            // A progressive file may stop short of full precision on purpose.
            END_OF_IMAGE => return Ok(()),
            BASELINE_FRAME..=PROGRESSIVE_FRAME => checker.read_frame(marker, data),
            HUFFMAN_TABLES => checker.read_tables(data),
            RESTART_INTERVAL => {
                data.first_chunk().map(|&pair| checker.restart_interval = u16::from_be_bytes(pair).into())
            }
            START_OF_SCAN => checker.follow_scan(data, following),
            _ => Some(()),
        };
        outcome.ok_or_else(|| damaged("JPEG", "it has more or less data than its pixels need"))?;
    }
    if checker.components.iter().any(|component| component.finished_coefficients < 64) {
        return Err(cut_short());
    }
    Ok(())
}

/// The methods return `None` if what they read is damaged.
impl<'a> Checker<'a> {
    fn read_frame(&mut self, marker: u8, data: &[u8]) -> Option<()> {
        self.is_progressive = marker == PROGRESSIVE_FRAME;
        let (entries, _) = data.get(6..)?.as_chunks();
        for &[id, sampling, _] in entries {
            let sampling = Size::new((sampling >> 4).into(), (sampling & 15).into());
            self.components.push(Component { id, sampling, nonzero: Vec::new(), finished_coefficients: 0 });
        }
        Some(())
    }

    fn read_tables(&mut self, mut data: &'a [u8]) -> Option<()> {
        while let Some((&[name, ref counts @ ..], rest)) = data.split_first_chunk::<17>() {
            let (symbols, rest) = rest.split_at_checked(counts.iter().map(|&count| usize::from(count)).sum())?;
            let tables = self.tables.get_mut(usize::from(name >> 4))?;
            *tables.get_mut(usize::from(name & 15))? = Some(Table { counts, symbols });
            data = rest;
        }
        Some(())
    }

    fn follow_scan(&mut self, header: &[u8], data: &[u8]) -> Option<()> {
        let [_, ref entries @ .., first, last, precision] = *header else { return None };
        let (entries, _) = entries.as_chunks();
        let [first, last, precision] = if self.is_progressive { [first, last.min(63), precision] } else { [0, 63, 0] };

        // A scan of one component has units of one block. Otherwise a unit has all blocks that cover one area.
        let mut blocks = Vec::new();
        let mut unit_sampling = Size::new(1, 1);
        let mut index = 0;
        for (position, &[id, table_numbers]) in entries.iter().enumerate() {
            // Some writers give all components one id.
            let has_all = entries.len() == self.components.len();
            index = if has_all { position } else { self.components.iter().position(|other| other.id == id)? };
            let component = &mut self.components[index];
            if precision & 15 == 0 {
                component.finished_coefficients += (first..=last).len() as u32;
            }
            let dc_table = *self.tables[0].get(usize::from(table_numbers >> 4))?;
            let ac_table = *self.tables[1].get(usize::from(table_numbers & 15))?;
            if entries.len() == 1 {
                unit_sampling = component.sampling;
                blocks.push([dc_table, ac_table]);
            } else {
                blocks.extend((0..component.sampling.area()).map(|_| [dc_table, ac_table]));
            }
        }
        // Frames of video leave out their tables, and rely on the decoder to know the usual ones.
        if self.tables.as_flattened().iter().all(Option::is_none) {
            return Some(());
        }
        let scan = Scan {
            blocks,
            unit_count: self.count_units(unit_sampling)?,
            restart_interval: self.restart_interval,
            coefficients: first.into()..=last.into(),
            refines: precision >> 4 != 0,
        };
        scan.follow(data, &mut self.components[index].nonzero)
    }

    /// How many blocks cover the picture in a component with this sampling.
    fn count_units(&self, sampling: Size) -> Option<usize> {
        let finest_w = self.components.iter().map(|component| component.sampling.w).max()?;
        let finest_h = self.components.iter().map(|component| component.sampling.h).max()?;
        let columns = (self.size.w * sampling.w).div_ceil(8 * finest_w);
        let rows = (self.size.h * sampling.h).div_ceil(8 * finest_h);
        Some(columns as usize * rows as usize)
    }
}
