//! Aseprite files, written from its specification of the format.

use std::io::Write;

use image::RgbaImage;

pub const VISIBLE: u16 = 1;
pub const BACKGROUND: u16 = 8;
pub const REFERENCE: u16 = 64;

pub type Chunk = Vec<u8>;

#[derive(Clone)]
pub struct Sprite {
    pub size: [u16; 2],
    pub bits: u16,
    pub composes_groups: bool,
    pub transparent_index: u8,
    frames: Vec<Vec<u8>>,
}

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn longs(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn text(text: &str) -> Vec<u8> {
    [&words(&[text.len() as u16]), text.as_bytes()].concat()
}

fn sized(parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [longs(&[body.len() as u32 + 4]), body].concat()
}

pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

impl Sprite {
    pub fn new(w: u16, h: u16) -> Self {
        Self { size: [w, h], bits: 32, composes_groups: false, transparent_index: 0, frames: Vec::new() }
    }

    pub fn with_bits(self, bits: u16) -> Self {
        Self { bits, ..self }
    }

    pub fn frame(mut self, duration: u16, chunks: impl IntoIterator<Item = Chunk>) -> Self {
        let chunks = Vec::from_iter(chunks);
        self.frames.push(sized(&[&words(&[0xf1fa, chunks.len() as u16, duration, 0, 0, 0]), &chunks.concat()]));
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let flags = if self.composes_groups { 3 } else { 1 };
        let mut header = words(&[
            0xa5e0,
            self.frames.len() as u16,
            self.size[0],
            self.size[1],
            self.bits,
            flags,
            0,
            100,
            0,
            0,
            0,
            0,
        ]);
        header.push(self.transparent_index);
        header.resize(124, 0);
        sized(&[&header, &self.frames.concat()])
    }
}

#[derive(Clone, Copy)]
pub struct Layer {
    pub flags: u16,
    /// 1 for a group, 2 for a tilemap.
    pub kind: u16,
    pub depth: u16,
    pub mode: u16,
    pub opacity: u8,
}

pub const PLAIN: Layer = Layer { flags: VISIBLE, kind: 0, depth: 0, mode: 0, opacity: 255 };

impl Layer {
    pub fn named(self, name: &str) -> Chunk {
        let Self { flags, kind, depth, mode, opacity } = self;
        sized(&[&words(&[0x2004, flags, kind, depth, 0, 0, mode]), &[opacity, 0, 0, 0], &text(name), &longs(&[0])])
    }
}

pub fn layer(name: &str) -> Chunk {
    PLAIN.named(name)
}

#[derive(Clone, Copy)]
pub struct Cel {
    pub layer: u16,
    pub at: [i16; 2],
    pub opacity: u8,
    pub z: i16,
}

pub fn on(layer: u16) -> Cel {
    Cel { layer, at: [0, 0], opacity: 255, z: 0 }
}

impl Cel {
    pub fn at(self, x: i16, y: i16) -> Self {
        Self { at: [x, y], ..self }
    }

    fn of_kind(self, kind: u16, rest: &[&[u8]]) -> Chunk {
        let start = words(&[0x2005, self.layer, self.at[0] as u16, self.at[1] as u16]);
        sized(&[&start, &[self.opacity], &words(&[kind, self.z as u16]), &[0; 5], &rest.concat()])
    }

    pub fn samples(self, w: u16, h: u16, samples: &[u8]) -> Chunk {
        self.of_kind(2, &[&words(&[w, h]), &zlib(samples)])
    }

    pub fn image(self, image: &RgbaImage) -> Chunk {
        self.samples(image.width() as u16, image.height() as u16, image)
    }

    pub fn linked_to(self, frame: u16) -> Chunk {
        self.of_kind(1, &[&words(&[frame])])
    }

    /// One row. From the top, the bits of a tile flip it in x, in y and diagonally.
    pub fn tiles(self, tiles: &[u32]) -> Chunk {
        let masks = longs(&[0x1fff_ffff, 1 << 31, 1 << 30, 1 << 29]);
        self.of_kind(3, &[&words(&[tiles.len() as u16, 1, 32]), &masks, &[0; 10], &zlib(&longs(tiles))])
    }
}

pub fn cel(layer: u16, image: &RgbaImage) -> Chunk {
    on(layer).image(image)
}

/// The empty tile, and this one.
pub fn tileset(tile: &RgbaImage) -> Chunk {
    let data = zlib(&[&vec![0; tile.len()][..], tile].concat());
    let size = words(&[tile.width() as u16, tile.height() as u16]);
    sized(&[&words(&[0x2023]), &longs(&[0, 6, 2]), &size, &[0; 16], &text("set"), &longs(&[data.len() as u32]), &data])
}

pub fn palette(colours: &[[u8; 4]]) -> Chunk {
    let entries = Vec::from_iter(colours.iter().flat_map(|colour| [&[0, 0][..], colour].concat()));
    sized(&[&words(&[0x2019]), &longs(&[colours.len() as u32, 0, colours.len() as u32 - 1, 0, 0]), &entries])
}

pub fn icc_profile(profile: &[u8]) -> Chunk {
    sized(&[&words(&[0x2007, 2, 0]), &[0; 12], &longs(&[profile.len() as u32]), profile])
}

/// Each is a name, the first and the last frame, a direction and a number of repeats.
pub fn tags(tags: &[(&str, u16, u16, u8, u16)]) -> Chunk {
    let mut list = Vec::new();
    for &(name, first, last, direction, repeats) in tags {
        list.extend([words(&[first, last]), vec![direction], words(&[repeats]), vec![0; 10], text(name)].concat());
    }
    sized(&[&words(&[0x2018, tags.len() as u16]), &[0; 8], &list])
}

/// Each key is a frame, the bounds, and then the centre if `flags` has 1 and the pivot if it has 2.
pub fn slice(name: &str, flags: u32, keys: &[&[u32]]) -> Chunk {
    sized(&[&words(&[0x2022]), &longs(&[keys.len() as u32, flags, 0]), &text(name), &longs(&keys.concat())])
}

/// User data for what the chunk before it defines. Each property is a name, the number of its type, and its bytes.
pub fn user_data(note: &str, properties: &[(&str, u16, &[u8])]) -> Chunk {
    let entries = properties.iter().flat_map(|&(name, kind, value)| [&text(name), &words(&[kind]), value].concat());
    let maps = [longs(&[1, 0, properties.len() as u32]), entries.collect()].concat();
    sized(&[&words(&[0x2020]), &longs(&[7]), &text(note), &[1, 2, 3, 255], &sized(&[&maps])])
}
