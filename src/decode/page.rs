//! Reads the page of another tool's atlas.
//!
//! A page may be of any type that is read as art, whatever its name. It may also be a DDS or a KTX, or of a type that iOS
//! games ship: a PVR, or a PNG that Xcode has rewritten.

use std::path::Path;

use super::file_type::look_up_signature;
#[cfg(feature = "gpu-pages")]
use super::gpu;
use super::png_chunks::header_chunk;
#[cfg(feature = "cocos")]
use super::pvr;
use super::{Encoded, LayerChoice, apple_png, guarded, type_by_content, type_of};
use crate::model::{Codec, Diagnostic, Image, InputType, Size, diagnostic};
use crate::support::{files, limits};

/// The first bytes of the types of page that cannot be read, each with its name for the message.
const UNSUPPORTED_TYPES: [(&[u8], &str); 2] = [(b"ATF", "Flash's ATF textures"), (b"<", "SVG files")];

/// What the header of a page's file says.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `diff` asks how a page is stored"))]
pub(crate) struct PageHeader {
    pub size: Size,
    /// Whether the file itself says that its colours are premultiplied by alpha.
    pub premultiplied: bool,
    pub compression: Compression,
    /// The bytes that it takes on the GPU, if the GPU takes it as it is.
    pub gpu_bytes: Option<u64>,
}

/// What a type of file has done to the pixels that were put into it.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only `diff` asks how a page is stored"))]
pub(crate) enum Compression {
    Lossless,
    /// It is a PNG whose palette has no entry to spare, so it has probably lost colours.
    FullPalette,
    /// It has 16 bits or fewer for a pixel.
    FewBits,
    /// It is a JPEG or a lossy WebP.
    Photographic,
    /// It has the blocks of this codec, or of one that atlasmith does not write.
    Blocks(Option<Codec>),
}

/// Reads the header of a page. Only the extension of `path` is used, and only if the content does not tell the type.
pub(crate) fn header(bytes: Vec<u8>, path: &Path) -> Result<PageHeader, Diagnostic> {
    if is_pvr(&bytes) {
        return pvr::header(&bytes);
    }
    if is_gpu_file(&bytes) {
        return gpu::header(&bytes);
    }
    if apple_png::is_apple_png(&bytes) {
        return Ok(PageHeader {
            size: apple_png::size(&bytes)?,
            premultiplied: true,
            compression: Compression::Lossless,
            gpu_bytes: None,
        });
    }
    if let Some(type_name) = look_up_signature(&bytes, &UNSUPPORTED_TYPES) {
        return Err(diagnostic!(UnsupportedFile, "atlasmith cannot read {type_name}; export the page as a PNG"));
    }
    let kind = type_of_page(&bytes, path);
    let compression = match kind {
        InputType::Png if header_chunk(&bytes, b"PLTE").is_some_and(|palette| palette.len() >= 3 * 255) => {
            Compression::FullPalette
        }
        InputType::Jpeg => Compression::Photographic,
        #[cfg(feature = "images")]
        InputType::Webp if super::webp::is_lossy(&bytes) => Compression::Photographic,
        _ => Compression::Lossless,
    };
    let (_, headers) = Encoded::open(bytes, kind, LayerChoice::default())?;
    Ok(PageHeader { size: headers.size, premultiplied: false, compression, gpu_bytes: None })
}

/// Reads and decodes the file of a page.
pub(crate) fn load(path: &Path) -> Result<Image, Diagnostic> {
    decode(files::read_bytes(path, limits::IMAGE_FILE_BYTES)?, path)
}

/// Decodes a page. Colours that are stored premultiplied stay so.
pub(crate) fn decode(bytes: Vec<u8>, path: &Path) -> Result<Image, Diagnostic> {
    if is_pvr(&bytes) {
        return guarded(|| pvr::decode(&bytes));
    }
    if is_gpu_file(&bytes) {
        return gpu::decode(&bytes);
    }
    if apple_png::is_apple_png(&bytes) {
        return guarded(|| apple_png::decode(&bytes));
    }
    let kind = type_of_page(&bytes, path);
    let (encoded, _) = Encoded::open(bytes, kind, LayerChoice::default())?;
    let mut image = Image::default();
    encoded.decode_still(&mut image)?;
    Ok(image)
}

/// The type of a page by its content, or else by its name, or else PNG. An animated PNG counts as a still one.
fn type_of_page(bytes: &[u8], path: &Path) -> InputType {
    match type_by_content(bytes).or_else(|| type_of(&path.to_string_lossy())) {
        Some(InputType::Apng) | None => InputType::Png,
        Some(kind) => kind,
    }
}

/// Whether a file is a PVR, or is a `.ccz` or a `.gz`, which is then expected to hold one.
fn is_pvr(bytes: &[u8]) -> bool {
    let is_version_3 = bytes.starts_with(b"PVR\x03");
    let is_version_2 = bytes.get(44..48) == Some(b"PVR!");
    let is_compressed = bytes.starts_with(b"CCZ") || bytes.starts_with(b"\x1f\x8b");
    is_version_3 || is_version_2 || is_compressed
}

fn is_gpu_file(bytes: &[u8]) -> bool {
    bytes.starts_with(b"DDS ") || bytes.starts_with(b"\xabKTX")
}

/// Declares a module that stands in for a reader in a build without its feature, and refuses every file.
macro_rules! stand_in {
    ($reader:ident, $feature:literal, $types:literal) => {
        #[cfg(not(feature = $feature))]
        mod $reader {
            use super::PageHeader;
            use crate::model::{Diagnostic, Image, diagnostic};

            pub(super) fn header(_: &[u8]) -> Result<PageHeader, Diagnostic> {
                Err(missing_feature())
            }

            pub(super) fn decode(_: &[u8]) -> Result<Image, Diagnostic> {
                Err(missing_feature())
            }

            fn missing_feature() -> Diagnostic {
                let fix = format!("turn on its feature `{}`, or export a PNG", $feature);
                diagnostic!(MissingFeature, "this build of atlasmith cannot read {} pages; {fix}", $types)
            }
        }
    };
}

stand_in!(pvr, "cocos", "PVR");
stand_in!(gpu, "gpu-pages", "DDS or KTX");
