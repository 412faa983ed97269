//! Adds a sprite's pieces, mesh and hit area to its description.

use crate::config::{HitSource, Shapes};
use crate::model::{AtlasImage, HitShape, Mesh, Piece, Point, Rect};
use crate::pack::SpriteLocation;
use crate::shape::polygon::{self, TriangleMesh};
use crate::sprite::Sprite;

/// Gives `image` the shapes of its sprite. `windows` has the rectangle of each of the sprite's parts inside its crop,
/// and `locations` has the place of each on the page.
pub(super) fn add_to_image(
    image: &mut AtlasImage,
    sprite: &Sprite,
    shapes: &Shapes,
    windows: &[Rect],
    locations: &[SpriteLocation],
) {
    if windows.len() > 1 {
        let mut pieces = Vec::with_capacity(windows.len());
        for (window, location) in windows.iter().zip(locations) {
            pieces.push(Piece::new(location.placement.x, location.placement.y, window.offset_by(sprite.crop)));
        }
        image.set_pieces(pieces);
    }
    if let Some(outline) = &sprite.mesh {
        let mesh =
            if image.pieces.is_empty() { mesh_from_outline(outline, image) } else { polygon::weld(&image.pieces) };
        image.mesh = Some(mesh);
    }
    image.hit_area = hit_area(sprite, &shapes.hit);
}

/// Makes a mesh of an outline, whose vertices count from the corner of the crop. The mesh has each vertex both in the
/// untrimmed sprite and on the page.
fn mesh_from_outline(outline: &TriangleMesh, image: &AtlasImage) -> Mesh {
    let in_crop = outline.vertices.iter().map(|point| point.map(|coordinate| coordinate as u32));
    let on_page = |[x, y]: [u32; 2]| match image.rotation {
        0 => [image.x + x, image.y + y],
        90 => [image.x + image.crop_h - y, image.y + x],
        _ => [image.x + y, image.y + image.crop_w - x],
    };
    Mesh {
        vertices: in_crop.clone().map(|[x, y]| [image.crop_x + x, image.crop_y + y]).collect(),
        vertices_uv: in_crop.map(on_page).collect(),
        triangles: outline.triangles.clone(),
    }
}

/// The sprite's hit area: the points that the user has given, scaled, or else the one that was traced, if any.
fn hit_area(sprite: &Sprite, hit: &HitSource) -> Option<HitShape> {
    let HitSource::Parts(parts) = hit else { return sprite.hit_area.as_deref().cloned() };
    let ratios = sprite.ratios();
    let scaled = |point: &Point| [0, 1].map(|axis| (f64::from(point[axis]) * ratios[axis]).round() as i32);
    Some(polygon::drawn_hit_area(parts.iter().map(|part| part.iter().map(scaled).collect())))
}
