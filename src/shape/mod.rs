//! The geometry of what is visible in a sprite: rectangles that cover it (`cut`), and polygons around it (`polygon`).
//! Both work on a [`Mask`] of one bit for each pixel, and see no colours.

pub(crate) mod cut;
mod mask;
pub(crate) mod polygon;

pub(crate) use mask::{Mask, visible_bits};
