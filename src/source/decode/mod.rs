//! Files of art to pixels: one module for each type of file.

mod png;

pub(crate) use png::{decode_png, png_size};

use crate::model::{Diagnostic, Size, fault};
use crate::support::{limits, names};

/// Whether a file of this name is one that can be decoded.
pub(crate) fn is_art(file_name: &str) -> bool {
    names::strip_png(file_name).is_some()
}

pub(crate) fn check_size(size: Size) -> Result<(), Diagnostic> {
    let limit = limits::IMAGE_SIDE;
    if size.area() == 0 {
        return Err(fault!("the image is {size} and has no pixels; give it at least one"));
    }
    if !size.fits(Size::new(limit, limit)) {
        return Err(fault!("the image is {size}, past the limit of {limit} pixels a side; make it smaller"));
    }
    Ok(())
}
