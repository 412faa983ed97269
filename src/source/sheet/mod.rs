//! Finding the sprites within one image.

pub(super) mod grid;
pub(super) mod islands;
pub(super) mod nine_patch;
