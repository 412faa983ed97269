//! Regions that are more than a rectangle: in pieces, or a mesh, around which a polygon packer puts other sprites.

use super::numbers::{lengths, missing};
use super::raw::Pair;
use super::tree::Node;
use crate::model::{AtlasImage, Diagnostic, Mesh, Piece, Rect, Size, fault};

const MESH_KEYS: [&str; 3] = ["vertices", "verticesUV", "triangles"];

#[derive(Clone, Copy)]
pub(super) struct RawPiece {
    pub position: Pair,
    pub size: Pair,
    pub offset: Pair,
}

/// For each of [`MESH_KEYS`], all its numbers in a row.
#[derive(Clone)]
pub(super) struct RawMesh([Vec<f64>; 3]);

impl RawMesh {
    /// From lists of pairs and triples, or from strings with spaces between the numbers.
    pub fn of(frame: &Node) -> Result<Option<Self>, Diagnostic> {
        if !frame.has("triangles") {
            return Ok(None);
        }
        let [vertices, on_page, triangles] = MESH_KEYS.map(|key| {
            let numbers = match frame.get(key).ok_or_else(|| missing(key))? {
                Node::Text(text) => text.split_whitespace().map(|word| word.parse().ok()).collect(),
                Node::List(rows) => numbers_of_rows(rows),
                _ => None,
            };
            numbers.ok_or_else(|| fault!("`{key}` holds something other than numbers; export the atlas again"))
        });
        Ok(Some(Self([vertices?, on_page?, triangles?])).filter(|mesh| !mesh.0[2].is_empty()))
    }

    fn checked(self) -> Result<Mesh, Diagnostic> {
        let [vertices, on_page, indexes] = self.0;
        let ((triples, rest), count) = (indexes.as_chunks::<3>(), (vertices.len() / 2).min(1 << 16));
        let is_index = |index: &f64| index.fract() == 0.0 && (0.0..count as f64).contains(index);
        if vertices.len() != on_page.len() || !rest.is_empty() || !indexes.iter().all(is_index) {
            return Err("its `triangles`, `vertices` and `verticesUV` do not agree; export the atlas again".into());
        }
        // Some tools let a vertex stand a little outside, or between two pixels.
        let points = |numbers: Vec<f64>| -> Result<Vec<[u32; 2]>, Diagnostic> {
            numbers
                .as_chunks()
                .0
                .iter()
                .map(|pair: &Pair| lengths("vertex", pair.map(|part| part.round().max(0.0))))
                .collect()
        };
        let triangles = triples.iter().map(|triple| triple.map(|index| index as u16)).collect();
        Ok(Mesh { vertices: points(vertices)?, vertices_uv: points(on_page)?, triangles })
    }
}

fn numbers_of_rows(rows: &[Node]) -> Option<Vec<f64>> {
    let mut numbers = Vec::new();
    for row in rows {
        let Node::List(row) = row else { return None };
        for value in row {
            let Node::Number(number) = value else { return None };
            numbers.push(*number);
        }
    }
    Some(numbers)
}

/// A mesh without a rectangle of its own is welded pieces.
pub(super) fn add(
    region: &mut AtlasImage,
    pieces: &[RawPiece],
    mesh: Option<RawMesh>,
    oddities: &mut Vec<String>,
) -> Result<(), Diagnostic> {
    let mut checked = Vec::with_capacity(pieces.len());
    for piece in pieces {
        let ([x, y], [w, h]) = (lengths("piece's position", piece.position)?, lengths("piece's size", piece.size)?);
        let [crop_x, crop_y] = lengths("piece's offset", piece.offset)?;
        checked.push(Piece { x, y, w, h, crop_x, crop_y });
    }
    match mesh.filter(|_| pieces.is_empty()).map(RawMesh::checked) {
        Some(mesh) if region.w == 0 || region.h == 0 => checked = pieces_of(&mesh?)?,
        Some(Ok(mesh)) => region.mesh = Some(mesh),
        Some(Err(_)) => oddities.push("a mesh is damaged, so the whole rectangle is taken".into()),
        None => {}
    }
    let Some(crop) = checked.iter().map(Piece::crop).reduce(Rect::union) else { return Ok(()) };
    let canvas = Size::new(region.src_w, region.src_h);
    if !Size::new(crop.right(), crop.bottom()).fits(canvas) {
        return Err(fault!("its pieces do not fit its untrimmed size of {canvas}; correct one"));
    }
    *region = AtlasImage::new(String::new(), 0, 0, 0, canvas, crop);
    region.set_pieces(checked);
    Ok(())
}

/// The box around each triangle, which lies inside its piece.
fn pieces_of(mesh: &Mesh) -> Result<Vec<Piece>, Diagnostic> {
    let mut pieces = Vec::with_capacity(mesh.triangles.len());
    for triangle in &mesh.triangles {
        let [crop, on_page] = [&mesh.vertices, &mesh.vertices_uv].map(|points| {
            let [a, b, c] =
                triangle.map(|index| points[usize::from(index)]).map(|[x, y]| Rect::new(x, y, Size::default()));
            a.union(b).union(c)
        });
        if crop.size() != on_page.size() {
            return Err("it has no rectangle, and its mesh is turned or stretched; export it with its rectangle".into());
        }
        pieces.push(Piece::new(on_page.x, on_page.y, crop));
    }
    Ok(pieces)
}

/// The pixels that drawing its shapes is worth, for the limit on a file.
pub(super) fn work(region: &AtlasImage) -> u64 {
    // A triangle costs a step for each row, and one for each word of it.
    let rows = |mesh: &Mesh, triangle: &[u16; 3]| {
        let [a, b, c] = triangle.map(|index| mesh.vertices_uv[usize::from(index)][1]);
        u64::from(a.max(b).max(c) - a.min(b).min(c))
    };
    let of_mesh: u64 =
        region.mesh.iter().flat_map(|mesh| mesh.triangles.iter().map(|triangle| rows(mesh, triangle))).sum();
    let of_pieces: u64 = region.pieces.iter().map(|piece| piece.crop().size().area()).sum();
    of_mesh * u64::from(region.w / 64 + 4) + of_pieces / 4
}
