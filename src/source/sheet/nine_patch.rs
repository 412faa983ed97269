//! The frame of one pixel around a `.9.png`, read as libGDX's packer reads it.

use crate::config::ContentArea;
use crate::model::{ALPHA, Diagnostic, Image, NineSlice, Pixel, Rect, Size, fault};

const BLACK: Pixel = ALPHA;

pub(in crate::source) struct Marks {
    pub borders: NineSlice,
    pub content: ContentArea,
    /// Android stretches several parts of a side. A nine-slice has one.
    pub has_further_runs: bool,
}

pub(in crate::source) fn inside(size: Size) -> Result<Rect, Diagnostic> {
    if size.w < 3 || size.h < 3 {
        return Err(fault!(
            "a nine-patch of {size} has nothing inside its frame; draw the frame around it, or rename it"
        ));
    }
    Ok(Rect { x: 1, y: 1, w: size.w - 2, h: size.h - 2 })
}

pub(in crate::source) fn marks(image: &Image) -> Result<Marks, Diagnostic> {
    let Size { w, h } = image.size;
    let row = |y: u32| image.row(y)[1..w as usize - 1].to_vec();
    let column = |x: u32| Vec::from_iter((1..h - 1).map(|y| image.row(y)[x as usize]));
    let edges = [("top", row(0)), ("left", column(0)), ("bottom", row(h - 1)), ("right", column(w - 1))];
    let (mut insets, mut has_further_runs) = ([None; 4], false);
    for ((name, edge), insets) in edges.iter().zip(&mut insets) {
        let Some(start) = edge.iter().position(is_opaque) else { continue };
        let end = start + edge[start..].iter().take_while(|&pixel| pixel & ALPHA != 0).count();
        if let Some(at) = (start..end).find(|&at| edge[at] != BLACK) {
            let fix = "mark it with opaque black on transparency, or rename the file";
            return Err(fault!("pixel {} of the {name} edge of its frame is not black; {fix}", at + 1));
        }
        *insets = Some([start as u32, (edge.len() - end) as u32]);
        has_further_runs |= edge[end..].iter().any(is_opaque);
    }
    let [across, down, content_across, content_down] = insets;
    // An axis without a mark stretches wholly.
    let ([left, right], [top, bottom]) = (across.unwrap_or_default(), down.unwrap_or_default());
    Ok(Marks {
        borders: NineSlice { left, top, right, bottom },
        content: [content_across, content_down],
        has_further_runs,
    })
}

fn is_opaque(pixel: &Pixel) -> bool {
    pixel & ALPHA == ALPHA
}
