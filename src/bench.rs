//! The stages one by one, for `benches/stages.rs`. No part of the library's API.

use crate::build::layout;
use crate::build::layout::Layout;
use crate::compose::Scene;
use crate::config::{Options, SpriteSettings};
use crate::encode::png::deflate::{Deflater, Matches, Method};
use crate::model::{Alpha, Image, Meter, Size};
use crate::sprite;
use crate::sprite::{Recipe, Sprite, Store, Tiles};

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
    layout::lay_out(&[], tiles, &[], &Options::default(), 1.0).expect("the sprites fit")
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

    /// The page's rows and their stride, drawn on one thread.
    pub fn composite(&self) -> (Vec<u8>, usize) {
        let scene = Scene::new(&self.layout.pages[0], &self.tiles.list, 0, true);
        let (band, mut rows) = (scene.bands(scene.size.h).remove(0), Vec::new());
        band.draw(&mut rows);
        (rows, band.stride())
    }

    /// Makes the PNG file.
    pub fn encode(&self) -> impl Sized {
        crate::encode::png::encode(&self.layout, &self.tiles.list, &Options::default(), 0, Meter::default())
    }

    /// The compressed size of unfiltered rows.
    pub fn deflate(rows: &[u8], stride: usize) -> usize {
        Deflater::default().compress(rows, stride, Method { matches: Matches::Singles, one_pass: false }).len()
    }
}
