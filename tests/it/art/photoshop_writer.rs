//! Photoshop files, written from Adobe's specification of the format.

use image::RgbaImage;

use super::aseprite_writer::zlib;

#[derive(Clone)]
pub struct Document {
    /// The composite, with straight alpha. It is stored over white.
    pub composite: RgbaImage,
    /// From the bottom up.
    pub layers: Vec<Layer>,
    pub is_big: bool,
    pub bits: u16,
    /// 1 for grey, 2 for indexed, 3 for RGB and 4 for CMYK. The red of each pixel is its grey or its index.
    pub mode: u16,
    /// 0 for none, 1 for runs, 2 for ZIP and 3 for ZIP of differences.
    pub compression: u16,
    pub resources: Vec<(u16, Vec<u8>)>,
}

#[derive(Clone)]
pub struct Layer {
    pub name: String,
    pub image: RgbaImage,
    pub at: [i32; 2],
    pub mode: &'static str,
    pub opacity: u8,
    pub is_visible: bool,
    pub is_clipped: bool,
    /// The red of the image is the mask. It lies at the canvas's corner, and hides all beyond it.
    pub mask: Option<RgbaImage>,
    pub blocks: Vec<(&'static str, Vec<u8>)>,
}

pub fn layer(name: &str, x: i32, y: i32, image: &RgbaImage) -> Layer {
    Layer {
        name: name.to_owned(),
        image: image.clone(),
        at: [x, y],
        mode: "norm",
        opacity: 255,
        is_visible: true,
        is_clipped: false,
        mask: None,
        blocks: Vec::new(),
    }
}

/// The records of a group and of its layers. `change` may alter that of the group.
pub fn group(name: &str, layers: Vec<Layer>, change: impl FnOnce(&mut Layer)) -> Vec<Layer> {
    let record = |name: &str, kind: u32| layer(name, 0, 0, &RgbaImage::new(0, 0)).with("lsct", &kind.to_be_bytes());
    let mut own = Layer { mode: "pass", ..record(name, 1) };
    change(&mut own);
    [vec![record("</Layer group>", 3)], layers, vec![own]].concat()
}

impl Layer {
    pub fn with(mut self, key: &'static str, data: &[u8]) -> Self {
        self.blocks.push((key, data.to_vec()));
        self
    }
}

fn length(bytes: usize, is_long: bool) -> Vec<u8> {
    (bytes as u64).to_be_bytes()[if is_long { 0 } else { 4 }..].to_vec()
}

fn sized(body: &[u8], is_long: bool) -> Vec<u8> {
    [&length(body.len(), is_long), body].concat()
}

fn block(key: &str, data: &[u8], is_long: bool) -> Vec<u8> {
    let padded = [data, &vec![0; data.len().wrapping_neg() % 4]].concat();
    [b"8BIM", key.as_bytes(), &sized(&padded, is_long)].concat()
}

fn bounds([x, y]: [i32; 2], image: &RgbaImage) -> Vec<u8> {
    [y, x, y + image.height() as i32, x + image.width() as i32].map(i32::to_be_bytes).concat()
}

fn rows(image: &RgbaImage, channel: usize) -> Vec<Vec<u8>> {
    (0..image.height()).map(|y| (0..image.width()).map(|x| image[(x, y)][channel]).collect()).collect()
}

/// A row in PackBits.
fn runs(row: &[u8]) -> Vec<u8> {
    let pack = |part: &[u8]| match part {
        [first, _, ..] if part.iter().all(|byte| byte == first) => vec![(257 - part.len()) as u8, *first],
        _ => [&[part.len() as u8 - 1], part].concat(),
    };
    row.chunks(32).flat_map(pack).collect()
}

impl Document {
    pub fn new(composite: &RgbaImage, layers: Vec<Layer>) -> Self {
        Self {
            composite: composite.clone(),
            layers,
            is_big: false,
            bits: 8,
            mode: 3,
            compression: 1,
            resources: Vec::new(),
        }
    }

    /// The bytes of a pixel that are stored: its colours, and then its alpha if `has_alpha`.
    fn channels(&self, has_alpha: bool) -> Vec<usize> {
        (0..if self.mode >= 3 { 3 } else { 1 }).chain(has_alpha.then_some(3)).collect()
    }

