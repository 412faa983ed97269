//! The geometry of what is visible: rectangles that cover it, and polygons around it. It sees bits, and no colours.

pub(crate) mod cut;
mod mask;
pub(crate) mod polygon;

pub(crate) use mask::{Mask, visible_bits};
