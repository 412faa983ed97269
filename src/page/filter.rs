//! PNG's row filters.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RowFilter {
    None = 0,
    Sub = 1,
    Up = 2,
    Average = 3,
    Paeth = 4,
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
            let (out, above) = (&mut row[1..], &above[1..]);
            match self {
                Self::None => {}
                Self::Sub => subtract(out, spare, above, pixel_bytes, |left, _, _| left),
                Self::Up => subtract(out, spare, above, pixel_bytes, |_, up, _| up),
                Self::Average => subtract(out, spare, above, pixel_bytes, |left, up, _| left.midpoint(up)),
                Self::Paeth => subtract(out, spare, above, pixel_bytes, paeth),
            }
        }
    }
}

#[inline(always)]
fn subtract(out: &mut [u8], row: &[u8], above: &[u8], pixel_bytes: usize, predict: impl Fn(u8, u8, u8) -> u8) {
    for at in 0..pixel_bytes {
        out[at] = row[at].wrapping_sub(predict(0, above[at], 0));
    }
    // Slices of one known length let the compiler drop the bounds checks and vectorise.
    let count = row.len() - pixel_bytes;
    let (out, left, corner) = (&mut out[pixel_bytes..][..count], &row[..count], &above[..count]);
    let (row, up) = (&row[pixel_bytes..][..count], &above[pixel_bytes..][..count]);
    let mut at = 0;
    while at < count {
        out[at] = row[at].wrapping_sub(predict(left[at], up[at], corner[at]));
        at += 1;
    }
}

/// The standard's predictor, in bytes alone, so that sixteen fit a vector register.
#[inline(always)]
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let (from_left, from_up) = (up.abs_diff(corner), left.abs_diff(corner));
    // With both neighbours on one side of the corner, the corner is never the nearest.
    let from_corner = if (left < corner) == (up < corner) { 255 } else { from_left.abs_diff(from_up) };
    let (nearer, distance) = if from_left <= from_up { (left, from_left) } else { (up, from_up) };
    if distance <= from_corner { nearer } else { corner }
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
