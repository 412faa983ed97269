//! A hash of a file within that file. It shows that atlasmith wrote the page, and that nothing has changed it since,
//! where encoding it again cannot show that.

use xxhash_rust::xxh3::Xxh3Default;

use super::END_BYTES;

/// An encoder puts this near an end of the file, and then calls [`close`].
pub(super) const OPEN: &[u8; 26] = b"atlasmith 0000000000000000";
const WORD_BYTES: usize = 10;

/// Where a seal starts.
pub(super) fn place_in(bytes: &[u8]) -> Option<usize> {
    bytes.windows(OPEN.len()).position(|window| window[..WORD_BYTES] == OPEN[..WORD_BYTES])
}

/// The place of its digits, and what they should be.
fn digits(file: &[u8]) -> Option<(usize, String)> {
    let end = file.len().saturating_sub(END_BYTES);
    let start = place_in(&file[..file.len().min(END_BYTES)]).or_else(|| Some(end + place_in(&file[end..])?))?;
    let mut hasher = Xxh3Default::new();
    hasher.update(&file[..start]);
    hasher.update(&file[start + OPEN.len()..]);
    Some((start + WORD_BYTES, format!("{:016x}", hasher.digest())))
}

pub(super) fn close(file: &mut [u8]) {
    let (at, digits) = digits(file).expect("the file has an open seal");
    file[at..at + digits.len()].copy_from_slice(digits.as_bytes());
}

pub(super) fn is_intact(file: &[u8]) -> bool {
    digits(file).is_some_and(|(at, digits)| file[at..].starts_with(digits.as_bytes()))
}
