//! Resamples a whole canvas. This comes before trimming, so that frames with different crops stay aligned.

use std::borrow::Cow;
use std::{fmt, io};

use crate::model::image::cut;
use crate::model::{Diagnostic, Filter, Image, NineSlice, Pixel, Rect, Size, Wrap};
use crate::source::Canvas;

/// How a canvas changes its size. The nine parts of a nine-slice do so apart, so that none runs into another.
#[derive(Clone, Copy)]
pub(super) struct Scaling {
    across: AxisScaling,
    down: AxisScaling,
}

/// Why a drawing cannot be drawn at a size. It travels inside the error for a lack of memory.
#[derive(Debug)]
pub(super) struct DrawingFault(pub Diagnostic);

impl fmt::Display for DrawingFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message())
    }
}

impl std::error::Error for DrawingFault {}

/// How one axis of a canvas is scaled: the lengths of the first border, the middle and the last border, before and
/// after. Without a nine-slice, both borders are 0.
#[derive(Clone, Copy)]
struct AxisScaling {
    from: [u32; 3],
    to: [u32; 3],
}

impl AxisScaling {
    /// Scales a side with two borders to `scaled_side`. Every part keeps a pixel, even if the side must grow for that.
    fn new(side: u32, start_border: u32, end_border: u32, scaled_side: u32) -> Self {
        let start = start_border.min(side);
        let end = end_border.min(side - start);
        let from = [start, side - start - end, end];
        let ratio = f64::from(scaled_side) / f64::from(side);
        let mut to = from.map(|length| ((f64::from(length) * ratio).round() as u32).max(length.min(1)));
        // Rounding is made up for in the middle, if there is one.
        let adjusted = [1, 2, 0].into_iter().find(|&part| from[part] > 0).unwrap_or(1);
        let others = to.iter().sum::<u32>() - to[adjusted];
        to[adjusted] = scaled_side.saturating_sub(others).max(1);
        Self { from, to }
    }

    /// The start and the length of each part that has pixels, before and after.
    fn parts(self) -> impl Iterator<Item = [(u32, u32); 2]> {
        let span = |lengths: [u32; 3], part: usize| (lengths[..part].iter().sum(), lengths[part]);
        (0..3).filter(move |&part| self.from[part] > 0).map(move |part| [span(self.from, part), span(self.to, part)])
    }
}

impl Scaling {
    pub fn new(size: Size, borders: Option<NineSlice>, factor: f64) -> Self {
        let NineSlice { left, top, right, bottom } =
            borders.unwrap_or(NineSlice { left: 0, top: 0, right: 0, bottom: 0 });
        let scaled = size.scaled(factor);
        Self {
            across: AxisScaling::new(size.w, left, right, scaled.w),
            down: AxisScaling::new(size.h, top, bottom, scaled.h),
        }
    }

    /// The size of the canvas after scaling.
    pub fn size(self) -> Size {
        Size::new(self.across.to.iter().sum(), self.down.to.iter().sum())
    }

    /// The borders of the nine-slice after scaling.
    pub fn borders(self) -> NineSlice {
        let [left, _, right] = self.across.to;
        let [top, _, bottom] = self.down.to;
        NineSlice { left, top, right, bottom }
    }

