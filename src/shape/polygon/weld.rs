//! Pieces as one mesh. Separate quads leave pinholes when they are turned, where a corner of one lies on an edge of
//! another. So each such corner becomes a vertex of the other piece too.

use std::collections::BTreeSet;

use super::triangles;
use crate::model::{Mesh, Piece};

pub(crate) fn weld(pieces: &[Piece]) -> Mesh {
    let (mut by_column, mut by_row) = (BTreeSet::new(), BTreeSet::new());
    for crop in pieces.iter().map(Piece::crop) {
        for (x, y) in [(crop.x, crop.y), (crop.right(), crop.y), (crop.right(), crop.bottom()), (crop.x, crop.bottom())]
        {
            by_column.insert([x, y]);
            by_row.insert([y, x]);
        }
    }
    let mut mesh = Mesh::default();
    for piece in pieces {
        let (crop, first) = (piece.crop(), mesh.vertices.len());
        let (left, top, right, bottom) = (crop.x, crop.y, crop.right(), crop.bottom());
        mesh.vertices.extend(by_row.range([top, left]..[top, right]).map(|&[y, x]| [x, y]));
        mesh.vertices.extend(by_column.range([right, top]..[right, bottom]));
        mesh.vertices.extend(by_row.range([bottom, left + 1]..=[bottom, right]).rev().map(|&[y, x]| [x, y]));
        mesh.vertices.extend(by_column.range([left, top + 1]..=[left, bottom]).rev());
        let border = &mesh.vertices[first..];
        mesh.vertices_uv.extend(border.iter().map(|&[x, y]| [piece.x + x - left, piece.y + y - top]));
        let polygon = Vec::from_iter(border.iter().map(|point| point.map(|part| part as i32)));
        mesh.triangles.extend(triangles::of(&polygon).into_iter().map(|corners| corners.map(|at| (first + at) as u16)));
    }
    mesh
}
