//! Regions that are not one rectangle: those that are cut into pieces, and meshes, whose bounding box a polygon packer
//! may fill with other sprites.

use super::field::FieldError;
use super::numbers::checked_lengths;
use super::raw::Pair;
use super::tree::Node;
use crate::model::{AtlasImage, Diagnostic, Mesh, Piece, Rect, Size, diagnostic};

/// One piece of a region, with unchecked numbers.
#[derive(Clone, Copy)]
pub(super) struct RawPiece {
    /// The piece's top left corner on the page.
    pub position: Pair,
    pub size: Pair,
    /// The piece's top left corner on the sprite's canvas.
    pub offset: Pair,
}

/// A mesh with unchecked numbers, each list flattened.
#[derive(Clone)]
pub(super) struct RawMesh {
    /// The x and y of each vertex on the sprite's canvas.
    vertices: Vec<f64>,
    /// The x and y of each vertex on the page.
    vertices_uv: Vec<f64>,
    /// Three indexes of vertices for each triangle.
    triangles: Vec<f64>,
}

impl RawMesh {
    /// Reads the keys `vertices`, `verticesUV` and `triangles` of a frame. There is no mesh if it has no triangle.
    pub fn read(frame: &Node) -> Result<Option<Self>, FieldError> {
        if !frame.has("triangles") {
            return Ok(None);
        }
        let mesh = Self {
            vertices: flat_numbers(frame, "vertices")?,
            vertices_uv: flat_numbers(frame, "verticesUV")?,
            triangles: flat_numbers(frame, "triangles")?,
        };
        Ok(if mesh.triangles.is_empty() { None } else { Some(mesh) })
    }

    /// Checks that the three lists agree, and rounds the vertices to whole pixels.
    fn validate(self) -> Result<Mesh, Diagnostic> {
        let (triangles, leftover) = self.triangles.as_chunks::<3>();
        // An index must fit a `u16`.
        let vertex_count = (self.vertices.len() / 2).min(1 << 16);
        let is_index = |index: &f64| index.fract() == 0.0 && (0.0..vertex_count as f64).contains(index);
        if self.vertices.len() != self.vertices_uv.len() || !leftover.is_empty() || !self.triangles.iter().all(is_index)
        {
            return Err(diagnostic!(
                InvalidDataFile,
                "its `triangles`, `vertices` and `verticesUV` do not agree; export the atlas again"
            ));
        }
        Ok(Mesh {
            vertices: rounded_vertices(&self.vertices)?,
            vertices_uv: rounded_vertices(&self.vertices_uv)?,
            triangles: triangles.iter().map(|triangle| triangle.map(|index| index as u16)).collect(),
        })
    }
}

/// All numbers under a key, from a list of lists or from a text with spaces between them.
fn flat_numbers(frame: &Node, key: &str) -> Result<Vec<f64>, FieldError> {
    let numbers = match frame.get(key).ok_or_else(|| FieldError::missing(key))? {
        Node::Text(text) => text.split_whitespace().map(|word| word.parse().ok()).collect(),
        Node::List(rows) => flatten_rows(rows),
        _ => None,
    };
    let error = || FieldError::new(format!("`{key}` holds something other than numbers"), "export the atlas again");
    numbers.ok_or_else(error)
}

