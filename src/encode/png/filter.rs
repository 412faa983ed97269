//! PNG's row filters.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RowFilter {
    None = 0,
    Sub = 1,
    Up = 2,
    Average = 3,
    Paeth = 4,
}

/// For each byte of a row, the same byte of the pixels that predict it.
struct Neighbours<'a> {
    left: &'a [u8],
    up: &'a [u8],
    corner: &'a [u8],
}

impl RowFilter {
    pub const ALL: [Self; 5] = [Self::None, Self::Sub, Self::Up, Self::Average, Self::Paeth];

    /// Filters all rows but the first in place, from the bottom up, so that the row above is still unfiltered.
    pub fn apply(self, rows: &mut [u8], stride: usize, pixel_bytes: usize, spare: &mut Vec<u8>) {
        if self == Self::None {
            return;
        }
        for y in (1..rows.len() / stride).rev() {
            let (above, row) = rows[(y - 1) * stride..(y + 1) * stride].split_at_mut(stride);
            row[1..].clone_into(spare);
            row[0] = self as u8;
            self.subtract_predictions(&mut row[1..], spare, &above[1..], pixel_bytes);
        }
    }

    fn subtract_predictions(self, out: &mut [u8], row: &[u8], above: &[u8], pixel_bytes: usize) {
        // The first pixel has zeros to its left.
        let zeros = &[0; 4][..pixel_bytes];
        let (first_out, rest_out) = out.split_at_mut(pixel_bytes);
        let (first, rest) = row.split_at(pixel_bytes);
        let (first_up, rest_up) = above.split_at(pixel_bytes);
        self.subtract(first_out, first, Neighbours { left: zeros, up: first_up, corner: zeros });
        self.subtract(rest_out, rest, Neighbours { left: row, up: rest_up, corner: above });
    }

    /// A loop for each filter, over slices of one known length, is what the compiler vectorises. It calls nothing, for
    /// the sake of unoptimised build scripts.
    fn subtract(self, out: &mut [u8], row: &[u8], Neighbours { left, up, corner }: Neighbours) {
        let count = out.len();
        let (row, left, up, corner) = (&row[..count], &left[..count], &up[..count], &corner[..count]);
        macro_rules! each_byte {
            ($at:ident => $prediction:expr) => {{
                let mut $at = 0;
                while $at < count {
                    out[$at] = (row[$at] as i16 - $prediction as i16) as u8;
                    $at += 1;
                }
            }};
        }
        match self {
            Self::None => out.copy_from_slice(row),
            Self::Sub => each_byte!(at => left[at]),
            Self::Up => each_byte!(at => up[at]),
            Self::Average => each_byte!(at => left[at].midpoint(up[at])),
            Self::Paeth => each_byte!(at => paeth(left[at], up[at], corner[at])),
        }
    }
}

/// The standard's predictor, in bytes alone, so that sixteen fit a vector register.
#[inline(always)]
#[expect(clippy::implicit_saturating_sub, reason = "unoptimised, that would be a call for every byte")]
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let (low, high) = (if left < up { left } else { up }, if left < up { up } else { left });
    let rise = if high > corner { high - corner } else { 0 };
    let fall = if corner > low { corner - low } else { 0 };
    let otherwise = if rise <= fall >> 1 { low } else { corner };
    if fall <= rise >> 1 { high } else { otherwise }
}

#[cfg(test)]
mod tests {
    #[test]
    fn paeth_is_the_standard_predictor_for_all_inputs() {
        for [left, up, corner, _] in (0..1u32 << 24).map(u32::to_le_bytes) {
            let estimate = i32::from(left) + i32::from(up) - i32::from(corner);
            let nearest = [left, up, corner].into_iter().min_by_key(|&value| (estimate - i32::from(value)).abs());
            assert_eq!(Some(super::paeth(left, up, corner)), nearest);
        }
    }
}