    /// Resizes a canvas, or draws it anew if it has shapes. Its image is only borrowed if nothing changes.
    pub fn apply(self, canvas: Canvas<'_>, filter: Filter, wrap: Wrap) -> io::Result<Cow<'_, Image>> {
        let Canvas { image, drawing } = canvas;
        let draw = |part: Rect, size: Size| {
            let drawn = drawing.map(|drawing| drawing.draw(part, size));
            drawn.transpose().map_err(|fault| io::Error::other(DrawingFault(fault)))
        };
        if [self.across, self.down].iter().all(|axis| axis.from == axis.to) {
            return Ok(Cow::Borrowed(image));
        }
        let middle = Size::new(self.across.from[1], self.down.from[1]);
        if middle == image.size {
            let drawn = draw(Rect::new(0, 0, middle), self.size())?;
            return Ok(Cow::Owned(drawn.unwrap_or_else(|| resize(image, self.size(), filter, wrap))));
        }
        let mut result = Image::transparent(self.size());
        let mut part = Image::default();
        for [(y, h), (new_y, new_h)] in self.down.parts() {
            for [(x, w), (new_x, new_w)] in self.across.parts() {
                cut(image, Rect { x, y, w, h }, &mut part);
                let size = Size::new(new_w, new_h);
                let drawn = draw(Rect { x, y, w, h }, size)?;
                result.paste(&drawn.unwrap_or_else(|| resize(&part, size, filter, Wrap::None)), new_x, new_y);
            }
        }
        Ok(Cow::Owned(result))
    }
}

/// Whether an image has few colours, each in many pixels. Smooth enlarging blurs such art.
pub(super) fn is_pixel_art(image: &Image) -> bool {
    const MAX_COLOURS: usize = 64;
    let mut colours = Vec::new();
    for run in image.pixels.chunk_by(|a, b| a == b) {
        if let Err(index) = colours.binary_search(&run[0]) {
            if colours.len() == MAX_COLOURS {
                return false;
            }
            colours.insert(index, run[0]);
        }
    }
    colours.len() > 1 && colours.len() * 3 <= image.pixels.len()
}

fn resize(image: &Image, size: Size, filter: Filter, wrap: Wrap) -> Image {
    match filter {
        Filter::Nearest => resize_nearest(image, size),
        Filter::Smooth => resize_smooth(image, size, wrap),
    }
}

/// Resizes an image by giving each new pixel the value of the old pixel under its centre.
fn resize_nearest(image: &Image, size: Size) -> Image {
    let source_index = |index: u32, from: u32, to: u32| (2 * index + 1) * from / (2 * to);
    let columns: Vec<usize> = (0..size.w).map(|x| source_index(x, image.size.w, size.w) as usize).collect();
    let mut pixels = Vec::with_capacity(size.area() as usize);
    for y in 0..size.h {
        let row = image.row(source_index(y, image.size.h, size.h));
        pixels.extend(columns.iter().map(|&x| row[x]));
    }
    Image { size, pixels }
}

/// For each target pixel along an axis, its source pixels and their weights: the area that it covers when
/// shrinking, and its two neighbours when growing. No weight is negative, so nothing rings or leaves the outline.
///
/// At the edges, `wrap` says which pixel is the outer neighbour.
fn taps(from: u32, to: u32, wrap: Wrap) -> Vec<Vec<(u32, f32)>> {
    let shrinking_taps = |index: u32| {
        let start = index * from;
        let end = (index + 1) * from;
        let weight = |source: u32| (end.min((source + 1) * to) - start.max(source * to)) as f32 / from as f32;
        (start / to..end.div_ceil(to)).map(|source| (source, weight(source))).collect()
    };
    let growing_taps = |index: u32| {
        let position = (2 * index + 1) * from;
        // A centre that lies before that of the first pixel is, in a tile that repeats, after that of the last.
        let before_first = if wrap == Wrap::Repeat { position + 2 * to * from - to } else { 0 };
        let centre = position.checked_sub(to).unwrap_or(before_first);
        let source = centre / (2 * to);
        let fraction = (centre % (2 * to)) as f32 / (2 * to) as f32;
        vec![(source, 1.0 - fraction), (wrap.source_index(source as i32 + 1, from), fraction)]
    };
    (0..to).map(|index| if to <= from { shrinking_taps(index) } else { growing_taps(index) }).collect()
}

/// Resizes an image by averaging the old pixels that [`taps`] gives for each new one.
///
/// Colours are weighted by alpha, so what lies under transparency never darkens an edge.
pub(crate) fn resize_smooth(image: &Image, size: Size, wrap: Wrap) -> Image {
    let column_taps = taps(image.size.w, size.w, wrap);
    let mut blended_row = vec![[0f32; 4]; image.size.w as usize];
    let mut pixels = Vec::with_capacity(size.area() as usize);
    for row_taps in taps(image.size.h, size.h, wrap) {
        blended_row.fill([0.0; 4]);
        for (y, weight) in row_taps {
            for (sum, pixel) in blended_row.iter_mut().zip(image.row(y)) {
                let [red, green, blue, alpha] = pixel.to_ne_bytes().map(f32::from);
                add_weighted(sum, [red, green, blue, 1.0], alpha * weight);
            }
        }
        pixels.extend(column_taps.iter().map(|taps| {
            let mut sum = [0.0; 4];
            for &(x, weight) in taps {
                add_weighted(&mut sum, blended_row[x as usize], weight);
            }
            let [red, green, blue, alpha] = sum;
            if alpha < 0.5 {
                return 0;
            }
            Pixel::from_ne_bytes([red / alpha, green / alpha, blue / alpha, alpha].map(|value| (value + 0.5) as u8))
        }));
    }
    Image { size, pixels }
}

/// Adds `value` times `weight` to `sum`, channel by channel.
fn add_weighted(sum: &mut [f32; 4], value: [f32; 4], weight: f32) {
    for (sum, value) in sum.iter_mut().zip(value) {
        *sum += value * weight;
    }
}
