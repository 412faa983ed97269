//! A sheet as groups of pixels that touch, at a side or a corner.

use crate::model::{ALPHA, Diagnostic, Image, Pixel, Rect, fault};
use crate::support::limits;
use crate::support::sets::DisjointSets;

/// In reading order: from left to right, in rows that an empty line of pixels ends.
pub(in crate::source) struct Islands {
    list: Vec<Island>,
    threshold: Pixel,
}

struct Island {
    rect: Rect,
    runs: Vec<Run>,
}

/// Visible pixels side by side. No side of an image is too long for these.
#[derive(Clone, Copy)]
struct Run {
    y: u16,
    start: u16,
    end: u16,
}

/// Alpha at or below `threshold` joins nothing.
pub(in crate::source) fn find(sheet: &Image, threshold: u8) -> Result<Islands, Diagnostic> {
    let threshold = Pixel::from_ne_bytes([0, 0, 0, threshold]);
    let (runs, mut sets) = touching_runs(sheet, threshold);
    let (mut list, mut island_of_run) = (Vec::<Island>::new(), Vec::<u32>::with_capacity(runs.len()));
    for (at, run) in runs.into_iter().enumerate() {
        let lowest = sets.lowest(at);
        island_of_run.push(if lowest == at { list.len() as u32 } else { island_of_run[lowest] });
        match list.get_mut(island_of_run[at] as usize) {
            Some(island) => island.add(run),
            None => list.push(Island { rect: run.rect(), runs: vec![run] }),
        }
        if list.len() > limits::SPRITES {
            return Err(fault!("it has more than the limit of {} islands; raise trim-threshold", limits::SPRITES));
        }
    }
    if list.is_empty() {
        return Err("it is blank, so it has no islands; exclude it, or give it a rule with slice = false".into());
    }
    sort_rows(&mut list);
    Ok(Islands { list, threshold })
}

fn touching_runs(sheet: &Image, threshold: Pixel) -> (Vec<Run>, DisjointSets) {
    let (mut runs, mut sets) = (Vec::<Run>::new(), DisjointSets::default());
    let is_visible = |pixel: &Pixel| pixel & ALPHA > threshold;
    let mut above = 0..0;
    for y in 0..sheet.size.h {
        let mut end = 0;
        let row_start = runs.len();
        for stretch in sheet.row(y).chunk_by(|a, b| is_visible(a) == is_visible(b)) {
            let run = Run { y: y as u16, start: end, end: end + stretch.len() as u16 };
            end = run.end;
            if !is_visible(&stretch[0]) {
                continue;
            }
            let new = sets.add();
            above.start += runs[above.clone()].iter().take_while(|other| other.end < run.start).count();
            for other in above.clone().take_while(|&other| runs[other].start <= run.end) {
                sets.join(other, new);
            }
            runs.push(run);
        }
        above = row_start..runs.len();
    }
    (runs, sets)
}

/// They come in the order of their tops.
fn sort_rows(mut rest: &mut [Island]) {
    while let Some(first) = rest.first() {
        let (mut length, mut bottom) = (1, first.rect.bottom());
        while let Some(next) = rest.get(length).filter(|next| next.rect.y < bottom) {
            (length, bottom) = (length + 1, bottom.max(next.rect.bottom()));
        }
        let (row, below) = rest.split_at_mut(length);
        row.sort_by_key(|island| island.rect.x);
        rest = below;
    }
}

impl Run {
    fn rect(self) -> Rect {
        Rect { x: self.start.into(), y: self.y.into(), w: (self.end - self.start).into(), h: 1 }
    }
}

impl Island {
    /// Runs come from the top down.
    fn add(&mut self, run: Run) {
        let (old, new) = (self.rect, run.rect());
        let x = old.x.min(new.x);
        self.rect = Rect { x, y: old.y, w: old.right().max(new.right()) - x, h: new.bottom() - old.y };
        self.runs.push(run);
    }
}

impl Islands {
    pub fn rects(&self) -> impl Iterator<Item = Rect> {
        self.list.iter().map(|island| island.rect)
    }

    /// Clears what reaches into an island's rectangle from others. `canvas` is that rectangle of the sheet.
    pub fn clear_others(&self, number: u32, sheet: &Image, canvas: &mut Image) {
        let Island { rect, runs } = &self.list[number as usize];
        for pixel in canvas.pixels.iter_mut().filter(|pixel| **pixel & ALPHA > self.threshold) {
            *pixel = 0;
        }
        for &Run { y, start, end } in runs {
            let own = &sheet.row(y.into())[start.into()..end.into()];
            canvas.row_mut(u32::from(y) - rect.y)[(u32::from(start) - rect.x) as usize..][..own.len()]
                .copy_from_slice(own);
        }
    }
}
