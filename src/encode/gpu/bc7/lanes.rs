//! Arithmetic on all texels of a block at once.
//!
//! It has only operations that IEEE 754 defines exactly, in a fixed order, so every processor gets the same results.
//! That rules out the library's own sums, reciprocals and fused operations.

use std::ops::{Add, Div, Mul, Sub};

use wide::f32x4;

use super::partitions::Mask;

/// From here on, an `f32` has no bits left for a fraction. So adding it rounds a small number, and leaves that in the
/// low bits.
const WHOLE: f32 = 12_582_912.0;

/// One number for each texel of a block, row by row.
#[derive(Clone, Copy, Default)]
pub(super) struct Lanes(pub [f32x4; 4]);

impl Lanes {
    #[inline(always)]
    pub fn new(values: [f32; 16]) -> Self {
        Self(bytemuck::cast(values))
    }

    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([f32x4::splat(value); 4])
    }

    /// 1 for the texels of the mask, and 0 for the others.
    #[inline(always)]
    pub fn of_mask(mask: Mask) -> Self {
        static ROWS: [[f32; 4]; 16] = {
            let mut rows = [[0.0; 4]; 16];
            let mut at = 0;
            while at < 64 {
                rows[at / 4][at % 4] = ((at / 4) >> (at % 4) & 1) as f32;
                at += 1;
            }
            rows
        };
        let row = |y: u32| f32x4::from_array(ROWS[usize::from(mask >> (4 * y) & 15)]);
        Self([row(0), row(1), row(2), row(3)])
    }

    #[inline(always)]
    pub fn to_array(self) -> [f32; 16] {
        bytemuck::cast(self.0)
    }

    /// The values, which must be whole numbers from 0 to 255.
    #[inline(always)]
    pub fn to_bytes(self) -> [u8; 16] {
        (self + WHOLE).to_array().map(|value| value.to_bits() as u8)
    }

    /// Swaps rows and columns.
    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self(f32x4::transpose(self.0))
    }

    /// Rounds small numbers to the nearest whole ones.
    #[inline(always)]
    pub fn round(self) -> Self {
        (self + WHOLE) - WHOLE
    }

    #[inline(always)]
    pub fn clamp(self, least: f32, most: f32) -> Self {
        self.zip(Self::splat(least), f32x4::fast_max).zip(Self::splat(most), f32x4::fast_min)
    }

    /// The sum of each column.
    #[inline(always)]
    pub fn column_sums(self) -> f32x4 {
        let [a, b, c, d] = self.0;
        (a + b) + (c + d)
    }

    /// The sum of each row.
    #[inline(always)]
    pub fn row_sums(self) -> f32x4 {
        self.transposed().column_sums()
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        let [a, b, c, d] = self.column_sums().to_array();
        (a + c) + (b + d)
    }

    /// The sums of up to four sets of lanes, which takes less time than one by one.
    #[inline(always)]
    pub fn sums<const N: usize>(set: impl Fn(usize) -> Self) -> f32x4 {
        let mut columns = Self::default();
        for index in 0..N {
            columns.0[index] = set(index).column_sums();
        }
        columns.row_sums()
    }

    #[inline(always)]
    pub fn least(self) -> f32 {
        let [a, b, c, d] = self.0;
        let [a, b, c, d] = a.fast_min(b).fast_min(c.fast_min(d)).to_array();
        let lesser = |a: f32, b: f32| if a < b { a } else { b };
        lesser(lesser(a, c), lesser(b, d))
    }

    #[inline(always)]
    pub fn most(self) -> f32 {
        -(Self::default() - self).least()
    }

    #[inline(always)]
    fn zip(self, other: Self, join: impl Fn(f32x4, f32x4) -> f32x4) -> Self {
        let (a, b) = (self.0, other.0);
        Self([join(a[0], b[0]), join(a[1], b[1]), join(a[2], b[2]), join(a[3], b[3])])
    }
}

/// Implements an operator with lanes, with one number for all of them, and with one row for all rows.
macro_rules! operator {
    ($name:ident, $method:ident) => {
        operator!($name, $method, Lanes, |lanes| lanes);
        operator!($name, $method, f32, Lanes::splat);
        operator!($name, $method, f32x4, |row| Lanes([row; 4]));
    };
    ($name:ident, $method:ident, $other:ty, $to_lanes:expr) => {
        impl $name<$other> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: $other) -> Self {
                self.zip($to_lanes(other), f32x4::$method)
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);
