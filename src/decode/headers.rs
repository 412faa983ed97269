//! The facts that the headers of an image file give, before any pixel is decoded.

use std::ops::Range;
use std::sync::Arc;

use super::color::Profile;
use super::orientation::Orientation;
use crate::model::{Diagnostic, Direction, Marks, NineSlice, Pivot, Size};

/// What the headers of an image file say: its size, its frames and its animations.
#[derive(Clone, Default)]
pub(crate) struct FileHeaders {
    /// The size of the image, or of each of its frames.
    pub size: Size,
    /// How the stored pixels are turned upright. Decoding does that, and `size` is that of the upright picture.
    pub orientation: Orientation,
    /// What the file says about its colours, or `None` if they are sRGB.
    pub profile: Option<Profile>,
    /// One entry for each frame. The list is empty if the file is decoded as a still image, or is split.
    pub frames: Vec<FrameFacts>,
    /// The layers or slices that the file is split into, if it is.
    pub parts: Vec<FilePart>,
    /// The animations that the file defines.
    pub tags: Vec<Tag>,
    /// How many pixels decoding makes besides those of the frames, such as those of layers.
    pub extra_pixels: u64,
    /// Whether the file is an animated PNG of which only the still image is read.
    pub has_unread_frames: bool,
    /// The globs of the `LayerChoice` that match at least one layer of the file.
    pub found_layers: Vec<String>,
    /// Warnings about what the file holds but a sprite cannot.
    pub warnings: Vec<Diagnostic>,
}

/// A layer, a group or a slice that gives sprites of its own.
#[derive(Clone)]
pub(crate) struct FilePart {
    /// Its name after those of its groups, which no other part of the file has.
    pub path: String,
    /// One entry for each frame of the file, and one for a file without frames.
    pub frames: Vec<FrameFacts>,
}

/// What a file says about one of its frames, apart from the pixels.
#[derive(Clone, Default)]
pub(crate) struct FrameFacts {
    /// The size of a frame of a [`FilePart`]. Other frames have the size of their file.
    pub size: Size,
    /// How long the frame is shown, in milliseconds.
    pub duration: Option<f64>,
    pub marks: Option<Arc<Marks>>,
    pub pivot: Option<Pivot>,
    pub nine_slice: Option<NineSlice>,
}

/// An animation that a file defines over a range of its frames. Aseprite calls this a tag.
#[derive(Clone)]
pub(crate) struct Tag {
    /// The animation's own name. An animation without one is named after the file.
    pub name: Option<String>,
    pub frames: Range<usize>,
    pub direction: Direction,
    /// How many times the animation plays, where 0 means for ever.
    pub plays: u32,
}

impl Tag {
    /// An unnamed animation that plays all frames of a file forwards. Returns `None` for fewer than two frames.
    pub(super) fn of_all_frames(frame_count: usize, plays: u32) -> Option<Self> {
        if frame_count < 2 {
            return None;
        }
        Some(Self { name: None, frames: 0..frame_count, direction: Direction::Forward, plays })
    }
}
