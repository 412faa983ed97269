//! Decides which pieces, mesh and hit area a sprite gets, from its rules and the options of its atlas.

use std::sync::Arc;

use super::{Options, SpriteSettings};
use crate::model::{Diagnostic, HitArea, Point, diagnostic};
use crate::shape::polygon;
use crate::support::limits;

/// Where a sprite's hit area comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum HitSource {
    /// It is traced from the sprite's alpha. With `HitArea::None` there is no hit area.
    Traced(HitArea),
    /// The user has listed the corners of each of its parts, in pixels of the untrimmed source.
    Parts(Arc<[Vec<Point>]>),
}

impl HitSource {
    /// Fails if the user's points are too few, too many or too far out, or if the outline of a part crosses itself.
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        let Self::Parts(parts) = self else { return Ok(()) };
        let points = parts.concat();
        let most_points = limits::HIT_POINTS;
        let reach = limits::IMAGE_SIDE;
        let is_too_far = points.as_flattened().iter().any(|coordinate| coordinate.unsigned_abs() > reach);
        if parts.iter().any(|part| part.len() < 3) || !(3..=most_points).contains(&points.len()) || is_too_far {
            return Err(diagnostic!(
                InvalidValue,
                "expected a hit area of 3 to {most_points} points, each within {reach} pixels of the corner, and at \
                least 3 in each part"
            ));
        }
        if !parts.iter().all(|part| polygon::is_simple(&polygon::without_repeats(part.clone()))) {
            return Err(diagnostic!(
                InvalidValue,
                "the hit area's line crosses or touches itself; list its points in order around it"
            ));
        }
        Ok(())
    }
}

/// The shapes that one sprite gets.
pub(crate) struct Shapes {
    /// The pixels that one more piece must save, or `None` if the sprite is not cut into pieces.
    pub piece_cost: Option<u32>,
    /// The pixels that one more vertex must save, or `None` if the sprite gets no mesh.
    pub vertex_cost: Option<u32>,
    pub hit: HitSource,
    /// Alpha above this is solid when the hit area is traced.
    pub hit_threshold: u8,
}

impl Shapes {
    /// The shapes of a sprite: as its own settings say, and else as the options do.
    pub fn of(options: &Options, sprite: &SpriteSettings) -> Self {
        let own = &sprite.shapes;
        // An engine draws a nine-slice from its rectangle.
        let needs_rectangle = sprite.nine_slice.is_some();
        let has_pieces = !sprite.stays_whole() && own.pieces.unwrap_or(options.pieces);
        let has_mesh = !needs_rectangle && own.mesh.unwrap_or(options.mesh);
        Self {
            piece_cost: has_pieces.then(|| own.piece_cost.unwrap_or(options.piece_cost)),
            vertex_cost: has_mesh.then(|| own.vertex_cost.unwrap_or(options.vertex_cost)),
            hit: own.hit.clone().unwrap_or(HitSource::Traced(options.hit_area)),
            hit_threshold: own.hit_threshold.unwrap_or(options.hit_threshold),
        }
    }

    pub fn has_hit_area(&self) -> bool {
        self.hit != HitSource::Traced(HitArea::None)
    }
}
