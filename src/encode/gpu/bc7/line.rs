//! Fits a line between two endpoints to some channels of some texels, which is what every mode of BC7 stores.

use wide::f32x4;

use super::lanes::Lanes;
use super::modes::{Line, PBits, Precision};

/// A weight that no other error can outdo.
const DECISIVE: f32 = 1e12;
/// What is added to a divisor that may be zero.
const TINY: f32 = 1e-6;
/// A texel with less than this share of the highest weight pulls less at the first guess of a line's ends.
const FULL_PULL: f32 = 1.0 / 8.0;

/// The channels of both ends of a line.
pub(super) type Ends = [f32x4; 2];

/// A line that is still being improved.
#[derive(Clone, Copy, Default)]
pub(super) struct Fit {
    stored_ends: Ends,
    indexes: Lanes,
    /// The weighted sum of the squared errors.
    pub error: f32,
}

impl Fit {
    pub fn line(&self) -> Line {
        let [first, second] = self.stored_ends;
        let ends = Lanes([first, second, first, second]).to_bytes();
        Line { ends: [ends.as_chunks().0[0], ends.as_chunks().0[1]], indexes: self.indexes.to_bytes() }
    }
}

/// What keeps clear and opaque texels exact on a line whose last channel is alpha.
#[derive(Clone, Copy)]
pub(super) struct Pins {
    /// The alpha that each endpoint must have, if any.
    pub alphas: [Option<f32>; 2],
    /// 1 for each texel that may lie anywhere on the line, and 0 for one that must lie on an endpoint.
    pub is_free: Lanes,
    /// 1 for each texel that must lie on the second endpoint.
    pub is_last: Lanes,
}

/// The texels to fit: three channels of colour, those and alpha, or one channel alone.
pub(super) struct Points<'a, const N: usize> {
    pub channels: [&'a Lanes; N],
    /// The weights of the first three channels. They are 0 for the texels of other subsets.
    pub weights: Lanes,
    /// The weights of the fourth channel.
    pub alpha_weights: Lanes,
    pub pins: Option<Pins>,
}

