//! What sets the pages of one atlas apart from each other.

use std::fmt;

use super::{ImageFormat, Size};

/// The kind of page that a sprite needs. Only sprites of one kind share a page, and pages come in the order of kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PageKind {
    /// Whether the page holds a single tile, from its top left corner on.
    pub is_own: bool,
    /// Whether the page is lossless in an atlas that otherwise is not.
    pub is_exact: bool,
}

impl PageKind {
    /// The kind of the pages for sprites without an exception.
    pub const ORDINARY: Self = Self { is_own: false, is_exact: false };
}

/// A JPEG or PNG of art that engines load as it is, and that can therefore serve as a page.
#[derive(PartialEq)]
pub(crate) struct OriginalFile {
    pub format: ImageFormat,
    pub size: Size,
    /// Whether it has one channel of grey in place of three of colour.
    pub is_grey: bool,
    pub bytes: Vec<u8>,
    /// The hash of `bytes`.
    pub hash: u128,
}

/// Leaves out the bytes, for which the hash stands.
impl fmt::Debug for OriginalFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}.{}", self.hash, self.format)
    }
}
