//! Reads the frame of one pixel around a `.9.png`. Black marks on its top and left edges say what stretches, and those
//! on its bottom and right edges where content goes. The results are those of libGDX's packer.

use crate::config::ContentArea;
use crate::model::{ALPHA, Diagnostic, Image, NineSlice, Pixel, Rect, Size, diagnostic};

/// Opaque black, the colour of a mark.
const BLACK: Pixel = ALPHA;

/// What the frame of a nine-patch says.
pub(in crate::source) struct Marks {
    /// The borders around the part that stretches.
    pub borders: NineSlice,
    /// The borders around the part where content goes.
    pub content: ContentArea,
    /// Whether an edge has more than one mark. Android stretches each, but a nine-slice can keep only the first.
    pub has_ignored_marks: bool,
}

/// The rectangle inside the frame of a nine-patch of this size.
pub(in crate::source) fn inside_frame(size: Size) -> Result<Rect, Diagnostic> {
    if size.w < 3 || size.h < 3 {
        return Err(diagnostic!(
            InvalidNineSlice,
            "a nine-patch of {size} has nothing inside its frame; draw the frame around it, or rename it"
        ));
    }
    Ok(Rect { x: 1, y: 1, w: size.w - 2, h: size.h - 2 })
}

/// Reads the marks on all four edges of a nine-patch, whose size [`inside_frame`] has accepted.
pub(in crate::source) fn read_marks(image: &Image) -> Result<Marks, Diagnostic> {
    let Size { w, h } = image.size;
    // The corners belong to no edge.
    let row = |y: u32| image.row(y)[1..w as usize - 1].to_vec();
    let column = |x: u32| -> Vec<Pixel> { (1..h - 1).map(|y| image.row(y)[x as usize]).collect() };
    let top_edge = Edge::read("top", &row(0))?;
    let left_edge = Edge::read("left", &column(0))?;
    let bottom_edge = Edge::read("bottom", &row(h - 1))?;
    let right_edge = Edge::read("right", &column(w - 1))?;

    // An axis without a mark stretches wholly.
    let [left, right] = top_edge.insets.unwrap_or_default();
    let [top, bottom] = left_edge.insets.unwrap_or_default();
    Ok(Marks {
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
    /// Finds the first mark among the pixels of an edge. `name` is how a message calls the edge.
    fn read(name: &str, pixels: &[Pixel]) -> Result<Self, Diagnostic> {
        let Some(start) = pixels.iter().position(is_opaque) else { return Ok(Self::default()) };
        let end = start + pixels[start..].iter().take_while(|&pixel| pixel & ALPHA != 0).count();
        if let Some(index) = (start..end).find(|&index| pixels[index] != BLACK) {
            let number = index + 1;
            let fix = "mark it with opaque black on transparency, or rename the file";
            return Err(diagnostic!(
                InvalidNineSlice,
                "pixel {number} of the {name} edge of its frame is not black; {fix}"
            ));
        }
        Ok(Self {
            insets: Some([start as u32, (pixels.len() - end) as u32]),
            has_more_marks: pixels[end..].iter().any(is_opaque),
        })
    }
}

fn is_opaque(pixel: &Pixel) -> bool {
    pixel & ALPHA == ALPHA
}
