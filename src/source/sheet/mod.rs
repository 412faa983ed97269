//! Finds the sprites within one image: the cells of a grid, islands of pixels, or the inside of a nine-patch.

pub(super) mod grid;
pub(super) mod islands;
pub(super) mod nine_patch;
