//! The pixels that a block should show, and how far an encoding is from them.

use crate::encode::Encoding;
use crate::encode::gpu::alpha::alpha_of;
use crate::encode::gpu::weights::{PLAIN_ALPHA_WEIGHT, alpha_weight, colour_weights};
use crate::model::{Image, Pixel};

/// The error of one channel of one opaque texel that is off by one. Weights are whole numbers in this unit.
pub(super) const ERROR_UNIT: u64 = 32;

/// A summary of a block's pixels, which similar blocks are likely to share.
#[derive(Clone, Copy, Default)]
pub(super) struct Looks {
    /// The average of each channel.
    pub mean: [u8; 4],
    /// One bit for each texel, which is set if the sum of its channels is above the average.
    pub shape: u64,
}

/// One block that is being decided. It is set anew for each block, which saves allocations.
pub(super) struct Target {
    encoding: Encoding,
    pixels: Vec<Pixel>,
    colour_weights: Vec<f32>,
    /// The weight of each channel of each texel.
    weights: Vec<[i16; 4]>,
    /// What the block's own encoding has of [`Self::errors_at_ends`].
    allowed_at_ends: [u8; 3],
    looks: Looks,
}

impl Target {
    pub fn new(encoding: Encoding) -> Self {
        Self {
            encoding,
            pixels: Vec::new(),
            colour_weights: Vec::new(),
            weights: Vec::new(),
            allowed_at_ends: [0; 3],
            looks: Looks::default(),
        }
    }

    /// Takes on the `exact` pixels of a block, whose own encoding gives `decoded`.
    pub fn set(&mut self, exact: &Image, decoded: &[Pixel]) {
        let area = exact.pixels.len();
        self.pixels.clone_from(&exact.pixels);
        self.weights.clear();
        let whole = |weight: f32| (weight * ERROR_UNIT as f32 + 0.5) as i16;
        if self.encoding.is_straight_colour() && exact.pixels.iter().any(|&pixel| alpha_of(pixel) < 255) {
            self.colour_weights.resize(area, 0.0);
            colour_weights(&exact.pixels, exact.size.w as usize, &mut self.colour_weights);
            for (&colour, &pixel) in self.colour_weights.iter().zip(&exact.pixels) {
                self.weights.push([colour, colour, colour, alpha_weight(pixel)].map(whole));
            }
        } else {
            self.weights.resize(area, [1.0, 1.0, 1.0, PLAIN_ALPHA_WEIGHT].map(whole));
        }
        self.allowed_at_ends = self.errors_at_ends(decoded);
        self.looks = looks(&exact.pixels);
    }

    pub fn looks(&self) -> Looks {
        self.looks
    }

    /// The weighted sum of the squared errors. A weight is at most 128, so the narrow products do not overflow.
    pub fn error(&self, decoded: &[Pixel]) -> u32 {
        let exact: &[u8] = bytemuck::cast_slice(&self.pixels);
        let decoded: &[u8] = bytemuck::cast_slice(decoded);
        let mut sum = 0;
        for ((&exact, &decoded), &weight) in exact.iter().zip(decoded).zip(self.weights.as_flattened()) {
            let difference = i16::from(exact) - i16::from(decoded);
            sum += i32::from(difference * weight) * i32::from(difference);
        }
        sum as u32
    }

    /// Whether the clear and the opaque texels are no worse off than with the block's own encoding.
    pub fn keeps_ends_of_alpha(&self, decoded: &[Pixel]) -> bool {
        self.errors_at_ends(decoded).into_iter().zip(self.allowed_at_ends).all(|(error, allowed)| error <= allowed)
    }

    /// The most alpha that a clear texel gains, the most that an opaque one loses, and the most light that a clear one
    /// adds, as it does if colours are premultiplied.
    fn errors_at_ends(&self, decoded: &[Pixel]) -> [u8; 3] {
        let [mut gained, mut lost, mut light] = [0; 3];
        for (&exact, &decoded) in self.pixels.iter().zip(decoded) {
            let [red, green, blue, alpha] = decoded.to_ne_bytes();
            match alpha_of(exact) {
                0 => gained = gained.max(alpha),
                255 => lost = lost.max(255 - alpha),
                _ => {}
            }
            if self.encoding.premultiplied && exact == 0 {
                light = light.max(red).max(green).max(blue);
            }
        }
        [gained, lost, light]
    }
}

fn looks(pixels: &[Pixel]) -> Looks {
    let area = pixels.len() as u32;
    let mut sums = [0; 4];
    for pixel in pixels {
        for (sum, channel) in sums.iter_mut().zip(pixel.to_ne_bytes()) {
            *sum += u32::from(channel);
        }
    }
    let average = sums.iter().sum::<u32>() / area;
    let mut shape = 0;
    for pixel in pixels {
        let level: u32 = pixel.to_ne_bytes().into_iter().map(u32::from).sum();
        shape = shape << 1 | u64::from(level > average);
    }
    Looks { mean: sums.map(|sum| (sum / area) as u8), shape }
}
