//! Pieces, meshes and hit areas as several formats write them.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use super::text::separated;
use crate::model::{AtlasImage, Mesh};
use crate::shape::polygon;

/// What a format that knows no pieces draws.
pub(super) fn mesh_of(image: &AtlasImage) -> Option<Cow<'_, Mesh>> {
    match &image.mesh {
        Some(mesh) => Some(Cow::Borrowed(mesh)),
        None if image.pieces.is_empty() => None,
        None => Some(Cow::Owned(polygon::weld(&image.pieces))),
    }
}

/// The numbers of all rows, with `separator` between two.
pub(super) fn write_flat<T: Display, const N: usize>(
    out: &mut String,
    separator: &str,
    rows: &[[T; N]],
) -> fmt::Result {
    separated(out, separator, rows.as_flattened(), |out, number| write!(out, "{number}"))
}

/// A JSON list of short lists.
pub(super) fn write_rows<T: Display, const N: usize>(out: &mut String, rows: &[[T; N]]) -> fmt::Result {
    out.push('[');
    separated(out, ", ", rows, |out, row| {
        out.push('[');
        separated(out, ", ", row, |out, number| write!(out, "{number}"))?;
        out.write_char(']')
    })?;
    out.write_char(']')
}
