//! Applies PNG's row filters. A filter predicts each byte from the pixels to its left and above it, and stores only the
//! difference, which often compresses better.

/// A way to predict the bytes of a row. Its value is the byte that starts the row in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RowFilter {
    /// Predicts nothing, so the bytes stay as they are.
    None = 0,
    /// Predicts the pixel to the left.
    Sub = 1,
    /// Predicts the pixel above.
    Up = 2,
    /// Predicts the mean of the pixels to the left and above.
    Average = 3,
    /// Predicts whichever of the pixels to the left, above and above left is nearest to `left + up - up_left`.
    Paeth = 4,
}

/// For each byte of a row, the same byte of the pixels that predict it.
struct Predictors<'a> {
    left: &'a [u8],
    up: &'a [u8],
    up_left: &'a [u8],
}

impl RowFilter {
    pub const ALL: [Self; 5] = [Self::None, Self::Sub, Self::Up, Self::Average, Self::Paeth];

    /// Filters all rows but the first in place. It works from the bottom up, so that the row above is still unfiltered.
    ///
    /// Each row is `stride` bytes long and starts with its filter byte. `spare` is scratch space.
    pub fn apply(self, rows: &mut [u8], stride: usize, pixel_bytes: usize, spare: &mut Vec<u8>) {
        if self == Self::None {
            return;
        }
        for y in (1..rows.len() / stride).rev() {
            let (above, row) = rows[(y - 1) * stride..(y + 1) * stride].split_at_mut(stride);
            row[1..].clone_into(spare);
            row[0] = self as u8;
            self.filter_row(&mut row[1..], spare, &above[1..], pixel_bytes);
        }
    }

    /// Writes the filtered bytes of `row` to `out`. None of the slices has a filter byte.
    fn filter_row(self, out: &mut [u8], row: &[u8], above: &[u8], pixel_bytes: usize) {
        // The first pixel has zeros to its left.
        let zeros = &[0; 4][..pixel_bytes];
        let (first_out, rest_out) = out.split_at_mut(pixel_bytes);
        let (first, rest) = row.split_at(pixel_bytes);
        let (first_up, rest_up) = above.split_at(pixel_bytes);
        self.subtract_predictions(first_out, first, Predictors { left: zeros, up: first_up, up_left: zeros });
        self.subtract_predictions(rest_out, rest, Predictors { left: row, up: rest_up, up_left: above });
    }

    /// Writes each byte of `row`, less its prediction from the neighbours, to `out`.
    ///
    /// The compiler vectorises this because each filter has its own loop, over slices of one known length. The loops
    /// avoid calls for the sake of unoptimised build scripts.
    fn subtract_predictions(self, out: &mut [u8], row: &[u8], Predictors { left, up, up_left }: Predictors) {
        let count = out.len();
        let row = &row[..count];
        let left = &left[..count];
        let up = &up[..count];
        let up_left = &up_left[..count];
        macro_rules! each_byte {
            ($index:ident => $prediction:expr) => {{
                let mut $index = 0;
                while $index < count {
                    out[$index] = (row[$index] as i16 - $prediction as i16) as u8;
                    $index += 1;
                }
            }};
        }
        match self {
            Self::None => out.copy_from_slice(row),
            Self::Sub => each_byte!(index => left[index]),
            Self::Up => each_byte!(index => up[index]),
            Self::Average => each_byte!(index => left[index].midpoint(up[index])),
            Self::Paeth => each_byte!(index => paeth(left[index], up[index], up_left[index])),
        }
    }
}

/// The Paeth predictor of the PNG standard. It needs no type wider than a byte, so sixteen fit a vector register.
#[inline(always)]
#[expect(clippy::implicit_saturating_sub, reason = "unoptimised, that would be a call for every byte")]
fn paeth(left: u8, up: u8, up_left: u8) -> u8 {
    let low = if left < up { left } else { up };
    let high = if left < up { up } else { left };
    let rise = if high > up_left { high - up_left } else { 0 };
    let fall = if up_left > low { up_left - low } else { 0 };
    let otherwise = if rise <= fall >> 1 { low } else { up_left };
    if fall <= rise >> 1 { high } else { otherwise }
}

#[cfg(test)]
mod tests {
    #[test]
    fn paeth_is_the_standard_predictor_for_all_inputs() {
        for [left, up, up_left, _] in (0..1u32 << 24).map(u32::to_le_bytes) {
            let estimate = i32::from(left) + i32::from(up) - i32::from(up_left);
            let nearest = [left, up, up_left].into_iter().min_by_key(|&value| (estimate - i32::from(value)).abs());
            assert_eq!(Some(super::paeth(left, up, up_left)), nearest);
        }
    }
}
