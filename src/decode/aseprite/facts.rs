//! Works out what an Aseprite file says about each of its sprites besides the pixels: durations, pivots, nine-slices,
//! boxes and user data.

use std::sync::Arc;

use super::document::{AsepriteSlice, Document, SliceKey};
use super::user_data::UserData;
use crate::decode::layers::{self, UniqueNames};
use crate::decode::{FilePart, FrameFacts, check_size};
use crate::model::{Diagnostic, Marks, NamedBox, NineSlice, Pivot, Size, diagnostic};
use crate::support::limits;
use crate::support::wording::quoted;

/// Makes the facts of a file's sprites, and holds the data that they repeat to its limit.
pub(super) struct FactFinder<'a> {
    document: &'a Document,
    /// For each frame, the user data of the file and of the tags that the frame is in.
    frame_data: Vec<UserData>,
    /// About how many bytes all facts so far take.
    bytes: usize,
}

impl<'a> FactFinder<'a> {
    pub fn new(document: &'a Document) -> Result<Self, Diagnostic> {
        let mut finder = Self { document, frame_data: Vec::new(), bytes: 0 };
        finder.count(data_bytes(&document.data).saturating_mul(document.frames.len()))?;
        finder.frame_data = vec![document.data.clone(); document.frames.len()];
        for (tag, data) in document.tags.iter().zip(&document.tag_data).filter(|(_, data)| !data.is_empty()) {
            let data = with_owner("tag", tag.name.as_deref().unwrap_or_default(), data);
            finder.count(data_bytes(&data).saturating_mul(tag.frames.len()))?;
            for frame_data in finder.frame_data.iter_mut().take(tag.frames.end).skip(tag.frames.start) {
                frame_data.extend(data.clone());
            }
        }
        Ok(finder)
    }

    /// The frames of the whole file.
    pub fn of_whole(&mut self, warnings: &mut Vec<Diagnostic>) -> Result<Vec<FrameFacts>, Diagnostic> {
        let mut with_centre = self.document.slices.iter().filter(|slice| slice.has(|key| key.centre.is_some()));
        if let (Some(first), Some(_)) = (with_centre.next(), with_centre.next()) {
            let cause = format!("several slices have a nine-slice, and only that of {} is used", quoted(&first.name));
            warnings.push(diagnostic!(MarksIgnored, "{cause}; for a sprite of each, split it by slices"));
        }
        self.of_canvas(&self.data_of_layers(0..self.document.layers.len()))
    }

    /// The sprites of the layer or group `root`, which has this path.
    pub fn of_layer(&mut self, root: usize, path: String) -> Result<FilePart, Diagnostic> {
        let mut data = self.data_of_layers(self.document.members(root).skip(1));
        data.extend(self.document.layers[root].data.clone());
        Ok(FilePart { path, frames: self.of_canvas(&data)? })
    }

    /// The sprites of every slice that has an area in any frame, each with the slice's index.
    pub fn of_slices(&mut self) -> Result<Vec<(usize, FilePart)>, Diagnostic> {
        let document = self.document;
        let layer_data = self.data_of_layers(0..document.layers.len());
        let mut parts = Vec::new();
        for (index, (slice, path)) in document.slices.iter().zip(document.slice_paths()).enumerate() {
            let Some(blank_size) = slice.first_size() else { continue };
            let mut data = layer_data.clone();
            data.extend(slice.data.clone());
            let mut frames = Vec::new();
            for frame in 0..document.frames.len() {
                let key = slice.shown_key(frame);
                let size = key.map_or(blank_size, |key| key.size);
                check_size(size).map_err(|error| error.prefixed(format_args!("in the slice {}, ", quoted(&path))))?;
                let corner = key.map_or([0, 0], |key| key.corner);
                frames.push(FrameFacts {
                    pivot: key.and_then(|key| pivot_from(key, corner)),
                    nine_slice: key.and_then(|key| borders_in(key, corner, size)),
                    ..self.of_frame(frame, size, &data, Vec::new())?
                });
            }
            parts.push((index, FilePart { path, frames }));
        }
        Ok(parts)
    }

