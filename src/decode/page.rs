//! The page of another tool's atlas: a picture of any type that is read as art, whatever its name, or one
//! of those that iOS games ship.

use std::path::Path;

#[cfg(feature = "cocos")]
use super::pvr;
use super::{Encoded, apple_png, guarded, type_by_content, type_of};
use crate::model::{Diagnostic, Image, InputType, Size, fault};

const UNREAD_TYPES: [(&[u8], &str); 4] =
    [(b"ATF", "Flash's ATF textures"), (b"DDS ", "DDS files"), (b"\xabKTX", "KTX files"), (b"<", "SVG files")];

#[derive(Clone, Copy)]
pub(crate) struct PageHeader {
    pub size: Size,
    pub premultiplied: bool,
}

pub(crate) fn header(bytes: Vec<u8>, path: &Path) -> Result<PageHeader, Diagnostic> {
    if is_pvr(&bytes) {
        return pvr::header(&bytes);
    }
    if apple_png::is_one(&bytes) {
        return Ok(PageHeader { size: apple_png::size(&bytes)?, premultiplied: true });
    }
    if let Some((_, kind)) = UNREAD_TYPES.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(fault!("atlasmith cannot read {kind}; export the page as a PNG"));
    }
    let kind = type_of_page(&bytes, path);
    Ok(PageHeader { size: Encoded::open(bytes, kind, Default::default())?.1.size, premultiplied: false })
}

pub(crate) fn decode(bytes: Vec<u8>, path: &Path) -> Result<Image, Diagnostic> {
    if is_pvr(&bytes) {
        return guarded(|| pvr::decode(&bytes));
    }
    if apple_png::is_one(&bytes) {
        return guarded(|| apple_png::decode(&bytes));
    }
    let (kind, mut image) = (type_of_page(&bytes, path), Image::default());
    Encoded::open(bytes, kind, Default::default())?.0.still(&mut image)?;
    Ok(image)
}

fn type_of_page(bytes: &[u8], path: &Path) -> InputType {
    let kind = type_by_content(bytes).or_else(|| type_of(&path.to_string_lossy()));
    kind.filter(|&kind| kind != InputType::Apng).unwrap_or(InputType::Png)
}

fn is_pvr(bytes: &[u8]) -> bool {
    [&b"PVR\x03"[..], b"CCZ", b"\x1f\x8b"].iter().any(|magic| bytes.starts_with(magic))
        || bytes.get(44..48) == Some(b"PVR!")
}

#[cfg(not(feature = "cocos"))]
mod pvr {
    use super::{Diagnostic, Image, PageHeader};

    const REFUSAL: &str = "this build of atlasmith cannot read PVR pages; turn on its feature `cocos`, or export a PNG";

    pub(super) fn header(_: &[u8]) -> Result<PageHeader, Diagnostic> {
        Err(REFUSAL.into())
    }

    pub(super) fn decode(_: &[u8]) -> Result<Image, Diagnostic> {
        Err(REFUSAL.into())
    }
}
