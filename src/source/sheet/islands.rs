//! Slices a sheet into islands: groups of visible pixels that touch at a side or a corner.

use crate::model::{ALPHA, Diagnostic, Image, Pixel, Rect, diagnostic, setting};
use crate::support::limits;
use crate::support::sets::DisjointSets;
use crate::support::sorting::Sorting;

/// The islands of one sheet.
#[derive(Clone)]
pub(in crate::source) struct Islands {
    /// The islands in reading order: from left to right, in rows that an empty line of pixels ends.
    list: Vec<Island>,
    /// The highest alpha that still counts as invisible, as a pixel without colour.
    threshold: Pixel,
}

/// One group of touching pixels.
#[derive(Clone)]
struct Island {
    /// Its bounding box on the sheet.
    rect: Rect,
    /// Its pixels, from the top down.
    runs: Vec<Run>,
}

/// Visible pixels side by side in the row `y`, from `start` up to `end`. The limit on an image's side fits a `u16`.
#[derive(Clone, Copy)]
struct Run {
    y: u16,
    start: u16,
    end: u16,
}

/// Finds the islands of a sheet. Pixels whose alpha is at or below `threshold` count as invisible, and join nothing.
pub(in crate::source) fn find(sheet: &Image, threshold: u8) -> Result<Islands, Diagnostic> {
    let threshold = Pixel::from_ne_bytes([0, 0, 0, threshold]);
    let (runs, mut sets) = find_runs(sheet, threshold);
    let mut list: Vec<Island> = Vec::new();
    let mut island_of_run: Vec<u32> = Vec::with_capacity(runs.len());
    for (index, run) in runs.into_iter().enumerate() {
        let first_run = sets.lowest(index);
        if first_run == index {
            island_of_run.push(list.len() as u32);
            list.push(Island { rect: run.rect(), runs: vec![run] });
        } else {
            let island = island_of_run[first_run];
            island_of_run.push(island);
            list[island as usize].add(run);
        }
        if list.len() > limits::SPRITES {
            let limit = limits::SPRITES;
            let option = setting("trim-threshold");
            return Err(diagnostic!(PastLimit, "it has more than the limit of {limit} islands; raise {option}"));
        }
    }
    if list.is_empty() {
        return Err(diagnostic!(
            InvalidSlice,
            "it is blank, so it has no islands; exclude it, or give it a rule with `slice = false`"
        ));
    }
    sort_into_reading_order(&mut list);
    Ok(Islands { list, threshold })
}

/// Finds all runs of visible pixels, from the top down, and the sets of those that are connected, by their indexes.
fn find_runs(sheet: &Image, threshold: Pixel) -> (Vec<Run>, DisjointSets) {
    let mut runs: Vec<Run> = Vec::new();
    let mut sets = DisjointSets::default();
    let is_visible = |pixel: &Pixel| pixel & ALPHA > threshold;
    // The indexes of the runs in the row above that the coming runs of this row can still touch.
    let mut above = 0..0;
    for y in 0..sheet.size.h {
        let mut x = 0;
        let first_of_row = runs.len();
        for pixels in sheet.row(y).chunk_by(|a, b| is_visible(a) == is_visible(b)) {
            let run = Run { y: y as u16, start: x, end: x + pixels.len() as u16 };
            x = run.end;
            if !is_visible(&pixels[0]) {
                continue;
            }
            let index = sets.add();
            above.start += runs[above.clone()].iter().take_while(|other| other.end < run.start).count();
            for touching in above.clone().take_while(|&other| runs[other].start <= run.end) {
                sets.join(touching, index);
            }
            runs.push(run);
        }
        above = first_of_row..runs.len();
    }
    (runs, sets)
}

/// Sorts each row of islands from left to right. The islands must already be in the order of their top edges.
fn sort_into_reading_order(islands: &mut [Island]) {
    let mut rest = islands;
    while let Some(first) = rest.first() {
        let mut row_length = 1;
        let mut row_bottom = first.rect.bottom();
        while let Some(next) = rest.get(row_length)
            && next.rect.y < row_bottom
        {
            row_length += 1;
            row_bottom = row_bottom.max(next.rect.bottom());
        }
        let (row, below) = rest.split_at_mut(row_length);
        row.order_by_key(|island| island.rect.x);
        rest = below;
    }
}

impl Run {
    fn rect(self) -> Rect {
        Rect { x: self.start.into(), y: self.y.into(), w: (self.end - self.start).into(), h: 1 }
    }
}

impl Island {
    /// Adds a run, and grows the bounding box around it.
    fn add(&mut self, run: Run) {
        self.rect = self.rect.union(run.rect());
        self.runs.push(run);
    }
}

impl Islands {
    /// The islands' bounding boxes, in reading order.
    pub fn rects(&self) -> impl Iterator<Item = Rect> {
        self.list.iter().map(|island| island.rect)
    }

    /// Clears the pixels of other islands from `canvas`, which is a copy of the bounding box of the island `number`.
    pub fn clear_others(&self, number: u32, sheet: &Image, canvas: &mut Image) {
        let Island { rect, runs } = &self.list[number as usize];
        // Clear every visible pixel, and then copy the island's own back.
        for pixel in canvas.pixels.iter_mut().filter(|pixel| **pixel & ALPHA > self.threshold) {
            *pixel = 0;
        }
        for &Run { y, start, end } in runs {
            let pixels = &sheet.row(y.into())[start.into()..end.into()];
            let row = canvas.row_mut(u32::from(y) - rect.y);
            let left = (u32::from(start) - rect.x) as usize;
            row[left..][..pixels.len()].copy_from_slice(pixels);
        }
    }
}
