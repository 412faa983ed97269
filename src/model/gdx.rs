//! What a libGDX or Spine file said of a region, kept so that it can be written back as it was.

use super::{NineSlice, Rect, Size};

/// A region as a libGDX or Spine file states it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct GdxEntry {
    pub name: String,
    /// The region's number in its animation, or -1 for a region that is no frame.
    pub index: i32,
    /// The untrimmed size.
    pub canvas: Size,
    /// The part of the canvas that the file stored. Plain regions and Spine's meshes are drawn from this alone, so
    /// trimming must leave it whole.
    pub crop: Rect,
    /// The borders of a nine-patch as the file gives them, which may be negative or overlap.
    pub split: Option<[i32; 4]>,
    /// The padding of a nine-patch as the file gives it, which may be negative or overlap.
    pub pad: Option<[i32; 4]>,
    /// The nine-slice that `split` and `pad` were taken for.
    pub nine_slice: Option<NineSlice>,
    /// The keys and values that a game defines for itself.
    pub fields: Vec<(String, String)>,
}
