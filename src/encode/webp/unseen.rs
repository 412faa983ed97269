//! Gives the pixels that are never drawn the colours that cost a lossy file least.
//!
//! Where the bleed ends, a page has a hard edge to black, on which the encoder would spend its bits. Filtering reaches
//! only the pixels next to visible ones, so all others can take the mean colour of the nearest square that has one.

use crate::model::{ALPHA, COLOUR, Image, Pixel, Size};

pub(super) fn recoloured(image: &Image) -> Image {
    let mut recoloured = image.clone();
    fill(&mut recoloured, &reached_by_filtering(image));
    recoloured
}

/// For each pixel, whether it or one of its eight neighbours is visible.
fn reached_by_filtering(image: &Image) -> Vec<bool> {
    let Size { w, h } = image.size;
    let mut reached = Vec::with_capacity(image.pixels.len());
    for y in 0..h {
        let [above, row, below] = [y.saturating_sub(1), y, (y + 1).min(h - 1)].map(|y| image.row(y));
        let column = |x: u32| above[x as usize] | row[x as usize] | below[x as usize];
        let around = |x: u32| column(x.saturating_sub(1)) | column(x) | column((x + 1).min(w - 1));
        reached.extend((0..w).map(|x| around(x) & ALPHA != 0));
    }
    reached
}

/// Colours each pixel that is not kept from a copy of half the size, which is filled in the same way first.
fn fill(image: &mut Image, is_kept: &[bool]) {
    let Size { w, h } = image.size;
    if is_kept.len() == 1 || !is_kept.contains(&false) {
        return;
    }
    let mut half = Image::transparent(Size::new(w.div_ceil(2), h.div_ceil(2)));
    let mut has_colour = Vec::with_capacity(half.pixels.len());
    for top in (0..h).step_by(2) {
        for left in (0..w).step_by(2) {
            let square = (top..h.min(top + 2)).flat_map(|y| (left..w.min(left + 2)).map(move |x| (y * w + x) as usize));
            let colour = mean(square.filter(|&index| is_kept[index]).map(|index| image.pixels[index]));
            half.pixels[has_colour.len()] = colour.unwrap_or(0);
            has_colour.push(colour.is_some());
        }
    }
    fill(&mut half, &has_colour);
    for (y, is_kept) in (0..h).zip(is_kept.chunks(w as usize)) {
        let colours = half.row(y / 2);
        for (x, pixel) in image.row_mut(y).iter_mut().enumerate().filter(|&(x, _)| !is_kept[x]) {
            *pixel = colours[x / 2] & COLOUR;
        }
    }
}

fn mean(pixels: impl Iterator<Item = Pixel>) -> Option<Pixel> {
    let mut sums = [0; 4];
    let mut count = 0;
    for pixel in pixels {
        for (sum, value) in sums.iter_mut().zip(pixel.to_ne_bytes()) {
            *sum += u32::from(value);
        }
        count += 1;
    }
    (count > 0).then(|| Pixel::from_ne_bytes(sums.map(|sum| ((sum + count / 2) / count) as u8)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_filtering_cannot_reach_changes_and_it_stays_transparent() {
        let red = Pixel::from_ne_bytes([200, 0, 0, 255]);
        let mut image = Image::transparent(Size::new(9, 5));
        for y in 0..3 {
            image.row_mut(y)[..3].fill(red & COLOUR);
        }
        image.row_mut(1)[1] = red;
        image.row_mut(4)[8] = Pixel::from_ne_bytes([0, 90, 0, 0]);
        let mut expected = vec![red & COLOUR; 45];
        expected[10] = red;
        assert_eq!(recoloured(&image).pixels, expected);

        image.row_mut(2)[2] = Pixel::from_ne_bytes([1, 2, 3, 0]);
        assert_eq!(recoloured(&image).row(2)[..3], image.row(2)[..3]);
    }
}
