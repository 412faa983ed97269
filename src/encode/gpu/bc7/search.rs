//! Chooses the mode and the partition of a block, by trying those that promise most.
//!
//! Every error here is a weighted sum of squares over the block.

use super::line::{Fit, Points};
use super::modes::{
    JointMode, Line, MODE_1, MODE_2, MODE_3, MODE_4_FINE_ALPHA, MODE_4_FINE_COLOUR, MODE_5, MODE_6, MODE_7, SplitMode,
};
use super::partitions::{Mask, subset};
use super::ranking::Ranking;
use super::texels::Texels;
use crate::model::Pixel;

/// The channel of alpha.
const ALPHA: usize = 3;
/// About the error that the coarse endpoints of modes 2 and 7 cause by themselves.
const COARSE_ERROR: f32 = 150.0;

/// How long the search goes on.
pub(super) struct Thoroughness {
    /// With no more error than this in one subset, a block is done.
    good_enough: f32,
    /// Above this error, an opaque block tries a line of its own for each colour channel.
    rotates_above: f32,
    /// How many partitions each mode tries.
    partitions: u32,
    /// How often the lines of the winner are fitted again.
    refinements: u32,
}

pub(super) const USUAL: Thoroughness =
    Thoroughness { good_enough: 32.0, rotates_above: 1000.0, partitions: 1, refinements: 1 };
pub(super) const THOROUGH: Thoroughness =
    Thoroughness { good_enough: 4.0, rotates_above: 4.0, partitions: 6, refinements: 4 };

