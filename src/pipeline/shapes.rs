//! A sprite's pieces, mesh and hit area as the description has them.

use crate::config::{Hit, Shapes};
use crate::model::{AtlasImage, HitShape, Mesh, Piece, Rect};
use crate::pack::SpriteLocation;
use crate::shape::polygon::{self, Outline};
use crate::sprite::Sprite;

/// `windows` and `homes` are those of the sprite's parts.
pub(super) fn add(
    image: &mut AtlasImage,
    sprite: &Sprite,
    shapes: &Shapes,
    windows: &[Rect],
    homes: &[SpriteLocation],
) {
    if windows.len() > 1 {
        let piece = |(window, home): (&Rect, &SpriteLocation)| {
            Piece::new(home.placement.x, home.placement.y, window.out_of(sprite.crop))
        };
        image.set_pieces(windows.iter().zip(homes).map(piece).collect());
    }
    if let Some(outline) = &sprite.mesh {
        image.mesh = Some(if image.pieces.is_empty() { placed(outline, image) } else { polygon::weld(&image.pieces) });
    }
    image.hit_area = hit_area(sprite, &shapes.hit);
}

fn placed(outline: &Outline, image: &AtlasImage) -> Mesh {
    let in_crop = outline.vertices.iter().map(|point| point.map(|part| part as u32));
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

fn hit_area(sprite: &Sprite, hit: &Hit) -> Option<HitShape> {
    let Hit::Points(points) = hit else { return sprite.hit_area.as_deref().cloned() };
    let ratios = sprite.ratios();
    let scaled = points.iter().map(|point| [0, 1].map(|axis| (f64::from(point[axis]) * ratios[axis]).round() as i32));
    Some(polygon::drawn_hit_area(scaled.collect()))
}
