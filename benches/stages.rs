//! Single stages on generated sprites: `cargo bench --features bench --bench stages`.

mod generated;

use std::io::Write;

use atlasmith::bench::Stages;
use criterion::{Criterion, criterion_group, criterion_main};

fn stages(criterion: &mut Criterion) {
    let sprites = (0..2_000).map(generated::sprite);
    let stages = Stages::new(sprites.map(|sprite| (sprite.width(), sprite.into_raw())));
    criterion.bench_function("trim", |bencher| bencher.iter(|| stages.trim(false)));
    criterion.bench_function("trim and bleed", |bencher| bencher.iter(|| stages.trim(true)));
    criterion.bench_function("pack", |bencher| bencher.iter(|| stages.pack()));
    criterion.bench_function("composite", |bencher| bencher.iter(|| stages.composite()));
    criterion.bench_function("composite and encode", |bencher| bencher.iter(|| stages.encode()));

    // The pixel-wise deflate earns its place only while it is ahead of the library. Each name holds the size.
    let (pixels, width) = stages.composite();
    let rows: Vec<u8> = pixels.chunks(width).flat_map(|row| [&[0], row.as_flattened()].concat()).collect();
    let stride = 1 + width * 4;
    let pixel_wise = || Stages::deflate(&rows, stride);
    criterion
        .bench_function(&format!("deflate/pixel-wise to {} bytes", pixel_wise()), |bencher| bencher.iter(pixel_wise));
    for level in 1..=3 {
        let library = || {
            let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::new(level));
            encoder.write_all(&rows).and_then(|()| encoder.finish()).unwrap().len()
        };
        criterion.bench_function(&format!("deflate/zlib-rs {level} to {} bytes", library()), |bencher| {
            bencher.iter(library)
        });
    }
}

criterion_group!(benches, stages);
criterion_main!(benches);
