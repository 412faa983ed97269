//! The built-in formats, one module each.
//!
//! A new one takes a module with an `EXPORTER` here, a variant of `Format`, and a line in the table of `export/mod.rs`.

pub(super) mod c_header;
pub(super) mod cocos;
pub(super) mod css;
pub(super) mod defold;
pub(super) mod godot;
pub(super) mod html;
pub(super) mod json;
pub(super) mod libgdx;
pub(super) mod love;
pub(super) mod mlem;
pub(super) mod monogame_extended;
pub(super) mod phaser;
pub(super) mod pixi;
pub(super) mod rust;
pub(super) mod sparrow;
pub(super) mod spine;
pub(super) mod texture_packer;
pub(super) mod tiled;
pub(super) mod unity;
pub(super) mod unreal;

mod frames;

use std::fmt;

use rayon::prelude::*;

use super::abilities::{Abilities, Premultiplied, Rotation, ShapeSupport};
use super::audit::Audit;
use super::shared::{Merged, SharedFolder};
use super::text::rendered;
use super::viewer::PreviewPage;
use crate::model::{Description, File, PageDescription, Result};

/// What a format can express, and how it is written.
pub(crate) struct Exporter {
    /// What follows the stem in the file's name.
    pub(super) suffix: &'static str,
    pub(super) abilities: Abilities,
    /// Finds the names and data that the format cannot hold. After it, only a shared file that cannot be read fails.
    pub(super) check: fn(&mut Audit),
    write: Writer,
}

enum Writer {
    PerPage(fn(&mut String, &Description, &PageDescription) -> fmt::Result),
    PerAtlas(fn(&mut String, &Description) -> fmt::Result),
    /// One file that names others from the root of the engine's project. It is given the output folder's path there.
    InProject(fn(&mut String, &Description, &str) -> fmt::Result),
    /// Files in a folder, with their paths inside it.
    Folder(fn(&Description) -> Vec<File>),
    /// Files that another program writes too, at every scale.
    Shared(fn(&[Description], &SharedFolder, &mut Merged) -> Result<()>),
    /// One file that holds the pages too, so it waits for them.
    Preview(fn(&mut String, &Description, &[PreviewPage]) -> fmt::Result),
}

impl Exporter {
    /// The files that need only the description.
    pub(super) fn files(&self, description: &Description, folder_in_project: &str) -> Vec<File> {
        match self.write {
            Writer::PerPage(write) => {
                let pages = description.pages.par_iter();
                pages.map(|page| self.file(&page.stem, |out| write(out, description, page))).collect()
            }
            Writer::PerAtlas(write) => vec![self.file(&description.stem, |out| write(out, description))],
            Writer::InProject(write) => {
                vec![self.file(&description.stem, |out| write(out, description, folder_in_project))]
            }
            Writer::Folder(write) => {
                let mut files = write(description);
                for file in &mut files {
                    file.path = format!("{}{}/{}", description.stem, self.suffix, file.path);
                }
                files
            }
            Writer::Shared(_) | Writer::Preview(_) => Vec::new(),
        }
    }

    pub(super) fn is_per_page(&self) -> bool {
        matches!(self.write, Writer::PerPage(_))
    }

    pub(super) fn is_shared(&self) -> bool {
        matches!(self.write, Writer::Shared(_))
    }

    pub(super) fn merge(&self, descriptions: &[Description], folder: &SharedFolder, merged: &mut Merged) -> Result<()> {
        let Writer::Shared(merge) = self.write else { return Ok(()) };
        merge(descriptions, folder, merged)
    }

    pub(super) fn is_preview(&self) -> bool {
        matches!(self.write, Writer::Preview(_))
    }

    /// The file that needs the encoded pages too, if the format has one.
    pub(super) fn preview(&self, description: &Description, pages: &[PreviewPage]) -> Option<File> {
        let Writer::Preview(write) = self.write else { return None };
        Some(self.file(&description.stem, |out| write(out, description, pages)))
    }

    fn file(&self, stem: &str, write: impl FnOnce(&mut String) -> fmt::Result) -> File {
        File::new(format!("{stem}{}", self.suffix), rendered(write))
    }
}
