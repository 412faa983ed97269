//! Godot's resources for a mesh and for a hit area, inside the file of their sprite.

use std::fmt::{self, Write};

use crate::export::shapes::write_flat;
use crate::export::text::separated;
use crate::model::{Atlas, AtlasImage, HitShape, Mesh};

/// The engine's flags for a surface of version 2 with positions in 2D, texture coordinates and indexes.
const SURFACE_FORMAT: u64 = 1 << 35 | 1 << 25 | 1 << 12 | 1 << 4 | 1;
/// Godot's number for the primitive type of a list of triangles.
const TRIANGLES: u32 = 3;

/// Writes a mesh as the sub-resource `mesh`. It is an ArrayMesh as Godot saves one, with buffers as the GPU takes them.
pub(super) fn write_mesh(out: &mut String, mesh: &Mesh, image: &AtlasImage, page: &Atlas) -> fmt::Result {
    let AtlasImage { src_w, src_h, .. } = image;
    let indexes: Vec<_> = mesh.triangles.as_flattened().iter().map(|index| index.to_le_bytes()).collect();
    out.push_str("[sub_resource type=\"ArrayMesh\" id=\"mesh\"]\n_surfaces = [{\n\"2d\": true,\n");
    // Godot culls by this box without the sprite's offset, so it must hold the image wherever its origin is.
    writeln!(out, "\"aabb\": AABB(-{src_w}, -{src_h}, 0, {}, {}, 0),", 2 * src_w, 2 * src_h)?;
    write_bytes(out, "attribute_data", &float_bytes(&mesh.vertices_uv, [page.w, page.h]))?;
    writeln!(out, "\"format\": {SURFACE_FORMAT},\n\"index_count\": {},", indexes.len())?;
    write_bytes(out, "index_data", &indexes)?;
    writeln!(out, "\"primitive\": {TRIANGLES},\n\"uv_scale\": Vector4(0, 0, 0, 0),")?;
    write_bytes(out, "vertex_data", &float_bytes(&mesh.vertices, [1, 1]))?;
    writeln!(out, "\"vertex_count\": {}\n}}]\n", mesh.vertices.len())
}

/// The bytes of each coordinate of the points as a float, after dividing it by the divisor for its axis.
fn float_bytes(points: &[[u32; 2]], divisors: [u32; 2]) -> Vec<[u8; 4]> {
    let mut floats = Vec::with_capacity(2 * points.len());
    for &[x, y] in points {
        floats.push((x as f32 / divisors[0] as f32).to_le_bytes());
        floats.push((y as f32 / divisors[1] as f32).to_le_bytes());
    }
    floats
}

/// Writes a key of a surface whose value is a PackedByteArray.
fn write_bytes<const N: usize>(out: &mut String, key: &str, values: &[[u8; N]]) -> fmt::Result {
    write!(out, "\"{key}\": PackedByteArray(")?;
    write_flat(out, ", ", values)?;
    out.write_str("),\n")
}

/// Writes points as a PackedVector2Array.
fn write_points(out: &mut String, points: &[[i32; 2]]) -> fmt::Result {
    out.push_str("PackedVector2Array(");
    write_flat(out, ", ", points)?;
    out.write_char(')')
}

/// Writes the convex parts of a hit area as the sub-resources `hit_1`, `hit_2` and so on.
pub(super) fn write_convex_parts(out: &mut String, hit_area: &HitShape) -> fmt::Result {
    for (number, part) in (1..).zip(&hit_area.convex) {
        write!(out, "[sub_resource type=\"ConvexPolygonShape2D\" id=\"hit_{number}\"]\npoints = ")?;
        write_points(out, part)?;
        out.push_str("\n\n");
    }
    Ok(())
}

/// Writes a texture's metadata for a hit area: its outlines, and the list of the sub-resources of its convex parts.
pub(super) fn write_hit_area_metadata(out: &mut String, hit_area: &HitShape) -> fmt::Result {
    out.push_str("metadata/hit_outlines = [");
    separated(out, ", ", &hit_area.outlines, |out, outline| write_points(out, outline))?;
    out.push_str("]\nmetadata/hit_shapes = [");
    separated(out, ", ", 1..=hit_area.convex.len(), |out, number| write!(out, "SubResource(\"hit_{number}\")"))?;
    out.write_str("]\n")
}
