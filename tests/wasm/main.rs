//! Packs at run time as a game in a browser would, with no files, clock or threads. A failed assertion is a trap.

use std::io::Cursor;

use atlasmith::{Format, ImageFormat, InputType, Packer};
use atlasmith_data::SpriteSet;

const RUN: &[u8] = include_bytes!("../../assets-example/hero/run_1.png");
const FOX: &[u8] = include_bytes!("../../assets-example/doll/fox.aseprite");

/// The pixels of a PNG, with the number of bytes in a row.
fn decode(png: &[u8]) -> (Vec<u8>, usize) {
    let mut decoder = png::Decoder::new(Cursor::new(png));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let row = reader.next_frame(&mut pixels).unwrap().line_size;
    (pixels, row)
}

fn main() {
    let packer = Packer::new("game").file("run.png", RUN).file("fox.aseprite", FOX).input_types([InputType::Png]);
    let packer = packer.format([Format::Json]).scale([1.0, 0.5]).image_format([ImageFormat::PNG, ImageFormat::WEBP]);
    let plain = packer.pack_rgba().unwrap();
    let encoded = packer.pack().unwrap();
    let (page, page_row) = decode(&encoded.pages[0].png);
    assert!(page == plain.pages[0].rgba);

    let (_, json) = encoded.files.iter().find(|(name, _)| name == "game.json").unwrap();
    let set = SpriteSet::from_json([json]).unwrap();
    assert!(set.animation("fox/run").is_some());
    let quad = set.sprite("run.png").unwrap().quads().next().unwrap();
    let [x, y, w, h] = quad.on_page.map(|number| number as usize);
    let [left, top] = quad.offset.map(|number| number as usize);
    let (loose, loose_row) = decode(RUN);
    for (across, down) in (0..w * h).map(|at| (at % w, at / w)) {
        let expected = &loose[(top + down) * loose_row + 4 * (left + across)..][..4];
        let packed = &page[(y + down) * page_row + 4 * (x + across)..][..4];
        assert!(packed == expected || [packed[3], expected[3]] == [0, 0]);
    }

    assert_eq!(packer.clone().padding(0).pack_rects([(4, 4); 4]).unwrap().pages.len(), 1);
    assert!(packer.file("cut.png", &RUN[..60]).pack().unwrap_err().to_string().contains("cut.png"));
}
