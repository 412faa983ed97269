//! The texels of one block with their weights, and the selections of them that lines are fitted to.

use std::array::from_fn;

use super::lanes::Lanes;
use super::line::{Pins, Points};
use super::partitions::Mask;
use crate::encode::gpu::alpha::alpha_of;
use crate::encode::gpu::weights::{PLAIN_ALPHA_WEIGHT, alpha_weight, colour_weights};
use crate::model::Pixel;

pub(super) struct Texels {
    pub channels: [Lanes; 4],
    pub colour_weights: Lanes,
    pub alpha_weights: Lanes,
    pub clear: Mask,
    pub opaque: Mask,
}

impl Texels {
    /// `is_straight_colour` says that a texel's colour shows only as much as its alpha lets it.
    pub fn new(block: &[Pixel; 16], is_straight_colour: bool) -> Self {
        let with_alpha = |alpha: u8| {
            (0..16).fold(0, |mask: Mask, texel| mask | Mask::from(alpha_of(block[texel]) == alpha) << texel)
        };
        let channel = |channel: usize| {
            Lanes::new(from_fn(|texel| (i32::from_le(block[texel] as i32) >> (8 * channel) & 255) as f32))
        };
        let mut texels = Self {
            channels: from_fn(channel),
            colour_weights: Lanes::splat(1.0),
            alpha_weights: Lanes::splat(PLAIN_ALPHA_WEIGHT),
            clear: with_alpha(0),
            opaque: with_alpha(255),
        };
        if is_straight_colour && texels.opaque != Mask::MAX {
            let mut weights = [0.0; 16];
            colour_weights(block, 4, &mut weights);
            texels.colour_weights = Lanes::new(weights);
            texels.alpha_weights = Lanes::new(block.map(alpha_weight));
        }
        texels
    }

    /// The error of giving all texels of a subset the same alpha.
    pub fn error_of_flat_alpha(&self, subset: Mask, alpha: f32) -> f32 {
        let errors = self.channels[3] - alpha;
        (errors * errors * self.alpha_weights * Lanes::of_mask(subset)).sum()
    }

    /// The colours of a subset.
    pub fn colours(&self, subset: Mask) -> Points<'_, 3> {
        let weights = self.colour_weights * Lanes::of_mask(subset);
        Points { channels: from_fn(|channel| &self.channels[channel]), weights, alpha_weights: weights, pins: None }
    }

    /// All channels of a subset.
    ///
    /// Its clear and its opaque texels must lie on the endpoints, where each kind has only one colour. If alpha hardly
    /// varies, it costs less to make all the texels clear, or all opaque.
    pub fn colours_with_alpha(&self, subset: Mask) -> Points<'_, 4> {
        let inside = Lanes::of_mask(subset);
        let clear = self.clear & subset;
        let opaque = self.opaque & subset;
        let flat = |alpha| Pins { alphas: [Some(alpha); 2], is_free: Lanes::splat(1.0), is_last: Lanes::default() };
        let is_better_flat = |texels: Mask, alpha: f32| {
            texels == subset || self.error_of_flat_alpha(subset, alpha) < self.colour_variance(texels)
        };
        let pins = match (clear, opaque) {
            (0, 0) => None,
            (_, 0) if is_better_flat(clear, 0.0) => Some(flat(0.0)),
            (0, _) if is_better_flat(opaque, 255.0) => Some(flat(255.0)),
            _ => Some(Pins {
                alphas: [(clear != 0).then_some(0.0), (opaque != 0).then_some(255.0)],
                is_free: Lanes::of_mask(!(clear | opaque)),
                is_last: Lanes::of_mask(opaque),
            }),
        };
        let weights = self.colour_weights * inside;
        Points { channels: self.channels.each_ref(), weights, alpha_weights: self.alpha_weights * inside, pins }
    }

    /// One channel for a line of its own, and the other three. Only an opaque block may set a colour channel apart.
    pub fn split(&self, separate: usize) -> (Points<'_, 3>, Points<'_, 1>) {
        let mut colours = self.colours(Mask::MAX);
        let mut weights = self.alpha_weights;
        let mut alphas = [(self.clear != 0).then_some(0.0), (self.opaque != 0).then_some(255.0)];
        if separate < 3 {
            colours.channels[separate] = &self.channels[3];
            weights = self.colour_weights;
            alphas = [None; 2];
        }
        // On a line through alpha alone, the nearest point to a clear or an opaque texel is its endpoint anyway.
        let pins = Some(Pins { alphas, is_free: Lanes::splat(1.0), is_last: Lanes::default() });
        (colours, Points { channels: [&self.channels[separate]], weights, alpha_weights: weights, pins })
    }

    /// The error of giving some texels one colour.
    fn colour_variance(&self, texels: Mask) -> f32 {
        let weights = self.colour_weights * Lanes::of_mask(texels);
        let per_weight = 1.0 / weights.sum();
        let mut squares = Lanes::default();
        for &values in &self.channels[..3] {
            let offsets = values - (values * weights).sum() * per_weight;
            squares = squares + offsets * offsets;
        }
        (squares * weights).sum()
    }
}
