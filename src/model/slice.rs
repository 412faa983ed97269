//! The ways to cut a sheet into sprites, and how users write them.

use std::str::FromStr;

use super::{Diagnostic, Error, ErrorKind, Size, Word, fault};
use crate::support::limits;
use crate::support::wording::suggestion;

const KEYS: [&str; 6] = ["cell", "columns", "rows", "margin", "spacing", "order"];

/// How a sheet is cut into sprites. The text of the option `slice` gives every form.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cutting {
    None,
    Islands,
    Grid(Grid),
}

/// What is not given follows from the size of the sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Grid {
    pub cell: Option<Size>,
    pub columns: Option<u32>,
    pub rows: Option<u32>,
    pub margin: Size,
    pub spacing: Size,
    pub by_columns: bool,
}

impl Slice {
    /// The image stays whole. In a rule, it makes an exception.
    pub const NONE: Self = Self(Cutting::None);
    /// Each group of touching pixels is a sprite.
    pub const ISLANDS: Self = Self(Cutting::Islands);

    /// As many cells of this size as fit.
    pub fn cells(width: u32, height: u32) -> Self {
        Self(Cutting::Grid(Grid { cell: Some(Size::new(width, height)), ..Grid::default() }))
    }

    /// This many equal cells.
    pub fn grid(columns: u32, rows: u32) -> Self {
        Self(Cutting::Grid(Grid { columns: Some(columns), rows: Some(rows), ..Grid::default() }))
    }

    pub(crate) fn check(self) -> Result<(), Diagnostic> {
        let Cutting::Grid(Grid { cell, columns, rows, margin, spacing, .. }) = self.0 else { return Ok(()) };
        let limit = limits::IMAGE_SIDE;
        let counts = [cell.map(|cell| cell.w), cell.map(|cell| cell.h), columns, rows];
        if counts.iter().all(Option::is_none) {
            return Err("expected `cell`, or `columns` and `rows`".into());
        }
        if counts.iter().flatten().any(|count| !(1..=limit).contains(count)) {
            return Err(fault!("expected 1 to {limit} for the sides of a cell, the columns and the rows"));
        }
        if !Size::covering([margin, spacing]).fits(Size::new(limit, limit)) {
            return Err(fault!("expected at most {limit} for the margin and the spacing"));
        }
        Ok(())
    }
}

impl Grid {
    fn set(&mut self, key: &str, value: &str) -> Result<(), Diagnostic> {
        match key {
            "cell" => self.cell = Some(Size::from_word(value)?),
            "columns" => self.columns = Some(u32::from_word(value)?),
            "rows" => self.rows = Some(u32::from_word(value)?),
            "margin" => self.margin = Size::from_word(value)?,
            "spacing" => self.spacing = Size::from_word(value)?,
            "order" if value.eq_ignore_ascii_case("columns") => self.by_columns = true,
            "order" if value.eq_ignore_ascii_case("rows") => self.by_columns = false,
            "order" => return Err(fault!("expected rows or columns, found `{value}`")),
            _ => return Err(fault!("unknown key; a grid takes {}{}", KEYS.join(", "), suggestion(key, KEYS))),
        }
        Ok(())
    }
}

impl Word for Slice {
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
            _ => Err(fault!(
                "expected a cell like 32x32, a grid like columns=4,rows=2, islands or false, found `{word}`{}",
                suggestion(word, ["islands"])
            )),
        }
    }
}

impl FromStr for Slice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let slice = Self::from_word(text).and_then(|slice| slice.check().map(|()| slice));
        slice.map_err(|cause| Error::new(ErrorKind::Options, cause.prefixed("slice: ")))
    }
}
