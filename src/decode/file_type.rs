//! Tells the type of an image file from its name or from its first bytes.

use super::png;
use crate::model::InputType;
use crate::support::names;

/// The extensions of the files that can be decoded, each with its type.
const EXTENSIONS: [(&str, InputType); 11] = [
    ("png", InputType::Png),
    ("apng", InputType::Apng),
    ("jpg", InputType::Jpeg),
    ("jpeg", InputType::Jpeg),
    ("webp", InputType::Webp),
    ("gif", InputType::Gif),
    ("bmp", InputType::Bmp),
    ("tga", InputType::Tga),
    ("qoi", InputType::Qoi),
    ("aseprite", InputType::Aseprite),
    ("ase", InputType::Aseprite),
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

/// Recognises a PNG, JPEG, GIF or WebP by its first bytes. Every PNG counts as `Apng`, since it may have frames.
pub(super) fn type_by_content(bytes: &[u8]) -> Option<InputType> {
    let signatures: [(&[u8], InputType); 4] = [
        (png::SIGNATURE, InputType::Apng),
        (b"\xff\xd8\xff", InputType::Jpeg),
        (b"GIF8", InputType::Gif),
        (b"RIFF", InputType::Webp),
    ];
    look_up_signature(bytes, &signatures)
}

/// Names the type of a file for a message, as in "a JPEG", if it is a picture of a common type other than PNG.
pub(super) fn describe_other_than_png(bytes: &[u8]) -> Option<&'static str> {
    let signatures: [(&[u8], &str); 5] = [
        (b"\xff\xd8\xff", "a JPEG"),
        (b"GIF8", "a GIF"),
        (b"RIFF", "a WebP"),
        (b"8BPS", "a Photoshop file"),
        (b"BM", "a BMP"),
    ];
    look_up_signature(bytes, &signatures)
}

/// Whether a file is the short text that Git LFS leaves in place of a file that it has not downloaded.
pub(super) fn is_git_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs")
}

/// Returns the value that is paired with the first signature that `bytes` starts with.
pub(super) fn look_up_signature<T: Copy>(bytes: &[u8], signatures: &[(&[u8], T)]) -> Option<T> {
    let &(_, value) = signatures.iter().find(|(signature, _)| bytes.starts_with(signature))?;
    Some(value)
}
