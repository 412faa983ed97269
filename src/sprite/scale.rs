//! Resampling a whole canvas. It comes before trimming, so frames with different crops stay in register.

use crate::model::{Filter, Image, Pixel, Size};

pub(super) fn resize(image: &Image, size: Size, filter: Filter) -> Image {
    match filter {
        Filter::Nearest => nearest(image, size),
        Filter::Smooth => smooth(image, size),
    }
}

fn nearest(image: &Image, size: Size) -> Image {
    let centre = |at: u32, from: u32, to: u32| (2 * at + 1) * from / (2 * to);
    let columns: Vec<usize> = (0..size.w).map(|x| centre(x, image.size.w, size.w) as usize).collect();
    let mut pixels = Vec::with_capacity(size.area() as usize);
    for y in 0..size.h {
        let row = image.row(centre(y, image.size.h, size.h));
        pixels.extend(columns.iter().map(|&x| row[x]));
    }
    Image { size, pixels }
}

/// For each target pixel along an axis, its source pixels and their weights: the area that it covers when
/// shrinking, and its two neighbours when growing. No weight is negative, so nothing rings or leaves the outline.
fn taps(from: u32, to: u32) -> Vec<Vec<(u32, f32)>> {
    let covered = |at: u32| {
        let (start, end) = (at * from, (at + 1) * from);
        let weight = |source: u32| (end.min((source + 1) * to) - start.max(source * to)) as f32 / from as f32;
        (start / to..end.div_ceil(to)).map(|source| (source, weight(source))).collect()
    };
    let between = |at: u32| {
        let centre = ((2 * at + 1) * from).saturating_sub(to);
        let (source, past) = (centre / (2 * to), (centre % (2 * to)) as f32 / (2 * to) as f32);
        vec![(source, 1.0 - past), ((source + 1).min(from - 1), past)]
    };
    (0..to).map(|at| if to <= from { covered(at) } else { between(at) }).collect()
}

/// Colours are weighted by alpha, so what lies under transparency never darkens an edge.
fn smooth(image: &Image, size: Size) -> Image {
    let columns = taps(image.size.w, size.w);
    let mut blended = vec![[0f32; 4]; image.size.w as usize];
    let mut pixels = Vec::with_capacity(size.area() as usize);
    for rows in taps(image.size.h, size.h) {
        blended.fill([0.0; 4]);
        for (y, weight) in rows {
            for (sum, pixel) in blended.iter_mut().zip(image.row(y)) {
                let [red, green, blue, alpha] = pixel.to_ne_bytes().map(f32::from);
                add(sum, [red, green, blue, 1.0], alpha * weight);
            }
        }
        pixels.extend(columns.iter().map(|taps| {
            let mut sum = [0.0; 4];
            for &(x, weight) in taps {
                add(&mut sum, blended[x as usize], weight);
            }
            let [red, green, blue, alpha] = sum;
            if alpha < 0.5 {
                return 0;
            }
            Pixel::from_ne_bytes([red / alpha, green / alpha, blue / alpha, alpha].map(|value| (value + 0.5) as u8))
        }));
    }
    Image { size, pixels }
}

fn add(sum: &mut [f32; 4], value: [f32; 4], weight: f32) {
    for (sum, value) in sum.iter_mut().zip(value) {
        *sum += value * weight;
    }
}
