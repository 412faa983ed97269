//! An atlas in memory, as a program gets it.

use std::collections::BTreeMap;

use crate::model::{Animation, Atlas, AtlasImage, Diagnostic, File, Image, Spelling};
use crate::pipeline::DrawnPage;
use crate::run::InMemory;
use crate::support::names::{natural_order, normalize};

/// An atlas in memory, from [`Packer::pack`](super::Packer::pack) or [`Project::pack`](super::Project::pack).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Packed {
    /// The atlas's name.
    pub name: String,
    /// Its target, if it comes from a config that has targets.
    pub target: Option<String>,
    /// The pages, scale by scale.
    pub pages: Vec<Page>,
    /// Every other file, each as its name and its bytes: the data files, the names, and the pages of maps and of further
    /// image formats.
    pub files: Vec<(String, Vec<u8>)>,
    /// Everything worth a look, each as one sentence.
    pub warnings: Vec<String>,
    /// The same warnings, with their codes and what they concern.
    pub diagnostics: Vec<Diagnostic>,
}

/// One page of an atlas in memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Page {
    /// The page's name, size and format.
    pub atlas: Atlas,
    /// The sprites on it, in natural order.
    pub images: Vec<AtlasImage>,
    /// The file that `atlas.name` names, which by default is a PNG.
    pub png: Vec<u8>,
}

/// An atlas whose pages are not encoded, from [`Packer::pack_rgba`](super::Packer::pack_rgba).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackedRgba {
    /// The pages, scale by scale.
    pub pages: Vec<RgbaPage>,
    /// Everything worth a look.
    pub diagnostics: Vec<Diagnostic>,
}

/// One page as pixels, ready for the GPU.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RgbaPage {
    /// The page's size and scale.
    pub atlas: Atlas,
    /// The sprites on it, in natural order.
    pub images: Vec<AtlasImage>,
    /// Rows from the top, with four bytes to a pixel. Alpha is straight unless `atlas.premultiplied` is set.
    pub rgba: Vec<u8>,
    /// The pixels of each kind of map, in the same form.
    pub maps: BTreeMap<String, Vec<u8>>,
}

impl Packed {
    /// The sprite with this name, and the index of its page. Of several scales it takes 1, or else the largest.
    pub fn sprite(&self, name: &str) -> Option<(usize, &AtlasImage)> {
        find_sprite(self.pages.iter().map(|page| &page.images[..]), name)
    }

    /// The animation with this name.
    pub fn animation(&self, name: &str) -> Option<&Animation> {
        find_animation(self.pages.iter().map(|page| &page.atlas), name)
    }

    pub(super) fn new(built: InMemory) -> Self {
        let mut pages = Vec::new();
        let mut files = Vec::new();
        for scale in built.scales {
            // The files that the data files name come first, one for each page.
            let mut page_files = scale.pages.into_iter().map(|page| page.file);
            for (page, file) in scale.description.pages.into_iter().zip(&mut page_files) {
                pages.push(Page { atlas: page.atlas, images: page.images, png: file.chunks.concat() });
            }
            files.extend(scale.layout_file.map(|shared| shared.file));
            files.extend(scale.data_files.into_iter().chain(page_files).chain(scale.preview_files));
        }
        files.extend(built.other_files);
        let diagnostics = spelt(built.warnings);
        Self {
            name: built.name,
            target: built.target,
            pages,
            files: files.into_iter().map(|File { path, chunks }| (path, chunks.concat())).collect(),
            warnings: diagnostics.iter().map(ToString::to_string).collect(),
            diagnostics,
        }
    }
}

impl PackedRgba {
    /// The sprite with this name, and the index of its page. Of several scales it takes 1, or else the largest.
    pub fn sprite(&self, name: &str) -> Option<(usize, &AtlasImage)> {
        find_sprite(self.pages.iter().map(|page| &page.images[..]), name)
    }

    /// The animation with this name.
    pub fn animation(&self, name: &str) -> Option<&Animation> {
        find_animation(self.pages.iter().map(|page| &page.atlas), name)
    }

    pub(super) fn new(drawn: Vec<DrawnPage>, warnings: Vec<Diagnostic>) -> Self {
        let bytes = |image: Image| image.bytes().to_vec();
        let page = |DrawnPage { description, colour, maps }| RgbaPage {
            atlas: description.atlas,
            images: description.images,
            rgba: bytes(colour),
            maps: maps.into_iter().map(|(kind, image)| (kind, bytes(image))).collect(),
        };
        Self { pages: drawn.into_iter().map(page).collect(), diagnostics: spelt(warnings) }
    }
}

/// Makes the warnings name options as the keys of a config.
fn spelt(warnings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    warnings.into_iter().map(|warning| warning.spelt(&Spelling::KEYS)).collect()
}

/// Searches the sprites of each page, which are in natural order.
fn find_sprite<'a>(pages: impl Iterator<Item = &'a [AtlasImage]>, name: &str) -> Option<(usize, &'a AtlasImage)> {
    let name = normalize(name);
    pages.enumerate().find_map(|(page, images)| {
        let index = images.binary_search_by(|image| natural_order(&image.name, &name)).ok()?;
        Some((page, &images[index]))
    })
}

fn find_animation<'a>(pages: impl Iterator<Item = &'a Atlas>, name: &str) -> Option<&'a Animation> {
    let name = normalize(name);
    pages.flat_map(|atlas| &atlas.animations).find(|animation| animation.name == name)
}
