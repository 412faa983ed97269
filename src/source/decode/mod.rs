//! Files of art to pixels: one module for each type of file.

mod guard;
mod png;

#[cfg(feature = "cli")]
pub(crate) use guard::silence_guarded_panics;
pub(crate) use png::{decode_png, png_size};

use crate::model::{Diagnostic, Size, fault};
use crate::support::{limits, names};

/// Whether a file of this name is one that can be decoded.
pub(crate) fn is_art(file_name: &str) -> bool {
    names::strip_png(file_name).is_some()
}

/// What a file is by its first bytes, if it is a picture of a common type other than PNG.
pub(crate) fn other_picture_type(bytes: &[u8]) -> Option<&'static str> {
    let known: [(&[u8], &str); 5] = [
        (b"\xff\xd8\xff", "a JPEG"),
        (b"GIF8", "a GIF"),
        (b"RIFF", "a WebP"),
        (b"8BPS", "a Photoshop file"),
        (b"BM", "a BMP"),
    ];
    known.into_iter().find(|(magic, _)| bytes.starts_with(magic)).map(|(_, kind)| kind)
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
