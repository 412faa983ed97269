//! The stages one by one, for `benches/stages.rs`. No part of the library's API.

use crate::compose::{Compositor, Layer, Scene};
use crate::config::{Options, SpriteSettings};
use crate::encode::Encoding;
use crate::encode::png::PngEncoder;
use crate::encode::png::deflate::{Deflater, Matches, Method};
use crate::model::{Alpha, Image, ImageFormat, Meter, Size};
use crate::pipeline::layout::{Layout, LayoutInput};
use crate::sprite::{self, Recipe, Sprite, Store, Tiles};

/// The input of every stage, made once. The sprites must fit one page.
pub struct Stages {
    canvases: Vec<Image>,
    tiles: Tiles,
    layout: Layout,
}

fn trim(canvases: &[Image], alpha: Alpha) -> Vec<Sprite> {
    let recipe = Recipe::new(&Options { alpha, ..Options::default() }, &SpriteSettings::default());
    let (mut image, mut store) = (Image::default(), Store::new(1 << 24));
    canvases
        .iter()
        .map(|canvas| Sprite::new(canvas, 1.0, recipe, &mut image, &mut store).expect("memory suffices"))
        .collect()
}

fn pack(tiles: &Tiles) -> Layout {
    let art = LayoutInput { sources: &[], groups: &[], tiles, options: &Options::default(), scale: 1.0 };
    art.lay_out(None).expect("the sprites fit")
}

impl Stages {
    /// Takes each sprite's width and its RGBA bytes.
    pub fn new(sprites: impl Iterator<Item = (u32, Vec<u8>)>) -> Self {
        let image = |(w, rgba): (u32, Vec<u8>)| Image {
            size: Size::new(w, rgba.len() as u32 / 4 / w),
            pixels: bytemuck::pod_collect_to_vec(&rgba),
        };
        let canvases: Vec<Image> = sprites.map(image).collect();
        let tiles = sprite::share(&trim(&canvases, Alpha::Clear), true);
        Self { layout: pack(&tiles), canvases, tiles }
    }

    /// Trims, clears and hashes on one thread.
    pub fn trim(&self, bleed: bool) -> impl Sized {
        trim(&self.canvases, if bleed { Alpha::Bleed } else { Alpha::Clear })
    }

    /// Packs at the default effort.
    pub fn pack(&self) -> impl Sized {
        pack(&self.tiles)
    }

    fn scene(&self) -> Scene<'_> {
        Compositor { tiles: &self.tiles.list, halo: 1, mip_texel: 1, clockwise: true, layer: Layer::Colour }
            .scene(&self.layout.pages[0])
    }

    /// The page's pixels and its width, drawn on one thread.
    pub fn composite(&self) -> (Vec<[u8; 4]>, usize) {
        let scene = self.scene();
        let mut pixels = vec![[0; 4]; scene.size.area() as usize];
        scene.bands(scene.size.h, 0)[0].draw(pixels.as_flattened_mut(), scene.size.w as usize * 4);
        (pixels, scene.size.w as usize)
    }

    /// Makes the PNG file.
    pub fn encode(&self) -> impl Sized {
        PngEncoder::new(Encoding::of(&Options::default(), ImageFormat::PNG, None))
            .encode(self.scene(), &Meter::default().stage("encoding", 0))
    }

    /// The compressed size of unfiltered rows.
    pub fn deflate(rows: &[u8], stride: usize) -> usize {
        Deflater::default().compress(rows, stride, Method { matches: Matches::Singles, one_pass: false }).len()
    }
}
