//! Existing atlases: data files to regions.
use crate::atlas::AtlasImage;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Size;
use crate::image::Image;
use std::path::{Path, PathBuf};

pub(crate) struct Imported {
    pub pages: Vec<ImportedPage>,
    pub warnings: Vec<String>,
}

pub(crate) struct ImportedPage {
    pub image: PathBuf,
    pub premultiplied: bool,
    pub regions: Vec<AtlasImage>,
}

pub(crate) fn is_data_file(_path: &Path) -> bool {
    false
}

pub(crate) fn read(path: &Path, _image: Option<&Path>, _pivot_relative: bool) -> Result<Imported> {
    Err(Error::at(ErrorKind::Input, path, "data files cannot be read yet"))
}

pub(crate) fn check_on_page(_region: &AtlasImage, _page: Size) -> Result<(), String> {
    Err("data files cannot be read yet".into())
}

pub(crate) fn restore(page: &Image, _region: &AtlasImage, _premultiplied: bool) -> Image {
    page.clone()
}
