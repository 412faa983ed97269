//! Turns a picture upright, as the Exif data of its file asks.

use super::guard::transparent_image;
use crate::model::{Diagnostic, Image, Size};

/// How the stored pixels of a file become the upright picture: first the flips, and then the swap of the axes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Orientation {
    flips_x: bool,
    flips_y: bool,
    swaps_axes: bool,
}

impl Orientation {
    /// Reads the orientation in Exif data. Data that is malformed or has none leaves the picture as it is.
    pub(super) fn from_exif(exif: &[u8]) -> Self {
        let value = orientation_value(exif).unwrap_or(1);
        Self {
            flips_x: matches!(value, 2 | 3 | 7 | 8),
            flips_y: matches!(value, 3 | 4 | 6 | 7),
            swaps_axes: matches!(value, 5..=8),
        }
    }

    pub(super) fn is_upright(self) -> bool {
        self == Self::default()
    }

    pub(super) fn upright_size(self, stored: Size) -> Size {
        stored.rotated_if(self.swaps_axes)
    }

    /// Makes an upright copy of an image.
    pub(super) fn turn_upright(self, stored: &Image) -> Result<Image, Diagnostic> {
        let Size { w, h } = stored.size;
        let mut upright = transparent_image(self.upright_size(stored.size))?;
        for stored_y in 0..h {
            let y = if self.flips_y { h - 1 - stored_y } else { stored_y };
            for (stored_x, &pixel) in (0..).zip(stored.row(stored_y)) {
                let x = if self.flips_x { w - 1 - stored_x } else { stored_x };
                let index = if self.swaps_axes { x * h + y } else { y * w + x };
                upright.pixels[index as usize] = pixel;
            }
        }
        Ok(upright)
    }
}

/// Finds the number from 1 to 8 that states the orientation, in the first directory of the data.
fn orientation_value(exif: &[u8]) -> Option<usize> {
    const ORIENTATION_TAG: usize = 0x112;
    const ENTRY_BYTES: usize = 12;
    let is_big_endian = match exif.get(..4)? {
        b"MM\0*" => true,
        b"II*\0" => false,
        _ => return None,
    };
    let number_at = |offset: usize, length: usize| {
        let bytes = exif.get(offset..)?.get(..length)?.iter();
        let append = |number: usize, &byte: &u8| number << 8 | usize::from(byte);
        Some(if is_big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) })
    };
    let directory = number_at(4, 4)?;
    for index in 0..number_at(directory, 2)? {
        let entry = directory + 2 + index * ENTRY_BYTES;
        if number_at(entry, 2)? == ORIENTATION_TAG {
            return number_at(entry + 8, 2);
        }
    }
    None
}

#[cfg(feature = "images")]
impl Orientation {
    /// The orientation of a picture whose rows, or the pixels in them, are stored in reverse.
    pub(super) fn flipped(flips_x: bool, flips_y: bool) -> Self {
        Self { flips_x, flips_y, swaps_axes: false }
    }
}
