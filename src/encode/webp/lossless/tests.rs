//! Both libwebp and image-webp must decode every file to the very pixels of its page.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::transform::{Predictor, Transform};
use super::{encode, encode_with};
use crate::encode::webp::libwebp;
use crate::model::{ALPHA, Effort, Image, Pixel, Size};

const EFFORTS: [Effort; 3] = [Effort::Fast, Effort::Default, Effort::Best];

/// Scrambles a number.
fn noise(seed: u32) -> u32 {
    xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) as u32
}

/// A page of stretches of noise, gradients, one colour and repeats from near and far. Its pixels have the bits of `mask`.
fn page(size: Size, seed: u32, mask: Pixel, longest_stretch: u32) -> Image {
    let mut pixels: Vec<Pixel> = vec![noise(seed) & mask];
    let mut draws = (1..).map(|draw: u32| noise(seed.wrapping_add(draw)));
    while (pixels.len() as u64) < size.area() {
        let [kind, length, value] = [(); 3].map(|()| draws.next().unwrap());
        let reach = [8, size.w * 9, u32::MAX][length as usize % 3].min(pixels.len() as u32);
        for step in 0..=length % longest_stretch {
            let pixel = match kind % 6 {
                0 => noise(value ^ step),
                1 => value.wrapping_add(step * 0x0001_0203),
                2 => value,
                3 => 0,
                _ => pixels[pixels.len() - 1 - (value % reach) as usize],
            };
            pixels.push(pixel & mask);
        }
    }
    pixels.truncate(size.area() as usize);
    Image { size, pixels }
}

#[track_caller]
fn assert_holds(file: &[u8], page: &Image) {
    let mut by_libwebp = Image::transparent(page.size);
    assert!(libwebp::decode(file, &mut by_libwebp), "libwebp refuses {}", page.size);
    assert!(by_libwebp == *page, "libwebp differs on {}", page.size);
    let by_image = image::load_from_memory_with_format(file, image::ImageFormat::WebP).unwrap().into_rgba8();
    assert_eq!(by_image.dimensions(), (page.size.w, page.size.h));
    assert!(by_image.as_raw() == page.bytes(), "image-webp differs on {}", page.size);
}

fn assert_each_transform_holds(page: &Image, effort: Effort) {
    let always = [Transform::None, Transform::Predict(Predictor::Select), Transform::Predict(Predictor::Gradient)];
    for transform in always.into_iter().chain(Transform::palette_of(&page.pixels)) {
        assert_holds(&encode_with(&mut page.pixels.clone(), page.size, &transform, effort, &|_| {}), page);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn pages_of_any_shape_and_content_decode_exactly(
        (w, h) in prop_oneof![(1..20u32, 1..20u32), (1..9u32, 1..900u32), (1..900u32, 1..9u32), (1..150u32, 1..150u32)],
        seed: u32,
        mask in prop::sample::select(&[Pixel::MAX, 0, 0x8000_0001, 0x0303_0303, 0x0303_0307, 0x00ff_ff00][..]),
        is_opaque: bool,
        longest_stretch in prop::sample::select(&[1, 6, 50, 9000][..]),
        effort in prop::sample::select(&EFFORTS[..]),
    ) {
        let mut page = page(Size::new(w, h), seed, mask, longest_stretch);
        if is_opaque {
            page.pixels.iter_mut().for_each(|pixel| *pixel |= ALPHA);
        }
        assert_each_transform_holds(&page, effort);
        assert_holds(&encode(&mut page.pixels.clone(), page.size, effort, &|_| {}), &page);
    }
}

#[test]
fn pages_at_the_limits_of_the_format_decode_exactly() {
    // The widest, the tallest, and one with repeats from beyond the window.
    for (size, effort) in [Size::new(16_383, 35), Size::new(9, 16_383), Size::new(1100, 1300)]
        .into_iter()
        .zip(EFFORTS.into_iter().cycle().skip(1))
    {
        let page = page(size, size.w, Pixel::MAX, 300);
        assert_holds(&encode(&mut page.pixels.clone(), page.size, effort, &|_| {}), &page);
    }
    let window = super::symbols::WINDOW;
    for period in [window, window + 1] {
        let mut page = Image::transparent(Size::new(1024, 1030));
        for index in 0..2000 {
            page.pixels[index] = noise(index as u32);
            page.pixels[period + index] = page.pixels[index];
        }
        let file = encode_with(&mut page.pixels.clone(), page.size, &Transform::None, Effort::Default, &|_| {});
        assert_holds(&file, &page);
        assert_eq!(file.len() < 14_000, period == window, "{} bytes", file.len());
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let page = page(Size::new(500, 700), 7, Pixel::MAX, 20);
    let [alone, shared] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| encode(&mut page.pixels.clone(), page.size, Effort::Default, &|_| {}))
    });
    assert!(alone == shared);
}
