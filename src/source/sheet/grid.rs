//! A sheet as rows and columns of equal cells.

use crate::model::{ALPHA, Diagnostic, Grid, Image, Rect, Size, fault};

pub(in crate::source) struct Cells {
    across: Axis,
    down: Axis,
    by_columns: bool,
    /// The part of the sheet that the grid accounts for.
    pub covered: Size,
}

#[derive(Clone, Copy)]
struct Axis {
    cell: u32,
    count: u32,
    margin: u32,
    spacing: u32,
}

impl Axis {
    /// There is none if the cells do not fit the side, or do not divide it.
    fn new(side: u32, cell: Option<u32>, count: Option<u32>, margin: u32, spacing: u32) -> Option<Self> {
        let Some(cell) = cell else {
            let count = count.unwrap_or(1);
            let room = side.checked_sub(2 * margin + (count - 1) * spacing)?;
            return (room > 0 && room.is_multiple_of(count)).then(|| Self {
                cell: room / count,
                count,
                margin,
                spacing,
            });
        };
        let fitting = (side + spacing).checked_sub(margin)? / (cell + spacing);
        let count = count.unwrap_or(fitting);
        (1..=fitting).contains(&count).then_some(Self { cell, count, margin, spacing })
    }

    fn start(self, number: u32) -> u32 {
        self.margin + number * (self.cell + self.spacing)
    }

    /// A count that the user gives says that the rest is not wanted.
    fn covered(self, side: u32, count: Option<u32>) -> u32 {
        let end = self.start(self.count) - self.spacing + self.margin.max(self.spacing);
        if count.is_some() { side } else { end.min(side) }
    }
}

impl Cells {
    pub fn new(grid: Grid, sheet: Size) -> Result<Self, Diagnostic> {
        let Grid { cell, columns, rows, margin, spacing, by_columns } = grid;
        let across = Axis::new(sheet.w, cell.map(|cell| cell.w), columns, margin.w, spacing.w);
        let down = Axis::new(sheet.h, cell.map(|cell| cell.h), rows, margin.h, spacing.h);
        let Some((across, down)) = across.zip(down) else {
            let cause = match cell {
                Some(cell) => format!("has no room for its cells of {cell}"),
                None => format!("does not divide into {} by {} equal cells", columns.unwrap_or(1), rows.unwrap_or(1)),
            };
            return Err(fault!("the image of {sheet} {cause}; check `slice`, or give it a rule with slice = false"));
        };
        let covered = Size::new(across.covered(sheet.w, columns), down.covered(sheet.h, rows));
        Ok(Self { across, down, by_columns, covered })
    }

    pub fn count(&self) -> u32 {
        self.across.count * self.down.count
    }

    /// Of all together.
    pub fn area(&self) -> u64 {
        self.rect(0).size().area() * u64::from(self.count())
    }

    pub fn rect(&self, number: u32) -> Rect {
        let (column, row) = match self.by_columns {
            true => (number / self.down.count, number % self.down.count),
            false => (number % self.across.count, number / self.across.count),
        };
        Rect { x: self.across.start(column), y: self.down.start(row), w: self.across.cell, h: self.down.cell }
    }
}

/// A blank rest is padding. A visible one is art that would be lost, or a sign of the wrong cell. `band` is the sheet
/// from the row `top` on.
pub(in crate::source) fn check_nothing_is_left(
    sheet: Size,
    covered: Size,
    band: &Image,
    top: u32,
) -> Result<(), Diagnostic> {
    for y in 0..band.size.h {
        let rest = &band.row(y)[if top + y < covered.h { covered.w as usize } else { 0 }..];
        if rest.iter().any(|pixel| pixel & ALPHA != 0) {
            let fix = "check `slice`, or give its `columns` and `rows` too, which leaves the rest out";
            return Err(fault!("the cells cover {covered} of {sheet}, and the rest is not blank; {fix}"));
        }
    }
    Ok(())
}
