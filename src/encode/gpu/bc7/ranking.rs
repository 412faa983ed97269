//! Estimates which partitions suit a block, without fitting a line to any of them.
//!
//! The error of a subset is about the part of its variance that does not lie along one axis. That follows from its
//! moments, which are sums over its texels: of their weights, their channels, and the products of any two channels.

use std::array::from_fn;

use wide::f32x4;

use super::lanes::Lanes;
use super::partitions::{Mask, subset};

/// The moments of any subset of a block that has `N` channels. They fill `V` vectors.
pub(super) struct Ranking<const N: usize, const V: usize> {
    /// For each row of the block, the moments of each selection of its four texels.
    rows: [[[f32x4; V]; 16]; 4],
}

/// The moments of four subsets, with one vector for each moment.
type Moments<const V: usize> = [[f32x4; 4]; V];

impl<const N: usize, const V: usize> Ranking<N, V> {
    #[inline(always)]
    pub fn new(channels: [Lanes; N], weights: Lanes) -> Self {
        // Values around zero lose less to rounding.
        let mean = (Lanes::sums::<N>(|channel| channels[channel] * weights) / weights.sum()).to_array();
        let offsets: [Lanes; N] = from_fn(|channel| channels[channel] - mean[channel]);
        let mut moments = [[Lanes::default(); 4]; V];
        let flat = moments.as_flattened_mut();
        flat[0] = weights;
        let mut next = 1 + N;
        for row in 0..N {
            flat[1 + row] = offsets[row] * weights;
            for offset in &offsets[row..] {
                flat[next] = flat[1 + row] * *offset;
                next += 1;
            }
        }

        let mut rows = [[[f32x4::ZERO; V]; 16]; 4];
        for (y, row) in rows.iter_mut().enumerate() {
            for (vector, [a, b, c, d]) in moments.iter().enumerate() {
                let [a, b, c, d] = f32x4::transpose([a.0[y], b.0[y], c.0[y], d.0[y]]);
                for (high, right) in [f32x4::ZERO, c, d, c + d].into_iter().enumerate() {
                    for (low, left) in [f32x4::ZERO, a, b, a + b].into_iter().enumerate() {
                        row[4 * high + low][vector] = left + right;
                    }
                }
            }
        }
        Self { rows }
    }

    /// The estimated error of each partition into `SUBSETS`. `along_axis` is the share of the variance along a subset's
    /// axis that the steps between its indexes lose.
    pub fn estimates<const SUBSETS: usize>(&self, along_axis: f32) -> Estimates {
        let whole = self.moments([Mask::MAX; 4]);
        let mut errors = [Lanes::default(); 4];
        for group in 0..16 {
            let mut rest = whole;
            let mut error = f32x4::ZERO;
            for index in 1..SUBSETS {
                let texels = |lane: usize| subset(SUBSETS, 4 * group + lane, index).texels;
                let moments = self.moments([texels(0), texels(1), texels(2), texels(3)]);
                error += Self::error(&moments, along_axis);
                for (rest, moment) in rest.as_flattened_mut().iter_mut().zip(moments.as_flattened()) {
                    *rest -= *moment;
                }
            }
            errors[group / 4].0[group % 4] = error + Self::error(&rest, along_axis);
        }
        Estimates(errors.map(Lanes::to_array))
    }

    #[inline(always)]
    fn moments(&self, subsets: [Mask; 4]) -> Moments<V> {
        let mut moments = [[f32x4::ZERO; 4]; V];
        for (lane, texels) in subsets.into_iter().enumerate() {
            let row = |y: usize| &self.rows[y][usize::from(texels >> (4 * y) & 15)];
            for (vector, moments) in moments.iter_mut().enumerate() {
                moments[lane] = (row(0)[vector] + row(1)[vector]) + (row(2)[vector] + row(3)[vector]);
            }
        }
        for vector in &mut moments {
            *vector = f32x4::transpose(*vector);
        }
        moments
    }

    /// Where texels lie near a line, the norm of their covariance is nearly their variance along it.
    #[inline(always)]
    fn error(moments: &Moments<V>, along_axis: f32) -> f32x4 {
        let moments = moments.as_flattened();
        let per_weight = f32x4::ONE / moments[0];
        let mut variance = f32x4::ZERO;
        let mut diagonal = f32x4::ZERO;
        let mut others = f32x4::ZERO;
        let mut next = 1 + N;
        for row in 0..N {
            let mean = moments[1 + row] * per_weight;
            for column in row..N {
                let covariance = moments[next] - mean * moments[1 + column];
                next += 1;
                if row == column {
                    variance += covariance;
                    diagonal += covariance * covariance;
                } else {
                    others += covariance * covariance;
                }
            }
        }
        variance - (diagonal + others + others).sqrt() * (1.0 - along_axis)
    }
}

/// The estimated error of each partition.
pub(super) struct Estimates([[f32; 16]; 4]);

impl Estimates {
    /// Returns the partition with the least error, if that is below `limit`, and takes it out of the running.
    pub fn take_best(&mut self, limit: f32) -> Option<usize> {
        let least = self.0.iter().map(|&errors| Lanes::new(errors).least()).fold(limit, f32::min);
        if least >= limit {
            return None;
        }
        let errors = self.0.as_flattened_mut();
        let best = errors.iter().position(|&error| error == least)?;
        errors[best] = f32::MAX;
        Some(best)
    }
}
