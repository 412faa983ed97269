//! Tells the type of an image file from its name or from its first bytes.

use super::png;
use crate::model::InputType;
use crate::support::names;

/// The extensions of the files that can be decoded, each with its type.
const EXTENSIONS: [(&str, InputType); 18] = [
    ("png", InputType::Png),
    ("apng", InputType::Apng),
    ("jpg", InputType::Jpeg),
    ("jpeg", InputType::Jpeg),
    ("jpe", InputType::Jpeg),
    ("jfif", InputType::Jpeg),
    ("webp", InputType::Webp),
    ("gif", InputType::Gif),
    ("bmp", InputType::Bmp),
    ("tga", InputType::Tga),
    ("qoi", InputType::Qoi),
    ("aseprite", InputType::Aseprite),
    ("ase", InputType::Aseprite),
    ("psd", InputType::Psd),
    ("psb", InputType::Psd),
    ("kra", InputType::Krita),
    ("ora", InputType::Krita),
    ("svg", InputType::Svg),
];

/// The image type that the extension of a file name implies, in any letter case, if that type can be decoded.
pub(crate) fn type_of(file_name: &str) -> Option<InputType> {
    let (_, extension) = names::split_extension(file_name);
    let &(_, kind) = EXTENSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension))?;
    Some(kind)
}

/// Removes the extension of an image file from the name of a region. Any other ending stays, as in `hero.idle`.
pub(crate) fn without_image_extension(name: &str) -> &str {
    if type_of(name).is_none() {
        return name;
    }
    let (stem, _) = names::split_extension(name);
    stem
}

/// Recognises a file of any type but TGA, Krita and SVG by its first bytes. Every PNG counts as `Apng`, since it may
/// have frames.
pub(crate) fn type_by_content(bytes: &[u8]) -> Option<InputType> {
    let signatures: [(&[u8], InputType); 7] = [
        (png::SIGNATURE, InputType::Apng),
        (b"\xff\xd8\xff", InputType::Jpeg),
        (b"GIF8", InputType::Gif),
        (b"RIFF", InputType::Webp),
        (b"BM", InputType::Bmp),
        (b"qoif", InputType::Qoi),
        (b"8BPS\0", InputType::Psd),
    ];
    // An Aseprite file starts with its length, and has one mark after that and another in its first frame.
    if bytes.get(4..6) == Some(b"\xe0\xa5") && bytes.get(132..134) == Some(b"\xfa\xf1") {
        return Some(InputType::Aseprite);
    }
    look_up_signature(bytes, &signatures)
}

/// Names a type of file for a message, as in "a JPEG".
pub(super) fn describe(kind: InputType) -> String {
    match kind {
        InputType::Webp => "a WebP".to_owned(),
        InputType::Aseprite => "an Aseprite file".to_owned(),
        InputType::Krita => "a Krita file".to_owned(),
        InputType::Svg => "an SVG".to_owned(),
        _ => format!("a {}", kind.to_string().to_uppercase()),
    }
}

/// Whether a file is the short text that Git LFS leaves in place of a file that it has not downloaded.
pub(crate) fn is_git_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs")
}

/// Returns the value that is paired with the first signature that `bytes` starts with.
pub(super) fn look_up_signature<T: Copy>(bytes: &[u8], signatures: &[(&[u8], T)]) -> Option<T> {
    let &(_, value) = signatures.iter().find(|(signature, _)| bytes.starts_with(signature))?;
    Some(value)
}
