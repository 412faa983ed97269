//! Pieces, meshes and hit areas as several formats write them.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use super::text::separated;
use crate::model::{AtlasImage, Mesh, Piece};
use crate::shape::polygon;

/// The mesh for a format that knows no pieces: the sprite's own, or else its pieces welded into one, if it has either.
pub(super) fn mesh_of(image: &AtlasImage) -> Option<Cow<'_, Mesh>> {
    match &image.mesh {
        Some(mesh) => Some(Cow::Borrowed(mesh)),
        None if image.pieces.is_empty() => None,
        None => Some(Cow::Owned(polygon::weld(&image.pieces))),
    }
}

/// A piece as a row of numbers: its rectangle on the page, and then its offset in the untrimmed sprite.
pub(super) fn piece_numbers(piece: &Piece) -> [u32; 6] {
    [piece.x, piece.y, piece.w, piece.h, piece.crop_x, piece.crop_y]
}

/// Writes the numbers of all rows as one list, with `separator` between two.
pub(super) fn write_flat<T: Display, const N: usize>(
    out: &mut String,
    separator: &str,
    rows: &[[T; N]],
) -> fmt::Result {
    separated(out, separator, rows.as_flattened(), |out, number| write!(out, "{number}"))
}

/// Writes a JSON list that has a list for each row.
pub(super) fn write_rows<T: Display, const N: usize>(out: &mut String, rows: &[[T; N]]) -> fmt::Result {
    out.push('[');
    separated(out, ", ", rows, |out, row| {
        out.push('[');
        separated(out, ", ", row, |out, number| write!(out, "{number}"))?;
        out.write_char(']')
    })?;
    out.write_char(']')
}
