//! Joins the pieces of a sprite into one mesh.
//!
//! Separate quads leave pinholes when they are turned, where a corner of one lies on an edge of another. So each such
//! corner becomes a vertex of the other piece too.

use std::collections::BTreeSet;

use super::triangles;
use crate::model::{Mesh, Piece};

/// Makes one mesh of the pieces, in which each piece has a vertex wherever a corner of any piece lies on its border.
pub(crate) fn weld(pieces: &[Piece]) -> Mesh {
    // All corners, sorted in two ways, so that those on any vertical or horizontal edge are one range.
    let mut by_column = BTreeSet::new();
    let mut by_row = BTreeSet::new();
    for crop in pieces.iter().map(Piece::crop) {
        for (x, y) in [(crop.x, crop.y), (crop.right(), crop.y), (crop.right(), crop.bottom()), (crop.x, crop.bottom())]
        {
            by_column.insert([x, y]);
            by_row.insert([y, x]);
        }
    }
    let mut mesh = Mesh::default();
    for piece in pieces {
        let crop = piece.crop();
        let first = mesh.vertices.len();
        let left = crop.x;
        let top = crop.y;
        let right = crop.right();
        let bottom = crop.bottom();
        // Go round the border clockwise, from the top left corner.
        mesh.vertices.extend(by_row.range([top, left]..[top, right]).map(|&[y, x]| [x, y]));
        mesh.vertices.extend(by_column.range([right, top]..[right, bottom]));
        mesh.vertices.extend(by_row.range([bottom, left + 1]..=[bottom, right]).rev().map(|&[y, x]| [x, y]));
        mesh.vertices.extend(by_column.range([left, top + 1]..=[left, bottom]).rev());
        let border = &mesh.vertices[first..];
        mesh.vertices_uv.extend(border.iter().map(|&[x, y]| [piece.x + x - left, piece.y + y - top]));
        let polygon: Vec<_> = border.iter().map(|point| point.map(|coordinate| coordinate as i32)).collect();
        mesh.triangles.extend(triangles::for_mesh(&polygon, first));
    }
    mesh
}
