//! Chooses the decoder for a file, and has it read the headers.

#[cfg(feature = "krita")]
use super::krita;
use super::orientation::Orientation;
#[cfg(feature = "psd")]
use super::photoshop;
use super::png::png_size;
#[cfg(feature = "svg")]
use super::svg::Svg;
use super::{
    Decoder, FileHeaders, LayerChoice, apng, aseprite, cannot_be_split, color, empty_file, is_git_lfs_pointer,
    png_chunks, type_by_content,
};
#[cfg(feature = "images")]
use super::{gif, jpeg, still, tga, webp};
use crate::model::{Diagnostic, InputType, Split, diagnostic};

/// Reads the headers of a file. `named_kind` is the type that its name implies.
///
/// The `bytes` of an archive are replaced with those of the picture in it.
#[allow(clippy::ptr_arg, reason = "only with the feature `krita` are they replaced")]
pub(super) fn read_headers(
    bytes: &mut Vec<u8>,
    named_kind: InputType,
    layers: LayerChoice,
) -> Result<(Decoder, FileHeaders), Diagnostic> {
    if bytes.is_empty() {
        return Err(empty_file());
    }
    if is_git_lfs_pointer(bytes) {
        return Err(diagnostic!(UnreadableFile, "this is a Git LFS pointer, not the picture; run `git lfs pull`"));
    }
    let kind = match named_kind {
        InputType::Png | InputType::Apng => named_kind,
        // Pictures from the web often have the name of another type.
        _ => type_by_content(bytes).unwrap_or(named_kind),
    };
    match kind {
        InputType::Png | InputType::Apng => read_png_headers(bytes, kind == InputType::Apng),
        InputType::Aseprite => {
            let (document, headers) = aseprite::open(bytes, layers)?;
            Ok((Decoder::Aseprite(Box::new(document)), headers))
        }
        #[cfg(feature = "psd")]
        InputType::Psd => {
            let (document, headers) = photoshop::open(bytes, layers)?;
            Ok((Decoder::Photoshop(Box::new(document)), headers))
        }
        InputType::Krita if layers.split != Split::None || !layers.only.is_empty() || !layers.hidden.is_empty() => {
            Err(cannot_be_split("only the merged image of a Krita file is read, and not its layers")
                .suffixed(" and no layers, or save it as a PSD"))
        }
        #[cfg(feature = "krita")]
        InputType::Krita => {
            *bytes = krita::merged_image(bytes)?;
            read_png_headers(bytes, false)
        }
        #[cfg(feature = "svg")]
        InputType::Svg => {
            let svg = Svg::parse(bytes)?;
            let headers = FileHeaders { size: svg.size, ..FileHeaders::default() };
            Ok((Decoder::Svg(Box::new(svg)), headers))
        }
        InputType::Jpeg | InputType::Webp | InputType::Gif | InputType::Bmp | InputType::Tga | InputType::Qoi => {
            read_optional_type_headers(bytes, kind)
        }
        // Each of the other types has a feature of its own name.
        _ => Err(missing_feature(kind, &kind.to_string())),
    }
}

/// Reads the headers of a PNG, and those of its frames if it has any and they are wanted.
fn read_png_headers(bytes: &[u8], wants_frames: bool) -> Result<(Decoder, FileHeaders), Diagnostic> {
    let has_frames = apng::is_animated(bytes);
    let (decoder, mut headers) = if has_frames && wants_frames {
        apng::frame_sequence(bytes)?.into_decoder()?
    } else {
        (Decoder::Png, FileHeaders { size: png_size(bytes)?, has_unread_frames: has_frames, ..FileHeaders::default() })
    };
    headers.orientation = png_chunks::header_chunk(bytes, b"eXIf").map(Orientation::from_exif).unwrap_or_default();
    headers.profile = color::profile_of_png(bytes);
    Ok((decoder, headers))
}

/// Reads the headers of the types that need the feature `images`.
#[cfg(feature = "images")]
pub(super) fn read_optional_type_headers(bytes: &[u8], kind: InputType) -> Result<(Decoder, FileHeaders), Diagnostic> {
    let still_of_size = |size| (Decoder::Still(kind), FileHeaders { size, ..FileHeaders::default() });
    let (decoder, mut headers) = match kind {
        InputType::Gif => gif::frame_sequence(bytes)?.into_decoder()?,
        InputType::Webp if webp::is_animated(bytes) => webp::frame_sequence(bytes)?.into_decoder()?,
        InputType::Jpeg => (Decoder::Still(kind), jpeg::headers(bytes)?),
        InputType::Tga => still_of_size(tga::size(bytes)?),
        _ => still_of_size(still::size(bytes, kind)?),
    };
    if kind == InputType::Webp {
        headers.profile = webp::profile(bytes);
    }
    Ok((decoder, headers))
}

/// Refuses the types that need the feature `images`, which this build lacks.
#[cfg(not(feature = "images"))]
pub(super) fn read_optional_type_headers(_: &[u8], kind: InputType) -> Result<(Decoder, FileHeaders), Diagnostic> {
    Err(missing_feature(kind, "images"))
}

fn missing_feature(kind: InputType, feature: &str) -> Diagnostic {
    diagnostic!(
        MissingFeature,
        "this build of atlasmith cannot read {kind} files; turn on its feature `{feature}`, or export a PNG"
    )
}
