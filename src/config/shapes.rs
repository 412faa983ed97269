//! Pieces, meshes and hit areas: what rules say of them, and what then holds for a sprite.

use std::sync::Arc;

use super::options::check_range;
use super::{Options, Rule, SpriteSettings};
use crate::model::{Diagnostic, HitArea, Point, fault};
use crate::shape::polygon;
use crate::support::limits;

/// Where a hit area comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Hit {
    Traced(HitArea),
    /// On the untrimmed source.
    Points(Arc<[Point]>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ShapeSettings {
    pub pieces: Option<bool>,
    pub piece_cost: Option<u32>,
    pub mesh: Option<bool>,
    pub vertex_cost: Option<u32>,
    pub hit: Option<Hit>,
    pub hit_threshold: Option<u8>,
}

impl ShapeSettings {
    pub(super) fn overlay(&mut self, later: &Self) {
        self.pieces = later.pieces.or(self.pieces);
        self.piece_cost = later.piece_cost.or(self.piece_cost);
        self.mesh = later.mesh.or(self.mesh);
        self.vertex_cost = later.vertex_cost.or(self.vertex_cost);
        self.hit = later.hit.clone().or(self.hit.take());
        self.hit_threshold = later.hit_threshold.or(self.hit_threshold);
    }

    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        for cost in [self.piece_cost, self.vertex_cost].into_iter().flatten() {
            check_range(cost, 0, limits::SHAPE_COST)?;
        }
        let Some(Hit::Points(points)) = &self.hit else { return Ok(()) };
        let (most, side) = (limits::HIT_POINTS, limits::IMAGE_SIDE);
        if !(3..=most).contains(&points.len()) || points.as_flattened().iter().any(|part| part.unsigned_abs() > side) {
            return Err(fault!("expected a hit area of 3 to {most} points, each within {side} pixels of the corner"));
        }
        if !polygon::is_simple(&polygon::without_repeats(points.to_vec())) {
            return Err("the hit area's line crosses or touches itself; list its points in order around it".into());
        }
        Ok(())
    }
}

/// What holds for one sprite.
pub(crate) struct Shapes {
    /// Each cost is there if the sprite gets that shape.
    pub piece_cost: Option<u32>,
    pub vertex_cost: Option<u32>,
    pub hit: Hit,
    pub hit_threshold: u8,
}

impl Shapes {
    pub fn of(options: &Options, sprite: &SpriteSettings) -> Self {
        // An engine draws a nine-slice from its rectangle.
        let (own, is_plain) = (&sprite.shapes, sprite.nine_slice.is_none());
        let has_pieces = is_plain && own.pieces.unwrap_or(options.pieces);
        let has_mesh = is_plain && own.mesh.unwrap_or(options.mesh);
        Self {
            piece_cost: has_pieces.then(|| own.piece_cost.unwrap_or(options.piece_cost)),
            vertex_cost: has_mesh.then(|| own.vertex_cost.unwrap_or(options.vertex_cost)),
            hit: own.hit.clone().unwrap_or(Hit::Traced(options.hit_area)),
            hit_threshold: own.hit_threshold.unwrap_or(options.hit_threshold),
        }
    }

    pub fn has_hit_area(&self) -> bool {
        self.hit != Hit::Traced(HitArea::None)
    }
}

/// Pieces, meshes and hit areas.
impl Rule {
    /// Whether the sprites are stored as several rectangles where that saves room.
    pub fn pieces(mut self, on: bool) -> Self {
        self.settings.shapes.pieces = Some(on);
        self
    }

    /// The pixels that one more piece must save.
    pub fn piece_cost(mut self, pixels: u32) -> Self {
        self.settings.shapes.piece_cost = Some(pixels);
        self
    }

    /// Whether the sprites get an outline to draw.
    pub fn mesh(mut self, on: bool) -> Self {
        self.settings.shapes.mesh = Some(on);
        self
    }

    /// The pixels that one more vertex of a mesh must save.
    pub fn vertex_cost(mut self, pixels: u32) -> Self {
        self.settings.shapes.vertex_cost = Some(pixels);
        self
    }

    /// The hit area that is traced from the alpha.
    pub fn hit_area(mut self, kind: HitArea) -> Self {
        self.settings.shapes.hit = Some(Hit::Traced(kind));
        self
    }

    /// A hit area of your own: points around it, in pixels of the untrimmed image.
    pub fn hit_points(mut self, points: impl IntoIterator<Item = [i32; 2]>) -> Self {
        self.settings.shapes.hit = Some(Hit::Points(points.into_iter().collect()));
        self
    }

    /// Alpha above this is solid when a hit area is traced.
    pub fn hit_threshold(mut self, alpha: u8) -> Self {
        self.settings.shapes.hit_threshold = Some(alpha);
        self
    }
}
