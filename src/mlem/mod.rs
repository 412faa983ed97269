//! A reader of MLEM's data texture atlas (`.atlas`), which gives the regions that MLEM 8's own loader gives.
//!
//! ```
//! use atlasmith::mlem::{Area, DataTextureAtlas, Pivots};
//!
//! let text = "
//!     crate box
//!     loc 32 16 16 8
//!     piv 40 24
//!     dat material wood
//!     cpy 'broken crate' 16 0";
//! let atlas = DataTextureAtlas::parse(text, Pivots::Absolute)?;
//! assert_eq!(atlas.names().collect::<Vec<_>>(), ["crate", "box", "broken crate"]);
//!
//! let broken = atlas.get("broken crate").unwrap();
//! assert_eq!(broken.area(), Area { x: 48, y: 16, w: 16, h: 8 });
//! assert_eq!(broken.pivot(), (8.0, 8.0));
//! assert_eq!(broken.data()["material"], "wood");
//! assert!(atlas.get("barrel").is_none());
//! # Ok::<(), atlasmith::mlem::Diagnostic>(())
//! ```
//!
//! Where MLEM silently does what the author cannot have meant, this reader does the same and warns:
//!
//! ```
//! use atlasmith::mlem::{DataTextureAtlas, Pivots};
//!
//! let atlas = DataTextureAtlas::parse("gem loc 0 0 4 4\nore", Pivots::Absolute)?;
//! assert!(atlas.get("ore").is_none());
//! assert_eq!((atlas.warnings()[0].line(), atlas.warnings()[0].column()), (2, 1));
//! # Ok::<(), atlasmith::mlem::Diagnostic>(())
//! ```

mod parser;
mod words;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::model::{self, Code, Error, ErrorKind};
use crate::support::{files, limits};

/// The data keys that carry a hit area: its outlines, and its convex parts.
pub(crate) const HIT_KEYS: [&str; 2] = ["hitOutlines", "hitConvex"];

/// What the numbers after `piv` are measured from. The file cannot say; the game chooses when it loads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pivots {
    /// The top left corner of the page, as MLEM assumes by default.
    #[default]
    Absolute,
    /// The top left corner of the region: MLEM's `pivotRelative: true`.
    Relative,
}

/// The regions of one `.atlas` file, in the file's order.
#[derive(Clone, Debug, Default)]
pub struct DataTextureAtlas {
    regions: Vec<Region>,
    index_by_name: HashMap<Arc<str>, usize>,
    warnings: Vec<Diagnostic>,
}

impl DataTextureAtlas {
    /// Reads the text of a file.
    ///
    /// # Errors
    ///
    /// Wherever MLEM's loader throws, for a number that is not finite, and past the limits on regions, names and data.
    pub fn parse(text: &str, pivots: Pivots) -> Result<Self, Diagnostic> {
        parser::parse(text, pivots)
    }

    /// Reads a file.
    ///
    /// # Errors
    ///
    /// As [`parse`](Self::parse), and if the file is unreadable or too large. The message names the file.
    pub fn load(path: impl AsRef<Path>, pivots: Pivots) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = files::read_text(path, limits::DATA_FILE_BYTES);
        let text = text.map_err(|cause| Error::at(ErrorKind::Input, path, cause))?;
        Self::parse(&text, pivots)
            .map_err(|fault| Error::new(ErrorKind::Input, model::Diagnostic::from(fault).in_data_file(path)))
    }

    /// The region with exactly this name.
    pub fn get(&self, name: &str) -> Option<&Region> {
        let &index = self.index_by_name.get(name)?;
        Some(&self.regions[index])
    }

    /// The name of every region.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.regions.iter().map(Region::name)
    }

    /// Every region. An entry with several names gives one for each.
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// Every region under its name.
    pub fn to_map(&self) -> BTreeMap<String, Region> {
        self.regions.iter().map(|region| (region.name().to_owned(), region.clone())).collect()
    }

    /// The warnings about places where the file loads, but hardly as its author meant. Only the first thousand are
    /// kept.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

/// A named rectangle of the page.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    name: Arc<str>,
    area: Area,
    /// The pivot in pixels from the region's top left corner.
    pivot: [f64; 2],
    data: Data,
}

impl Region {
    /// The name, without quotes.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The rectangle, after `off` and `cpy` have moved it.
    pub fn area(&self) -> Area {
        self.area
    }

    /// The pivot in pixels from the region's top left corner, whichever [`Pivots`] the file was read with.
    ///
    /// Without a `piv` it is 0, 0. As in MLEM, it is NaN along a side of length zero.
    pub fn pivot(&self) -> (f64, f64) {
        let along = |side: i32, pivot: f64| if side == 0 { f64::NAN } else { pivot };
        (along(self.area.w, self.pivot[0]), along(self.area.h, self.pivot[1]))
    }

    /// The entries that `dat` gave it.
    pub fn data(&self) -> &BTreeMap<String, String> {
        &self.data.entries
    }
}

/// The `dat` entries that the regions of one entry share.
#[derive(Clone, Debug, Default, PartialEq)]
struct Data {
    entries: Arc<BTreeMap<String, String>>,
    /// How many bytes each copy of the entries counts for against `limits::MLEM_DATA_BYTES`.
    counted_bytes: usize,
}

/// A rectangle in pixels of the page. MLEM accepts any numbers, negative ones too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Area {
    /// The left edge.
    pub x: i32,
    /// The top edge.
    pub y: i32,
    /// The width.
    pub w: i32,
    /// The height.
    pub h: i32,
}

/// An error or a warning, and its place in the text.
///
/// ```
/// use atlasmith::mlem::{DataTextureAtlas, Pivots};
///
/// let error = DataTextureAtlas::parse("gem\nloc 0 0 4.5 4", Pivots::Absolute).unwrap_err();
/// assert_eq!(error.to_string(), "line 2, column 9: `loc` expects a whole number, found `4.5`");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    line: usize,
    column: usize,
    message: String,
}

impl Diagnostic {
    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// The cause and the fix, without the place. The wording may change between versions.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl From<Diagnostic> for model::Diagnostic {
    fn from(fault: Diagnostic) -> Self {
        Self::new(Code::InvalidDataFile, fault.message).at_line(fault.line).at_column(fault.column)
    }
}
