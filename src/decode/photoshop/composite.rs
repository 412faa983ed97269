//! Decodes the composite, which is the picture of all visible layers that Photoshop stores after them.

use super::channels::read_rows;
use super::document::{Colours, Document};
use crate::decode::guard::transparent_image;
use crate::model::{Diagnostic, Image, Size};

/// The index of alpha among the bytes of a pixel.
pub(super) const ALPHA_BYTE: usize = 3;
/// How far rounding and dithering can take a colour below what its share of white allows.
const MATTE_ERROR: u8 = 8;

impl Document {
    /// Decodes the composite of this document, which was parsed from `file`.
    pub(super) fn decode_composite(&self, file: &[u8]) -> Result<Image, Diagnostic> {
        let Size { w, h } = self.size;
        let colour_channels = self.colour_channels();
        let used_rows = h * (colour_channels as u32 + u32::from(self.has_transparency));
        let mut image = transparent_image(self.size)?;
        let all_channels = Size::new(w, h * self.composite_channels);
        read_rows(&file[self.composite.clone()], self.storage, all_channels, 0..used_rows, |row, samples| {
            let channel = (row / h) as usize;
            let byte = if channel < colour_channels { channel } else { ALPHA_BYTE };
            set_channel(image.row_mut(row % h), byte, samples);
        })?;

        let pixels = bytemuck::cast_slice_mut::<_, [u8; 4]>(&mut image.pixels);
        // Some other programs mix no white in. That shows in a pixel which is too dark for its transparency.
        let is_too_dark = |pixel: &[u8; 4]| {
            pixel[..colour_channels].iter().any(|&colour| colour.saturating_add(MATTE_ERROR) < 255 - pixel[ALPHA_BYTE])
        };
        let has_matte = self.has_transparency && !pixels.iter().any(is_too_dark);
        let own_colour = |[red, green, blue]: [u8; 3], alpha| {
            if has_matte { without_matte([red, green, blue], alpha) } else { [red, green, blue, alpha] }
        };
        for pixel in pixels {
            let [first, green, blue, stored_alpha] = *pixel;
            let alpha = if self.has_transparency { stored_alpha } else { 255 };
            *pixel = match &self.colours {
                Colours::Rgb => own_colour([first, green, blue], alpha),
                Colours::Grey => own_colour([first; 3], alpha),
                Colours::Indexed { transparent_index, .. } if *transparent_index == Some(first.into()) => [0; 4],
                Colours::Indexed { palette, .. } => {
                    let entry = |channel: usize| file[palette.start + 256 * channel + usize::from(first)];
                    [entry(0), entry(1), entry(2), alpha]
                }
            };
        }
        Ok(image)
    }
}

/// Writes one byte of each pixel of a row.
pub(super) fn set_channel(row: &mut [u32], byte: usize, samples: &[u8]) {
    for (pixel, &sample) in bytemuck::cast_slice_mut::<_, [u8; 4]>(row).iter_mut().zip(samples) {
        pixel[byte] = sample;
    }
}

/// Takes out the white that Photoshop mixes into the translucent pixels of a composite.
fn without_matte(colour: [u8; 3], alpha: u8) -> [u8; 4] {
    let unmixed = |channel: u8| {
        let own_share = u32::from(channel.saturating_sub(255 - alpha));
        ((own_share * 255 + u32::from(alpha / 2)) / u32::from(alpha)) as u8
    };
    let [red, green, blue] = match alpha {
        0 => [0; 3],
        255 => colour,
        _ => colour.map(unmixed),
    };
    [red, green, blue, alpha]
}
