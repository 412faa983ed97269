//! Reads the frame of one pixel around a `.9.png`. Black marks on its top and left edges say what stretches, and those
//! on its bottom and right edges where content goes. The results are those of libGDX's packer, and Android's red marks
//! and white frames are accepted too.

use crate::config::ContentArea;
use crate::model::{ALPHA, Image, NineSlice, Pixel, Rect, Size};

/// Opaque black, the colour of a mark.
const BLACK: Pixel = ALPHA;
/// The colour with which Android marks optical bounds. Those mean nothing to a nine-slice.
const RED: Pixel = Pixel::from_ne_bytes([255, 0, 0, 255]);
/// The colour that Android allows for a frame in place of transparency.
const WHITE: Pixel = Pixel::MAX;

/// What the outermost pixels of an image are.
pub(in crate::source) enum Outline {
    /// The frame of a nine-patch.
    Frame(FrameMarks),
    /// Probably meant as a frame, but this pixel of this edge has a colour that no frame has.
    Stained { edge: &'static str, pixel: usize },
    /// A part of the picture.
    Art,
}

/// What the frame of a nine-patch says.
pub(in crate::source) struct FrameMarks {
    /// The borders around the part that stretches.
    pub borders: NineSlice,
    /// The borders around the part where content goes.
    pub content: ContentArea,
    /// Whether an edge has more than one mark. Android stretches each, but a nine-slice can keep only the first.
    pub has_ignored_marks: bool,
}

/// The rectangle inside the frame of a nine-patch of this size, unless it is too small to have one.
pub(in crate::source) fn inside_frame(size: Size) -> Option<Rect> {
    (size.w >= 3 && size.h >= 3).then(|| Rect { x: 1, y: 1, w: size.w - 2, h: size.h - 2 })
}

/// Looks at all four edges of an image, whose size [`inside_frame`] has accepted. A frame has at least one mark.
pub(in crate::source) fn read_outline(image: &Image) -> Outline {
    let Size { w, h } = image.size;
    let corner = image.row(0)[0];
    // The corners belong to no edge.
    let row = |y: u32| image.row(y)[1..w as usize - 1].to_vec();
    let column = |x: u32| -> Vec<Pixel> { (1..h - 1).map(|y| image.row(y)[x as usize]).collect() };
    let edges = [row(0), column(0), row(h - 1), column(w - 1)];

    let is_black = |&pixel: &Pixel| pixel == BLACK;
    let has_black_outline = corner == BLACK && edges.iter().flatten().all(is_black);
    if has_black_outline || !edges.iter().flatten().any(is_black) {
        return Outline::Art;
    }
    let is_stain = |&pixel: &Pixel| {
        let is_white_frame = pixel == WHITE && corner == WHITE;
        is_opaque(pixel) && pixel != BLACK && pixel != RED && !is_white_frame
    };
    for (edge, pixels) in ["top", "left", "bottom", "right"].into_iter().zip(&edges) {
        if let Some(index) = pixels.iter().position(is_stain) {
            return if is_opaque(corner) { Outline::Art } else { Outline::Stained { edge, pixel: index + 1 } };
        }
    }

    let [top_edge, left_edge, bottom_edge, right_edge] = edges.map(|pixels| Edge::read(&pixels));
    // An axis without a mark stretches wholly.
    let [left, right] = top_edge.insets.unwrap_or_default();
    let [top, bottom] = left_edge.insets.unwrap_or_default();
    Outline::Frame(FrameMarks {
        borders: NineSlice { left, top, right, bottom },
        content: [bottom_edge.insets, right_edge.insets],
        has_ignored_marks: [top_edge, left_edge, bottom_edge, right_edge].iter().any(|edge| edge.has_more_marks),
    })
}

/// What one edge of the frame says.
#[derive(Default)]
struct Edge {
    /// How many pixels lie before and after the first mark, if there is one.
    insets: Option<[u32; 2]>,
    has_more_marks: bool,
}

impl Edge {
    /// Finds the first mark among the pixels of an edge.
    fn read(pixels: &[Pixel]) -> Self {
        let Some(start) = pixels.iter().position(|&pixel| pixel == BLACK) else { return Self::default() };
        let end = start + pixels[start..].iter().take_while(|&&pixel| pixel == BLACK).count();
        Self {
            insets: Some([start as u32, (pixels.len() - end) as u32]),
            has_more_marks: pixels[end..].contains(&BLACK),
        }
    }
}

fn is_opaque(pixel: Pixel) -> bool {
    pixel & ALPHA == ALPHA
}
