//! Runs the stages of the pipeline one by one, for `benches/stages.rs`. This is no part of the library's API.

use crate::compose::{Compositor, PageLayer, Scene};
use crate::config::{Options, SpriteSettings};
use crate::encode::Encoding;
use crate::encode::png::PngEncoder;
use crate::encode::png::deflate::{Deflater, MatchSearch, Method};
use crate::model::{Alpha, Image, ImageFormat, ProgressReporter, Size};
use crate::pipeline::layout::{Layout, LayoutInput};
use crate::sprite::{self, Recipe, Sprite, Store, Tiles};

/// The input of every stage, made once. The sprites must fit one page.
pub struct Stages {
    /// The untrimmed image of each sprite.
    canvases: Vec<Image>,
    tiles: Tiles,
    layout: Layout,
}

/// Makes a trimmed sprite of each image, on one thread.
fn trim(canvases: &[Image], alpha: Alpha) -> Vec<Sprite> {
    let recipe = Recipe::new(&Options { alpha, ..Options::default() }, &SpriteSettings::default());
    let mut image = Image::default();
    let mut store = Store::new(1 << 24);
    canvases
        .iter()
        .map(|pixels| {
            Sprite::new(crate::source::Canvas { image: pixels, drawing: None }, 1.0, recipe, &mut image, &mut store)
                .expect("memory suffices")
        })
        .collect()
}

/// Lays the tiles out with the default options.
fn pack(tiles: &Tiles) -> Layout {
    let art = LayoutInput { sources: &[], groups: &[], tiles, options: &Options::default(), scale: 1.0 };
    art.lay_out(None).expect("the sprites fit")
}

impl Stages {
    /// Prepares the input of every stage from each sprite's width and RGBA bytes.
    pub fn new(sprites: impl Iterator<Item = (u32, Vec<u8>)>) -> Self {
        let image = |(w, rgba): (u32, Vec<u8>)| Image {
            size: Size::new(w, rgba.len() as u32 / 4 / w),
            pixels: bytemuck::pod_collect_to_vec(&rgba),
        };
        let canvases: Vec<Image> = sprites.map(image).collect();
        let tiles = sprite::whole_tiles(&trim(&canvases, Alpha::Clear), true);
        Self { layout: pack(&tiles), canvases, tiles }
    }

    /// Trims and hashes the sprites on one thread, and either bleeds or clears their transparent pixels.
    pub fn trim(&self, bleed: bool) -> impl Sized {
        trim(&self.canvases, if bleed { Alpha::Bleed } else { Alpha::Clear })
    }

    /// Packs at the default effort.
    pub fn pack(&self) -> impl Sized {
        pack(&self.tiles)
    }

    /// The first page, ready to be drawn.
    fn scene(&self) -> Scene<'_> {
        Compositor { tiles: &self.tiles.list, halo: 1, mip_texel: 1, clockwise: true, layer: PageLayer::Colour }
            .scene(&self.layout.pages[0])
    }

    /// Draws the page on one thread, and returns its pixels and its width.
    pub fn composite(&self) -> (Vec<[u8; 4]>, usize) {
        let scene = self.scene();
        let mut pixels = vec![[0; 4]; scene.size.area() as usize];
        scene.bands(scene.size.h, 0)[0].draw(pixels.as_flattened_mut(), scene.size.w as usize * 4);
        (pixels, scene.size.w as usize)
    }

    /// Draws the page and encodes it as a PNG file.
    pub fn encode(&self) -> impl Sized {
        let encoding = Encoding::of(&Options::default(), ImageFormat::PNG, None);
        PngEncoder::new(encoding).encode(self.scene(), &ProgressReporter::default().stage("encoding", 0))
    }

    /// Compresses unfiltered rows with our own compressor, and returns the number of bytes that they take.
    pub fn deflate(rows: &[u8], stride: usize) -> usize {
        let method = Method { search: MatchSearch::Singles, one_pass: false };
        Deflater::default().compress(rows, stride, method).len()
    }
}
