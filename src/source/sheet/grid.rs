//! Slices a sheet into rows and columns of equal cells.

use crate::model::{ALPHA, Diagnostic, Grid, Image, Rect, Size, diagnostic, setting};

/// The cells of a grid, fitted to a sheet of a known size.
pub(in crate::source) struct Cells {
    columns: GridAxis,
    rows: GridAxis,
    /// Whether the cells are numbered down each column, rather than along each row.
    by_columns: bool,
    /// The part of the sheet, from its top left corner, that the grid accounts for. The rest must be blank.
    pub covered: Size,
}

/// The columns or the rows of a grid. Lengths are in pixels along that direction.
#[derive(Clone, Copy)]
struct GridAxis {
    cell_length: u32,
    count: u32,
    /// The gap before the first cell.
    margin: u32,
    /// The gap between two cells.
    spacing: u32,
}

impl GridAxis {
    /// Fits cells to a side of the sheet, working out whichever of their length and their count is not given. Returns
    /// `None` if the cells do not fit the side, or if the count does not divide it.
    fn fit(side: u32, cell_length: Option<u32>, count: Option<u32>, margin: u32, spacing: u32) -> Option<Self> {
        let Some(cell_length) = cell_length else {
            let count = count.unwrap_or(1);
            let room = side.checked_sub(2 * margin + (count - 1) * spacing)?;
            if room == 0 || !room.is_multiple_of(count) {
                return None;
            }
            return Some(Self { cell_length: room / count, count, margin, spacing });
        };
        let max_count = (side + spacing).checked_sub(margin)? / (cell_length + spacing);
        let count = count.unwrap_or(max_count);
        (1..=max_count).contains(&count).then_some(Self { cell_length, count, margin, spacing })
    }

    /// The coordinate at which the column or row with this index starts.
    fn start(self, index: u32) -> u32 {
        self.margin + index * (self.cell_length + self.spacing)
    }

    /// How much of a side the cells account for, with the gap after the last. If the user has given their count, it is
    /// the whole side, since that says that the rest is not wanted.
    fn covered_length(self, side: u32, is_count_given: bool) -> u32 {
        if is_count_given {
            return side;
        }
        let end_of_last_cell = self.start(self.count) - self.spacing;
        (end_of_last_cell + self.margin.max(self.spacing)).min(side)
    }
}

impl Cells {
    /// Fits a grid to a sheet, or fails if it does not fit.
    pub fn new(grid: Grid, sheet: Size) -> Result<Self, Diagnostic> {
        let Grid { cell, margin, spacing, by_columns, .. } = grid;
        let columns = GridAxis::fit(sheet.w, cell.map(|cell| cell.w), grid.columns, margin.w, spacing.w);
        let rows = GridAxis::fit(sheet.h, cell.map(|cell| cell.h), grid.rows, margin.h, spacing.h);
        let Some((columns, rows)) = columns.zip(rows) else { return Err(does_not_fit(grid, sheet)) };
        let covered = Size::new(
            columns.covered_length(sheet.w, grid.columns.is_some()),
            rows.covered_length(sheet.h, grid.rows.is_some()),
        );
        Ok(Self { columns, rows, by_columns, covered })
    }

    /// How many cells there are.
    pub fn count(&self) -> u32 {
        self.columns.count * self.rows.count
    }

    /// The number of pixels in all cells together.
    pub fn total_area(&self) -> u64 {
        self.rect(0).size().area() * u64::from(self.count())
    }

    /// The rectangle of the cell with this number, counted from 0.
    pub fn rect(&self, number: u32) -> Rect {
        let Self { columns, rows, .. } = self;
        let column = if self.by_columns { number / rows.count } else { number % columns.count };
        let row = if self.by_columns { number % rows.count } else { number / columns.count };
        Rect { x: columns.start(column), y: rows.start(row), w: columns.cell_length, h: rows.cell_length }
    }
}

/// The error for a grid that does not fit a sheet of this size.
fn does_not_fit(grid: Grid, sheet: Size) -> Diagnostic {
    let cause = match grid.cell {
        Some(cell) => format!("has no room for its cells of {cell}"),
        None => format!("does not divide into {} by {} equal cells", grid.columns.unwrap_or(1), grid.rows.unwrap_or(1)),
    };
    let slice = setting("slice");
    diagnostic!(InvalidSlice, "the image of {sheet} {cause}; check {slice}, or give it a rule with `slice = false`")
}

/// Fails if a pixel is visible beyond the part of a sheet that its grid covers. Such a pixel is art that would be lost,
/// or a sign of the wrong cell size, while a blank rest is only padding. `band` holds the sheet's rows from `top` on.
pub(in crate::source) fn check_rest_is_blank(
    sheet: Size,
    covered: Size,
    band: &Image,
    top: u32,
) -> Result<(), Diagnostic> {
    for y in 0..band.size.h {
        let first_uncovered = if top + y < covered.h { covered.w as usize } else { 0 };
        if band.row(y)[first_uncovered..].iter().any(|pixel| pixel & ALPHA != 0) {
            let slice = setting("slice");
            let fix = format!("check {slice}, or give its `columns` and `rows` too, which leaves the rest out");
            return Err(diagnostic!(
                InvalidSlice,
                "the cells cover {covered} of {sheet}, and the rest is not blank; {fix}"
            ));
        }
    }
    Ok(())
}
