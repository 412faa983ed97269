//! The ways to cut a sheet into sprites, and how users write them.

use std::str::FromStr;

use super::{Diagnostic, Error, FromWord, Size, diagnostic};
use crate::support::limits;
use crate::support::wording::suggestion;

/// The keys in the text of a grid, such as `columns=4,rows=2`.
const GRID_KEYS: [&str; 6] = ["cell", "columns", "rows", "margin", "spacing", "order"];

/// How a sheet is cut into sprites. Parsing accepts all that the option `slice` does, including forms that have no
/// constructor.
///
/// ```
/// use atlasmith::Slice;
/// assert_eq!("32x16".parse::<Slice>()?, Slice::cells(32, 16));
/// assert_eq!("columns=4,rows=2".parse::<Slice>()?, Slice::grid(4, 2));
/// let tiles: Slice = "cell=16,margin=1,spacing=2,order=columns".parse()?;
/// # Ok::<(), atlasmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice(pub(crate) Cutting);

/// The cases of a [`Slice`], which the public type hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cutting {
    None,
    Islands,
    Grid(Grid),
}

/// A grid of equal cells on a sheet. What is not given follows from the size of the sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Grid {
    pub cell: Option<Size>,
    pub columns: Option<u32>,
    pub rows: Option<u32>,
    /// The space between the sheet's edges and the cells, across and down.
    pub margin: Size,
    /// The space between two cells, across and down.
    pub spacing: Size,
    /// Whether the cells are numbered column by column, and not row by row.
    pub by_columns: bool,
}

impl Slice {
    /// The image stays whole. A rule can use this to exempt files from the atlas's slicing.
    pub const NONE: Self = Self(Cutting::None);
    /// Each group of touching pixels is a sprite.
    pub const ISLANDS: Self = Self(Cutting::Islands);

    /// Cuts the sheet into as many cells of this size as fit.
    pub fn cells(width: u32, height: u32) -> Self {
        Self(Cutting::Grid(Grid { cell: Some(Size::new(width, height)), ..Grid::default() }))
    }

    /// Cuts the sheet into this many columns and rows of equal cells.
    pub fn grid(columns: u32, rows: u32) -> Self {
        Self(Cutting::Grid(Grid { columns: Some(columns), rows: Some(rows), ..Grid::default() }))
    }

    /// Fails if a grid gives neither a cell nor a count, or has a number out of range.
    pub(crate) fn check(self) -> Result<(), Diagnostic> {
        let Cutting::Grid(Grid { cell, columns, rows, margin, spacing, .. }) = self.0 else { return Ok(()) };
        let limit = limits::IMAGE_SIDE;
        let counts = [cell.map(|cell| cell.w), cell.map(|cell| cell.h), columns, rows];
        if counts.iter().all(Option::is_none) {
            return Err(diagnostic!(InvalidValue, "expected `cell`, or `columns` and `rows`"));
        }
        if counts.iter().flatten().any(|count| !(1..=limit).contains(count)) {
            return Err(diagnostic!(
                InvalidValue,
                "expected 1 to {limit} for the sides of a cell, the columns and the rows"
            ));
        }
        if !Size::covering([margin, spacing]).fits(Size::new(limit, limit)) {
            return Err(diagnostic!(InvalidValue, "expected at most {limit} for the margin and the spacing"));
        }
        Ok(())
    }
}

impl Grid {
    /// Takes one `key=value` of a grid's text.
    fn set(&mut self, key: &str, value: &str) -> Result<(), Diagnostic> {
        match key {
            "cell" => self.cell = Some(Size::from_word(value)?),
            "columns" => self.columns = Some(u32::from_word(value)?),
            "rows" => self.rows = Some(u32::from_word(value)?),
            "margin" => self.margin = Size::from_word(value)?,
            "spacing" => self.spacing = Size::from_word(value)?,
            "order" if value.eq_ignore_ascii_case("columns") => self.by_columns = true,
            "order" if value.eq_ignore_ascii_case("rows") => self.by_columns = false,
            "order" => return Err(diagnostic!(InvalidValue, "expected rows or columns, found `{value}`")),
            _ => {
                let hint = suggestion(key, GRID_KEYS);
                return Err(diagnostic!(InvalidValue, "unknown key; a grid takes {}{hint}", GRID_KEYS.join(", ")));
            }
        }
        Ok(())
    }
}

impl FromWord for Slice {
    fn from_word(word: &str) -> Result<Self, Diagnostic> {
        if word.contains('=') {
            let mut grid = Grid::default();
            for pair in word.split(',') {
                let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
                grid.set(key.trim(), value.trim()).map_err(|fault| fault.prefixed(format_args!("`{key}`: ")))?;
            }
            return Ok(Self(Cutting::Grid(grid)));
        }
        match (word.to_ascii_lowercase().as_str(), Size::from_word(word)) {
            ("islands", _) => Ok(Self::ISLANDS),
            ("false" | "none", _) => Ok(Self::NONE),
            (_, Ok(cell)) => Ok(Self::cells(cell.w, cell.h)),
            _ => {
                let expected = "expected a cell like 32x32, a grid like columns=4,rows=2, islands or false";
                Err(diagnostic!(InvalidValue, "{expected}, found `{word}`{}", suggestion(word, ["islands"])))
            }
        }
    }
}

impl FromStr for Slice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let slice = Self::from_word(text).and_then(|slice| slice.check().map(|()| slice));
        slice.map_err(|cause| Error::of_option("slice", cause))
    }
}