impl<const N: usize> Points<'_, N> {
    /// A first guess at the ends: the span of the texels along their principal axis.
    pub fn rough_ends(&self) -> Ends {
        if N == 1 {
            return [f32x4::splat(self.channels[0].least()), f32x4::splat(self.channels[0].most())];
        }
        let weights = self.weights;
        let mean = Lanes::sums::<N>(|channel| *self.channels[channel] * weights) / weights.sum();
        let mut offsets = [Lanes::default(); N];
        for (channel, offset) in offsets.iter_mut().enumerate() {
            *offset = *self.channels[channel] - mean.as_array()[channel];
        }
        let mut products = [Lanes::default(); N];
        for row in 0..N {
            let weighted = offsets[row] * weights;
            for column in row..N {
                products[row].0[column] = (weighted * offsets[column]).column_sums();
                products[column].0[row] = products[row].0[column];
            }
        }
        let mut covariance = [f32x4::ZERO; N];
        for row in 0..N {
            covariance[row] = products[row].row_sums();
        }
        let axis = principal_axis(&covariance);

        let mut along = Lanes::default();
        for (offset, part) in offsets.into_iter().zip(axis.to_array()) {
            along = along + offset * part;
        }
        let pull = self.weights_of(N - 1);
        let along = along * (pull * (1.0 / FULL_PULL / pull.most())).clamp(0.0, 1.0);
        let first = mean + axis * along.least();
        let second = mean + axis * along.most();
        // Pins expect the lower alpha first.
        let mut ends = if axis.as_array()[3] < 0.0 { [second, first] } else { [first, second] };
        for (end, pin) in ends.iter_mut().zip(self.pinned_alphas()) {
            if let Some(alpha) = pin {
                *end = with_lane(*end, N - 1, alpha);
            }
        }
        ends
    }

    /// Fits a line, starting from [`Self::rough_ends`].
    pub fn fit(&self, rough_ends: Ends, precision: &Precision) -> Fit {
        self.fit_to_indexes(self.indexes(rough_ends, precision), precision)
    }

    /// Improves a line for as long as that helps, at most `rounds` times.
    pub fn refine(&self, mut fit: Fit, precision: &Precision, rounds: u32) -> Fit {
        for _ in 0..rounds {
            let next = self.fit_to_indexes(fit.indexes, precision);
            if next.error >= fit.error {
                break;
            }
            fit = next;
        }
        fit
    }

    #[inline(always)]
    fn weights_of(&self, channel: usize) -> Lanes {
        if channel == 3 { self.alpha_weights } else { self.weights }
    }

    #[inline(always)]
    fn pinned_alphas(&self) -> [Option<f32>; 2] {
        match &self.pins {
            Some(pins) if N != 3 => pins.alphas,
            _ => [None; 2],
        }
    }

    /// The index of the point on a line that is nearest to each texel.
    #[inline(always)]
    fn indexes(&self, [from, to]: Ends, precision: &Precision) -> Lanes {
        let last = precision.last_index;
        let steps = (to - from).to_array();
        let part = |channel: usize| (*self.channels[channel] - from.as_array()[channel]) * steps[channel];
        let mut along = part(0);
        let mut length = steps[0] * steps[0] + TINY;
        if N >= 3 {
            along = along + part(1) + part(2);
            length += steps[1] * steps[1] + steps[2] * steps[2];
        }
        if N < 4 {
            return (along * (last / length)).clamp(0.0, last).round();
        }
        let along = along * self.weights + part(3) * self.alpha_weights;
        let length = self.weights * length + self.alpha_weights * (steps[3] * steps[3]) + TINY;
        let indexes = (along * last / length).clamp(0.0, last).round();
        match &self.pins {
            Some(pins) => indexes * pins.is_free + pins.is_last * last,
            None => indexes,
        }
    }

    /// Finds the endpoints that suit these indexes best, and then the indexes that suit those.
    fn fit_to_indexes(&self, indexes: Lanes, precision: &Precision) -> Fit {
        let (stored_ends, ends) = self.least_squares(positions(indexes, precision)).quantise::<N>(precision);
        let indexes = self.indexes(ends, precision);
        let positions = positions(indexes, precision);
        // The decoder rounds halves up, and its values are in 64ths.
        let starts = (ends[0] + 1.0 / 128.0).to_array();
        let steps = (ends[1] - ends[0]).to_array();
        let squared_error = |channel: usize| {
            let error = (positions * steps[channel] + starts[channel]).round() - *self.channels[channel];
            error * error
        };
        let mut errors = squared_error(0);
        if N >= 3 {
            errors = errors + squared_error(1) + squared_error(2);
        }
        errors = errors * self.weights;
        if N == 4 {
            errors = errors + squared_error(3) * self.alpha_weights;
        }
        Fit { stored_ends, indexes, error: errors.sum() }
    }

    /// The best ends for texels at these positions on a line.
    #[inline(always)]
    fn least_squares(&self, positions: Lanes) -> Optimum {
        let powers = |weights: Lanes| {
            let weighted = weights * positions;
            Lanes::sums::<3>(|power| [weights, weighted, weighted * positions][power])
        };
        let of_colour = powers(self.weights);
        let of_alpha = if N == 4 { powers(self.alpha_weights) } else { of_colour };
        let [total, linear, square, _] = Lanes([of_colour, of_colour, of_colour, of_alpha]).transposed().0;
        let weighted = |channel: usize| *self.channels[channel] * self.weights_of(channel);
        let values = Lanes::sums::<N>(weighted);
        let moments = Lanes::sums::<N>(|channel| weighted(channel) * positions);

        // If all texels are in one place, the line has no slope.
        let spread = total * square - linear * linear;
        let has_slope = spread.simd_gt(total * total * 1e-5);
        let slope = has_slope & ((total * moments - linear * values) / spread);
        let start = (values - slope * linear) / total;
        let first_cost = (total - linear * 2.0 + square).fast_max(f32x4::ZERO) + 1e-3;
        let mut optimum =
            Optimum { ends: [start, start + slope], costs: [first_cost, square + 1e-3], mixed_cost: linear - square };
        for (end, pin) in self.pinned_alphas().into_iter().enumerate() {
            if let Some(alpha) = pin {
                optimum.pin(end, N - 1, alpha);
            }
        }
        optimum
    }
}

/// The best ends of a line, and what it costs to move them. In each channel, moving the first by `a` and the second by
/// `b` adds `costs[0] a² + 2 mixed_cost a b + costs[1] b²` to the error.
struct Optimum {
    ends: Ends,
    costs: [f32x4; 2],
    mixed_cost: f32x4,
}