    /// The frames of a sprite that has the file's canvas. The first slice with a pivot gives its pivot, and the first
    /// with a centre its nine-slice.
    fn of_canvas(&mut self, own_data: &UserData) -> Result<Vec<FrameFacts>, Diagnostic> {
        let Document { size, slices, frames, .. } = self.document;
        self.count(slices.len().saturating_mul(frames.len()))?;
        let pivot_slice = slices.iter().find(|slice| slice.has(|key| key.pivot.is_some()));
        let centre_slice = slices.iter().find(|slice| slice.has(|key| key.centre.is_some()));
        let mut unique = UniqueNames::default();
        let box_names: Vec<String> = slices.iter().map(|slice| unique.claim(slice.name.clone())).collect();
        let mut facts = Vec::with_capacity(frames.len());
        for frame in 0..frames.len() {
            let boxes = slices.iter().zip(&box_names).filter_map(|(slice, name)| named_box(slice, name, frame));
            facts.push(FrameFacts {
                pivot: pivot_slice.and_then(|slice| pivot_from(slice.shown_key(frame)?, [0, 0])),
                nine_slice: centre_slice.and_then(|slice| borders_in(slice.shown_key(frame)?, [0, 0], *size)),
                ..self.of_frame(frame, *size, own_data, boxes.collect())?
            });
        }
        Ok(facts)
    }

    /// The facts of one frame of a sprite, without a pivot and a nine-slice. `own_data` wins over that of the file.
    fn of_frame(
        &mut self,
        frame: usize,
        size: Size,
        own_data: &UserData,
        boxes: Vec<NamedBox>,
    ) -> Result<FrameFacts, Diagnostic> {
        let mut data = self.frame_data[frame].clone();
        data.extend(own_data.clone());
        let box_bytes: usize = boxes.iter().map(|one| ENTRY_BYTES + one.name.len() + data_bytes(&one.data)).sum();
        self.count(data_bytes(&data) + box_bytes)?;
        let marks = Marks { data, boxes };
        Ok(FrameFacts {
            size,
            duration: Some(self.document.frames[frame].duration.into()),
            marks: (marks != Marks::default()).then(|| Arc::new(marks)),
            ..FrameFacts::default()
        })
    }

    /// The user data of those of these layers that are painted, with each key after its layer's name.
    fn data_of_layers(&self, indexes: impl Iterator<Item = usize>) -> UserData {
        let layers = indexes.map(|index| &self.document.layers[index]);
        let mut unique = UniqueNames::default();
        let with_data = layers.filter(|layer| layer.is_shown && !layer.data.is_empty());
        with_data.flat_map(|layer| with_owner("layer", &unique.claim(layer.name.clone()), &layer.data)).collect()
    }

    /// Counts more bytes of facts, and fails past the limit.
    fn count(&mut self, bytes: usize) -> Result<(), Diagnostic> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > limits::MARK_BYTES {
            let limit = limits::MARK_BYTES >> 20;
            let cause =
                format!("its slices and user data, repeated for each sprite, are past the limit of {limit} MiB");
            return Err(diagnostic!(PastLimit, "{cause}; make several files of it"));
        }
        Ok(())
    }
}

/// What an entry of data or a box counts for besides its text.
const ENTRY_BYTES: usize = 100;

fn data_bytes(data: &UserData) -> usize {
    data.iter().map(|(key, value)| ENTRY_BYTES + key.len() + value.len()).sum()
}

/// Puts what the data belongs to before each key, as in `tag.run.text`.
fn with_owner(kind: &str, name: &str, data: &UserData) -> UserData {
    let name = layers::name_for_sprite(name).replace(char::is_whitespace, "_");
    data.iter().map(|(key, value)| (format!("{kind}.{name}.{key}"), value.clone())).collect()
}

/// A slice as a box, if it shows in this frame.
fn named_box(slice: &AsepriteSlice, name: &str, frame: usize) -> Option<NamedBox> {
    let key = slice.shown_key(frame)?;
    Some(NamedBox {
        name: name.to_owned(),
        x: key.corner[0] as f64,
        y: key.corner[1] as f64,
        w: key.size.w.into(),
        h: key.size.h.into(),
        pivot: key.pivot.map(|[x, y]| (x as f64, y as f64)),
        data: slice.data.clone(),
    })
}

/// The pivot of a slice, for a sprite whose top left corner is this point of the canvas.
fn pivot_from(key: &SliceKey, corner: [i64; 2]) -> Option<Pivot> {
    key.pivot.map(|[x, y]| Pivot::Pixels((x - corner[0]) as f64, (y - corner[1]) as f64))
}

/// The borders between a slice's centre and the edges of a sprite that has this corner on the canvas, and this size.
fn borders_in(key: &SliceKey, corner: [i64; 2], size: Size) -> Option<NineSlice> {
    let [left, top, right, bottom] = key.centre?;
    let across = |edge: i64| (edge - corner[0]).clamp(0, size.w.into()) as u32;
    let down = |edge: i64| (edge - corner[1]).clamp(0, size.h.into()) as u32;
    Some(NineSlice { left: across(left), top: down(top), right: size.w - across(right), bottom: size.h - down(bottom) })
}