    fn compressed(&self, rows: Vec<Vec<u8>>) -> Vec<u8> {
        let stored_row = |row: Vec<u8>| -> Vec<u8> {
            let mut before = 0;
            let stored_sample = |sample: u8| {
                let value = u16::from(sample) * if self.bits == 16 { 257 } else { 1 };
                let last = std::mem::replace(&mut before, value);
                let stored = if self.compression == 3 { value.wrapping_sub(last) } else { value };
                stored.to_be_bytes()[usize::from(self.bits == 8)..].to_vec()
            };
            row.into_iter().flat_map(stored_sample).collect()
        };
        let rows: Vec<Vec<u8>> = rows.into_iter().map(stored_row).collect();
        let data = match self.compression {
            0 => rows.concat(),
            1 => {
                let packed: Vec<Vec<u8>> = rows.iter().map(|row| runs(row)).collect();
                let count = |row: &Vec<u8>| length(row.len(), false)[if self.is_big { 0 } else { 2 }..].to_vec();
                [packed.iter().flat_map(count).collect(), packed.concat()].concat()
            }
            _ => zlib(&rows.concat()),
        };
        [&self.compression.to_be_bytes()[..], &data].concat()
    }

    fn layer_list(&self) -> Vec<u8> {
        let mut records = (-(self.layers.len() as i16)).to_be_bytes().to_vec();
        let mut data = Vec::new();
        for layer in &self.layers {
            let id_and_rows = |at: usize| (if at == 3 { -1 } else { at as i16 }, rows(&layer.image, at));
            let mut channels: Vec<_> = self.channels(true).into_iter().map(id_and_rows).collect();
            channels.extend(layer.mask.iter().map(|mask| (-2, rows(mask, 0))));
            records.extend(bounds(layer.at, &layer.image));
            records.extend((channels.len() as u16).to_be_bytes());
            for (id, rows) in channels {
                let channel = self.compressed(rows);
                records.extend([&id.to_be_bytes()[..], &length(channel.len(), self.is_big)].concat());
                data.extend(channel);
            }
            let flags = if layer.is_visible { 0 } else { 2 };
            records
                .extend([b"8BIM", layer.mode.as_bytes(), &[layer.opacity, layer.is_clipped.into(), flags, 0]].concat());

            let mask = layer.mask.as_ref().map_or(Vec::new(), |mask| [bounds([0, 0], mask), vec![0; 4]].concat());
            let name: Vec<u8> = layer.name.encode_utf16().flat_map(u16::to_be_bytes).collect();
            let mut extra =
                [sized(&mask, false), sized(&[0, 0, 255, 255].repeat(2), false), b"\x01?\0\0".to_vec()].concat();
            extra.extend(block("luni", &[length(name.len() / 2, false), name].concat(), false));
            extra.extend(layer.blocks.iter().flat_map(|(key, data)| block(key, data, false)));
            records.extend(sized(&extra, false));
        }
        [records, data].concat()
    }

    pub fn bytes(&self) -> Vec<u8> {
        let channels = self.channels(!self.layers.is_empty());
        let mut file = [b"8BPS\0", &[1 + u8::from(self.is_big)][..], &[0; 6], &[0, channels.len() as u8]].concat();
        file.extend([self.composite.height(), self.composite.width()].map(u32::to_be_bytes).concat());
        file.extend([self.bits, self.mode].map(u16::to_be_bytes).concat());
        // The entry N of the palette is N, 255 - N, 7.
        let palette: Vec<u8> = (0..=255).chain((0..=255).rev()).chain([7; 256]).filter(|_| self.mode == 2).collect();
        file.extend(sized(&palette, false));
        let resource = |(id, data): &(u16, Vec<u8>)| {
            [b"8BIM", &id.to_be_bytes()[..], &[0, 0], &sized(data, false), &vec![0; data.len() % 2]].concat()
        };
        file.extend(sized(&Vec::from_iter(self.resources.iter().flat_map(resource)), false));

        let section = match self.bits {
            _ if self.layers.is_empty() => Vec::new(),
            16 => [length(0, self.is_big), length(0, false), block("Lr16", &self.layer_list(), self.is_big)].concat(),
            _ => [sized(&self.layer_list(), self.is_big), length(0, false)].concat(),
        };
        file.extend(sized(&section, self.is_big));

        let mut matted = self.composite.clone();
        for pixel in matted.pixels_mut() {
            let alpha = u32::from(pixel[3]);
            (0..3).for_each(|at| pixel[at] = ((u32::from(pixel[at]) * alpha + 127) / 255 + 255 - alpha) as u8);
        }
        file.extend(self.compressed(channels.into_iter().flat_map(|at| rows(&matted, at)).collect()));
        file
    }
}
