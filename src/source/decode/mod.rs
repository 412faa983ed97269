//! Files of art to pixels: one module for each type of file.

mod png;

pub(crate) use png::{check_size, decode_png, png_size};
