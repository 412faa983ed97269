//! Splits a JPEG into its segments, and reads or removes single ones.

use super::END_OF_IMAGE;

// The second bytes of markers. The first is always 0xff.
pub(super) const BASELINE_FRAME: u8 = 0xc0;
pub(super) const PROGRESSIVE_FRAME: u8 = 0xc2;
pub(super) const HUFFMAN_TABLES: u8 = 0xc4;
pub(super) const START_OF_SCAN: u8 = 0xda;
pub(super) const QUANTIZATION_TABLES: u8 = 0xdb;
pub(super) const RESTART_INTERVAL: u8 = 0xdd;
const APPLICATION_2: u8 = 0xe2;

/// One segment of a file.
pub(super) struct Segment<'a> {
    pub marker: u8,
    /// All of it, from its marker on.
    whole: &'a [u8],
    pub data: &'a [u8],
    /// What lies between the segment and the next marker. After the header of a scan, that is its data.
    pub following: &'a [u8],
}

/// Whether the file has the marker that ends its picture. That of a thumbnail in its headers does not count.
pub(super) fn has_end_marker(bytes: &[u8]) -> bool {
    segments(bytes).any(|segment| segment.marker == END_OF_IMAGE)
}

/// How many channels the picture has, if the file has what every decoder needs: samples of 8 bits, a baseline or
/// progressive frame, Huffman tables of its own, and its end.
pub(super) fn channels_if_common(bytes: &[u8]) -> Option<u8> {
    let frame = segments(bytes).find(|segment| (BASELINE_FRAME..=PROGRESSIVE_FRAME).contains(&segment.marker))?;
    let [8, _, _, _, _, channels, ..] = *frame.data else { return None };
    let has_tables = segments(bytes).any(|segment| segment.marker == HUFFMAN_TABLES);
    (has_tables && has_end_marker(bytes)).then_some(channels)
}

/// The file without the segments that hold its ICC profile. All other bytes stay as they are.
pub(super) fn without_profile(bytes: &[u8]) -> Vec<u8> {
    let (start, mut rest) = split_at_marker(bytes);
    let mut kept = start.to_vec();
    for Segment { marker, whole, data, following } in segments(bytes).take_while(|next| next.marker != START_OF_SCAN) {
        if marker != APPLICATION_2 || !data.starts_with(b"ICC_PROFILE\0") {
            kept.extend_from_slice(whole);
        }
        kept.extend_from_slice(following);
        rest = &rest[whole.len() + following.len()..];
    }
    kept.extend_from_slice(rest);
    kept
}

/// Iterates over the segments of a file, and stops at the first that is cut short.
pub(super) fn segments(bytes: &[u8]) -> impl Iterator<Item = Segment<'_>> {
    let (_, mut rest) = split_at_marker(bytes);
    std::iter::from_fn(move || {
        let (&[_, marker], after_marker) = rest.split_first_chunk()?;
        // The length counts its own two bytes.
        let length = if marker == END_OF_IMAGE { 0 } else { u16::from_be_bytes(*after_marker.first_chunk()?) };
        let (body, after_body) = after_marker.split_at_checked(length.into())?;
        let (following, next) = split_at_marker(after_body);
        let whole = &rest[..2 + body.len()];
        rest = next;
        Some(Segment { marker, whole, data: body.get(2..).unwrap_or_default(), following })
    })
}

/// Splits bytes before their first marker, or else at their end. Start and restart markers do not count.
fn split_at_marker(bytes: &[u8]) -> (&[u8], &[u8]) {
    let position = bytes.windows(2).position(|pair| matches!(pair, [0xff, 0xc0..=0xcf | 0xd9..=0xfe]));
    bytes.split_at(position.unwrap_or(bytes.len()))
}