/// The numbers of a list of lists in one row, or `None` if it holds anything else.
fn flatten_rows(rows: &[Node]) -> Option<Vec<f64>> {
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

/// Pairs up coordinates, and moves each to the nearest pixel that is not negative. Some tools let a vertex stand a
/// little outside, or between two pixels.
fn rounded_vertices(coordinates: &[f64]) -> Result<Vec<[u32; 2]>, Diagnostic> {
    let (pairs, _) = coordinates.as_chunks::<2>();
    pairs.iter().map(|pair| checked_lengths("vertex", pair.map(|value| value.round().max(0.0)))).collect()
}

/// Checks a region's pieces, or else its mesh, and adds them to it. A mesh on a region whose own rectangle is empty is
/// how some formats store pieces, so it becomes pieces again.
pub(super) fn add_pieces_or_mesh(
    region: &mut AtlasImage,
    raw_pieces: &[RawPiece],
    raw_mesh: Option<RawMesh>,
    oddities: &mut Vec<String>,
) -> Result<(), Diagnostic> {
    if !raw_pieces.is_empty() {
        let pieces = raw_pieces.iter().map(validate_piece).collect::<Result<_, _>>()?;
        return replace_with_pieces(region, pieces);
    }
    let Some(raw_mesh) = raw_mesh else { return Ok(()) };
    if region.w == 0 || region.h == 0 {
        return replace_with_pieces(region, pieces_of_mesh(&raw_mesh.validate()?)?);
    }
    match raw_mesh.validate() {
        Ok(mesh) => region.mesh = Some(mesh),
        Err(_) => oddities.push("a mesh is damaged, so the whole rectangle is taken".into()),
    }
    Ok(())
}

fn validate_piece(piece: &RawPiece) -> Result<Piece, Diagnostic> {
    let [x, y] = checked_lengths("piece's position", piece.position)?;
    let [w, h] = checked_lengths("piece's size", piece.size)?;
    let [crop_x, crop_y] = checked_lengths("piece's offset", piece.offset)?;
    Ok(Piece { x, y, w, h, crop_x, crop_y })
}

/// Makes a region consist of these pieces. It keeps only its canvas, and its crop becomes the box around the pieces.
fn replace_with_pieces(region: &mut AtlasImage, pieces: Vec<Piece>) -> Result<(), Diagnostic> {
    let Some(crop) = pieces.iter().map(Piece::crop).reduce(Rect::union) else { return Ok(()) };
    let canvas = Size::new(region.src_w, region.src_h);
    if !Size::new(crop.right(), crop.bottom()).fits(canvas) {
        return Err(diagnostic!(InvalidDataFile, "its pieces do not fit its untrimmed size of {canvas}; correct one"));
    }
    *region = AtlasImage::new(String::new(), 0, 0, 0, canvas, crop);
    region.set_pieces(pieces);
    Ok(())
}

/// Makes a piece of the bounding box of each triangle. That box lies inside the piece that the triangle came from.
fn pieces_of_mesh(mesh: &Mesh) -> Result<Vec<Piece>, Diagnostic> {
    let mut pieces = Vec::with_capacity(mesh.triangles.len());
    for &triangle in &mesh.triangles {
        let on_canvas = bounding_box(triangle, &mesh.vertices);
        let on_page = bounding_box(triangle, &mesh.vertices_uv);
        if on_canvas.size() != on_page.size() {
            return Err(diagnostic!(
                InvalidDataFile,
                "it has no rectangle, and its mesh is turned or stretched; export it with its rectangle"
            ));
        }
        pieces.push(Piece::new(on_page.x, on_page.y, on_canvas));
    }
    Ok(pieces)
}

fn bounding_box(triangle: [u16; 3], vertices: &[[u32; 2]]) -> Rect {
    let corners = triangle.map(|index| vertices[usize::from(index)]);
    let [a, b, c] = corners.map(|[x, y]| Rect::new(x, y, Size::default()));
    a.union(b).union(c)
}

/// Estimates the work of restoring a region's mesh and pieces, as a number of pixels, for the limit on a data file.
pub(super) fn cost_in_pixels(region: &AtlasImage) -> u64 {
    let mut triangle_rows = 0;
    if let Some(mesh) = &region.mesh {
        for &triangle in &mesh.triangles {
            triangle_rows += u64::from(bounding_box(triangle, &mesh.vertices_uv).h);
        }
    }
    // Each row of a triangle costs a few steps, and one more for each 64-bit word of the mask.
    let cost_per_row = u64::from(region.w / 64 + 4);
    let piece_area: u64 = region.pieces.iter().map(|piece| piece.crop().size().area()).sum();
    triangle_rows * cost_per_row + piece_area / 4
}