impl Optimum {
    /// Fixes one channel of one end, and lets the other end make up for that.
    #[inline(always)]
    fn pin(&mut self, end: usize, channel: usize, value: f32) {
        let pinned = with_lane(self.ends[end], channel, value);
        self.ends[1 - end] -= (pinned - self.ends[end]) * self.mixed_cost / self.costs[1 - end];
        self.ends[end] = pinned;
        self.costs[end] = with_lane(self.costs[end], channel, DECISIVE);
        self.mixed_cost = with_lane(self.mixed_cost, channel, 0.0);
    }

    /// Rounds the ends to what a block can store. Returns them as they are stored, and as they are decoded.
    ///
    /// The second end makes up for the rounding of the first. Each row of the lanes tries one choice of P-bits.
    #[inline(always)]
    fn quantise<const N: usize>(&self, precision: &Precision) -> (Ends, Ends) {
        let (no, yes) = (f32x4::ZERO, f32x4::ONE);
        let coupling = self.mixed_cost / self.costs[1];
        if precision.p_bits == PBits::None {
            let nearest = |values: f32x4| {
                let (stored, decoded) = nearest(Lanes([values; 4]), Lanes::default(), 1.0, precision);
                (stored.0[0], decoded.0[0])
            };
            let (first_stored, first) = nearest(self.ends[0]);
            let (second_stored, second) = nearest(self.ends[1] - (first - self.ends[0]) * coupling);
            return ([first_stored, second_stored], [first, second]);
        }
        let first_bits = Lanes([no, yes, no, yes]);
        let second_bits = if precision.p_bits == PBits::PerLine { first_bits } else { Lanes([no, no, yes, yes]) };
        let (first_stored, first) = nearest(Lanes([self.ends[0]; 4]), first_bits, 2.0, precision);
        let first_move = first - self.ends[0];
        let (second_stored, second) =
            nearest(Lanes([self.ends[1]; 4]) - first_move * coupling, second_bits, 2.0, precision);
        let second_move = second - self.ends[1];

        let costs = first_move * (first_move * self.costs[0] + second_move * (self.mixed_cost * 2.0))
            + second_move * second_move * self.costs[1];
        let costs = costs.transposed().0[..N].iter().fold(no, |sum, &channel| sum + channel).to_array();
        let lower = usize::from(costs[1] < costs[0]);
        let upper = 2 + usize::from(costs[3] < costs[2]);
        let best = std::hint::select_unpredictable(costs[upper] < costs[lower], upper, lower);
        ([first_stored.0[best], second_stored.0[best]], [first.0[best], second.0[best]])
    }
}

/// The nearest values that end in these P-bits, as they are stored and as they are decoded. `step` is 2 if there are
/// P-bits, and else 1.
#[inline(always)]
fn nearest(values: Lanes, p_bits: Lanes, step: f32, precision: &Precision) -> (Lanes, Lanes) {
    let high_bits = values * (precision.narrowing / step) - p_bits * (1.0 / step);
    let stored = high_bits.clamp(0.0, precision.last_value).round() * step + p_bits;
    (stored, (stored * precision.widening - 0.499).round())
}

/// Where each index lies on its line, from 0 to 1.
#[inline(always)]
fn positions(indexes: Lanes, precision: &Precision) -> Lanes {
    (indexes * precision.index_step).round() * (1.0 / 64.0)
}

#[inline(always)]
fn with_lane(values: f32x4, lane: usize, value: f32) -> f32x4 {
    let mut values = values.to_array();
    values[lane] = value;
    f32x4::from_array(values)
}

/// The direction of the widest spread, as a vector of length 1, or of length 0 if there is no spread.
#[inline(always)]
fn principal_axis<const N: usize>(covariance: &[f32x4; N]) -> f32x4 {
    let variance = |channel: usize| covariance[channel].as_array()[channel];
    let mut widest = 0;
    for channel in 1..N {
        widest = std::hint::select_unpredictable(variance(channel) > variance(widest), channel, widest);
    }
    // The factor keeps the square of the result within the range of an `f32`.
    let mut axis = covariance[widest] * 1e-3;
    for _ in 0..2 {
        let parts = axis.to_array();
        axis = covariance[0] * parts[0];
        for channel in 1..N {
            axis += covariance[channel] * parts[channel];
        }
    }
    let [a, b, c, d] = (axis * axis).to_array();
    axis / ((a + c) + (b + d) + f32::MIN_POSITIVE).sqrt()
}
