//! Measures what a lossy file loses of a page.

use crate::model::{ALPHA, Image, Pixel, Rect};

/// The PSNR that a file without any loss gets, in place of infinity.
const MOST_PSNR: f64 = 99.0;

/// How far decoded pixels are from the exact ones, in premultiplied RGBA over the visible pixels.
#[derive(Clone, Copy, Default)]
pub(crate) struct Loss {
    /// The sum of the squared errors. Channels count from 0 to 255².
    squared_errors: u64,
    /// The number of channel values that were compared.
    samples: u64,
}

impl Loss {
    /// Measures the errors of `decoded`, wherever `exact` is not fully transparent.
    pub fn between(exact: &[Pixel], decoded: &[Pixel], are_premultiplied: bool) -> Self {
        let premultiplied = |pixel: Pixel| {
            let [red, green, blue, alpha] = pixel.to_ne_bytes().map(u64::from);
            let weight = if are_premultiplied { 255 } else { alpha };
            [red * weight, green * weight, blue * weight, 255 * alpha]
        };
        let mut loss = Self::default();
        for (&exact, &decoded) in exact.iter().zip(decoded).filter(|(exact, _)| *exact & ALPHA != 0) {
            for (a, b) in premultiplied(exact).into_iter().zip(premultiplied(decoded)) {
                loss.squared_errors += a.abs_diff(b).pow(2);
            }
            loss.samples += 4;
        }
        loss
    }

    /// Measures the errors inside one rectangle of a page.
    pub fn inside(rect: Rect, exact: &Image, decoded: &Image, are_premultiplied: bool) -> Self {
        let columns = rect.x as usize..rect.right() as usize;
        let mut loss = Self::default();
        for y in rect.y..rect.bottom() {
            loss.add(Self::between(
                &exact.row(y)[columns.clone()],
                &decoded.row(y)[columns.clone()],
                are_premultiplied,
            ));
        }
        loss
    }

    /// The loss of one GPU block as a single number. Its errors take at most 40 bits.
    pub fn to_bits(self) -> u64 {
        self.squared_errors << 16 | self.samples
    }

    /// Reads what [`Self::to_bits`] has made.
    pub fn from_bits(bits: u64) -> Self {
        Self { squared_errors: bits >> 16, samples: bits & 0xffff }
    }

    /// Adds the loss of other pixels to this one.
    pub fn add(&mut self, other: Self) {
        self.squared_errors += other.squared_errors;
        self.samples += other.samples;
    }

    /// The peak signal-to-noise ratio in dB, to one decimal. Higher is better.
    pub fn psnr(self) -> f64 {
        let peak = 255f64.powi(4) * self.samples as f64;
        ((100.0 * (peak / self.squared_errors as f64).log10()).round() / 10.0).min(MOST_PSNR)
    }
}