/// A mode with its partition, or with the channel that it sets apart.
#[derive(Clone, Copy)]
enum Choice {
    Opaque(&'static JointMode, usize),
    WithAlpha(&'static JointMode, usize),
    Split(&'static SplitMode, usize),
}

/// The search for one block, with the best encoding so far.
struct Search<'a> {
    texels: &'a Texels,
    thoroughness: &'a Thoroughness,
    choice: Choice,
    /// A line for each subset, or those of colour and of alpha.
    fits: [Fit; 3],
    error: f32,
}

/// Encodes a block. `is_straight_colour` says that a texel's colour shows only as much as its alpha lets it.
pub(super) fn encode(block: &[Pixel; 16], is_straight_colour: bool, thoroughness: &Thoroughness) -> [u8; 16] {
    if block.iter().all(|&pixel| pixel == block[0]) {
        return solid(block[0]);
    }
    let texels = &Texels::new(block, is_straight_colour);
    let choice = Choice::WithAlpha(&MODE_6, 0);
    let mut search = Search { texels, thoroughness, choice, fits: Default::default(), error: f32::MAX };
    search.run();
    search.finish()
}

/// Encodes a block of one colour exactly. A third of the way between two neighbours, 7 bits reach every value.
fn solid(pixel: Pixel) -> [u8; 16] {
    let [red, green, blue, alpha] = pixel.to_ne_bytes();
    let widened = |end: u8| u32::from(end << 1 | end >> 6);
    let firsts = [red, green, blue, 0].map(|value| value >> 1);
    let seconds = [red, green, blue, 0].map(|value| {
        let first = value >> 1;
        let is_exact = |&second: &u8| (43 * widened(first) + 21 * widened(second) + 32) >> 6 == u32::from(value);
        [first, (first + 1).min(127), first.saturating_sub(1)].into_iter().find(is_exact).unwrap_or(first)
    });
    let colour = Line { ends: [firsts, seconds], indexes: [1; 16] };
    MODE_5.pack(ALPHA, &colour, &Line { ends: [[alpha; 4]; 2], indexes: [0; 16] })
}

impl Search<'_> {
    fn run(&mut self) {
        let is_opaque = self.texels.opaque == Mask::MAX;
        self.try_with_alpha(&MODE_6, 0);
        if !is_opaque && self.error > self.thoroughness.good_enough {
            self.try_split(ALPHA);
        }
        if self.error <= self.thoroughness.good_enough {
            return;
        }
        if self.texels.clear == 0 {
            self.try_opaque_partitions();
        }
        if !is_opaque {
            self.try_partitions_with_alpha();
        } else if self.error > self.thoroughness.rotates_above {
            for channel in 0..ALPHA {
                self.try_split(channel);
            }
        }
    }

    /// Tries the modes that have no alpha. They also suit a block that is nearly opaque.
    fn try_opaque_partitions(&mut self) {
        let alpha_error = self.texels.error_of_flat_alpha(Mask::MAX, 255.0);
        if alpha_error > self.error / 2.0 {
            return;
        }
        let [red, green, blue, _] = self.texels.channels;
        let ranking = Ranking::<3, 3>::new([red, green, blue], self.texels.colour_weights);
        let mut estimates = ranking.estimates::<2>(0.02);
        for _ in 0..self.thoroughness.partitions {
            let Some(partition) = estimates.take_best(self.error - alpha_error) else { break };
            // Mode 3 has finer endpoints but fewer indexes, which seldom pays where the error is large.
            let tries_both = self.error < 400.0 * self.thoroughness.partitions as f32;
            let modes: &[&JointMode] = if tries_both { &[&MODE_1, &MODE_3] } else { &[&MODE_1] };
            self.try_opaque::<2>(modes, partition, alpha_error);
        }
        if self.error < 3.0 * COARSE_ERROR {
            return;
        }
        let mut estimates = ranking.estimates::<3>(0.04);
        for _ in 0..self.thoroughness.partitions {
            let Some(partition) = estimates.take_best(self.error - alpha_error - COARSE_ERROR) else { break };
            self.try_opaque::<3>(&[&MODE_2], partition, alpha_error);
        }
    }

    fn try_partitions_with_alpha(&mut self) {
        if self.error < 2.0 * COARSE_ERROR {
            return;
        }
        // The estimate has one weight for all channels of a texel. So it is rough, and gets a generous limit.
        let [red, green, blue, alpha] = self.texels.channels;
        let ranking = Ranking::<4, 4>::new([red, green, blue, alpha * 1.25], self.texels.colour_weights + 0.03);
        let mut estimates = ranking.estimates::<2>(0.05);
        for _ in 0..self.thoroughness.partitions {
            let Some(partition) = estimates.take_best(3.0 * self.error) else { break };
            self.try_with_alpha(&MODE_7, partition);
        }
    }

    fn try_with_alpha(&mut self, mode: &'static JointMode, partition: usize) {
        let mut fits = [Fit::default(); 2];
        let mut error = 0.0;
        for (index, fit) in fits.iter_mut().enumerate().take(mode.subsets) {
            let points = self.texels.colours_with_alpha(subset(mode.subsets, partition, index).texels);
            *fit = points.fit(points.rough_ends(), &mode.precision);
            error += fit.error;
            if error >= self.error {
                return;
            }
        }
        self.offer(Choice::WithAlpha(mode, partition), fits, error);
    }

    fn try_opaque<const SUBSETS: usize>(&mut self, modes: &[&'static JointMode], partition: usize, alpha_error: f32) {
        let mut fits = [[Fit::default(); SUBSETS]; 2];
        for index in 0..SUBSETS {
            let points = self.texels.colours(subset(SUBSETS, partition, index).texels);
            let ends = points.rough_ends();
            for (mode, fits) in modes.iter().zip(&mut fits) {
                fits[index] = points.fit(ends, &mode.precision);
            }
        }
        for (mode, fits) in modes.iter().zip(fits) {
            let error = fits.iter().fold(alpha_error, |sum, fit| sum + fit.error);
            self.offer(Choice::Opaque(mode, partition), fits, error);
        }
    }

    /// Tries the modes that give the channel `separate` a line of its own.
    fn try_split(&mut self, separate: usize) {
        let (colours, alphas) = self.texels.split(separate);
        let colour_ends = colours.rough_ends();
        let alpha_ends = alphas.rough_ends();
        for mode in [&MODE_5, &MODE_4_FINE_ALPHA, &MODE_4_FINE_COLOUR] {
            let alpha = alphas.fit(alpha_ends, &mode.alpha);
            if alpha.error < self.error {
                let colour = colours.fit(colour_ends, &mode.colour);
                self.offer(Choice::Split(mode, separate), [colour, alpha], colour.error + alpha.error);
            }
        }
    }

    /// Keeps an encoding if it is the best so far.
    fn offer<const LINES: usize>(&mut self, choice: Choice, fits: [Fit; LINES], error: f32) {
        if error < self.error {
            self.choice = choice;
            self.fits[..LINES].copy_from_slice(&fits);
            self.error = error;
        }
    }

    /// Refines the best encoding, and returns its bytes.
    fn finish(&self) -> [u8; 16] {
        let texels = self.texels;
        match self.choice {
            Choice::Opaque(mode, partition) => self.finish_joint(mode, partition, |mask| texels.colours(mask)),
            Choice::WithAlpha(mode, partition) => {
                self.finish_joint(mode, partition, |mask| texels.colours_with_alpha(mask))
            }
            Choice::Split(mode, separate) => {
                let (colours, alphas) = texels.split(separate);
                let colour = colours.refine(self.fits[0], &mode.colour, self.thoroughness.refinements);
                let alpha = alphas.refine(self.fits[1], &mode.alpha, self.thoroughness.refinements);
                mode.pack(separate, &colour.line(), &alpha.line())
            }
        }
    }

    fn finish_joint<'a, const N: usize>(
        &self,
        mode: &JointMode,
        partition: usize,
        points_of: impl Fn(Mask) -> Points<'a, N>,
    ) -> [u8; 16] {
        let mut lines = [Line::default(); 3];
        let lines = &mut lines[..mode.subsets];
        for (index, line) in lines.iter_mut().enumerate() {
            let points = points_of(subset(mode.subsets, partition, index).texels);
            *line = points.refine(self.fits[index], &mode.precision, self.thoroughness.refinements).line();
        }
        mode.pack(partition, lines)
    }
}
