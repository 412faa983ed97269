//! The shapes that a sprite can have besides its rectangle: pieces, a mesh and a hit area. Coordinates are whole
//! pixels, with y down.

use super::{Rect, Size};

/// A point as `[x, y]`.
pub(crate) type Point = [i32; 2];

/// One of the rectangles that a sprite is stored as. It is never rotated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Piece {
    /// The left edge on the page.
    pub x: u32,
    /// The top edge on the page.
    pub y: u32,
    /// The width.
    pub w: u32,
    /// The height.
    pub h: u32,
    /// The left edge on the untrimmed image.
    pub crop_x: u32,
    /// The top edge on the untrimmed image.
    pub crop_y: u32,
}

impl Piece {
    /// The piece that stores the part `crop` of the untrimmed image at `x`, `y` on the page.
    pub(crate) fn new(x: u32, y: u32, crop: Rect) -> Self {
        Self { x, y, w: crop.w, h: crop.h, crop_x: crop.x, crop_y: crop.y }
    }

    /// The piece's rectangle on the untrimmed image.
    pub(crate) fn crop(&self) -> Rect {
        Rect::new(self.crop_x, self.crop_y, Size::new(self.w, self.h))
    }

    /// The piece's rectangle on the page.
    pub(crate) fn on_page(&self) -> Rect {
        Rect::new(self.x, self.y, Size::new(self.w, self.h))
    }
}

/// Triangles that cover every visible pixel of a sprite, and do not overlap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mesh {
    /// The vertices as `[x, y]`, in pixels of the untrimmed image.
    pub vertices: Vec<[u32; 2]>,
    /// The same vertices in pixels of the page.
    pub vertices_uv: Vec<[u32; 2]>,
    /// The triangles, each as three indexes of vertices that run clockwise on screen.
    pub triangles: Vec<[u16; 3]>,
}

/// A sprite's hit area, as polygons that run clockwise on the untrimmed image. Without a solid pixel it has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HitShape {
    /// One polygon for each island, which is a group of touching pixels.
    pub outlines: Vec<Vec<[i32; 2]>>,
    /// The same area in convex parts of at most 8 points.
    pub convex: Vec<Vec<[i32; 2]>>,
}
