//! Writes a report as one web page that holds its pictures and its script, and so works offline.

use std::collections::HashMap;
use std::fmt::{self, Write};
use std::sync::Arc;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::document::{Clip, Document, Frame, Line};
use crate::export::viewer::{self, OFFLINE_POLICY};
use crate::model::{Image, NineSlice, Rect, Size};
use crate::pipeline::plain_png;

const PAGE: &str = include_str!("page/index.html");
/// The line by which such a page is recognised.
const GENERATOR: &str = r#"<meta name="generator" content="atlasmith review">"#;
/// The modules of the preview that the page uses too.
const SHARED_MODULES: [&str; 2] = ["dom.js", "difference.js"];
/// How many lines of a section have pictures.
const MOST_CARDS: usize = 200;
/// How many pixels the pictures of one section have together. The line that reaches this is the last with any.
const MOST_PIXELS: u64 = 16 << 20;

/// Whether a file is a page that [`Document::html`] has made.
pub(crate) fn is_own_page(file: &[u8]) -> bool {
    String::from_utf8_lossy(&file[..file.len().min(PAGE.len())]).contains(GENERATOR)
}

/// The distinct frames of a page, each with its index.
#[derive(Default)]
struct Frames<'a> {
    list: Vec<&'a Frame>,
    indexes: HashMap<*const Frame, usize>,
    pixels: u64,
}

impl<'a> Frames<'a> {
    fn index_of(&mut self, frame: &'a Arc<Frame>) -> usize {
        *self.indexes.entry(Arc::as_ptr(frame)).or_insert_with(|| {
            self.pixels += frame.picture.crop.size().area();
            self.list.push(frame);
            self.list.len() - 1
        })
    }

    fn clip_json(&mut self, Clip { label, frames, durations }: &'a Clip) -> Value {
        let frames: Vec<usize> = frames.iter().map(|frame| self.index_of(frame)).collect();
        json!({ "label": label, "frames": frames, "durations": durations })
    }
}

impl Document {
    pub fn html(&self) -> String {
        let mut html = String::new();
        self.write_html(&mut html).expect("writing to a string cannot fail");
        html
    }

    fn write_html(&self, out: &mut String) -> fmt::Result {
        viewer::write_start(out, PAGE, include_str!("page/style.css"), OFFLINE_POLICY)?;
        viewer::write_json(out, "report", &self.json_for_page())?;
        let shared = viewer::MODULES.iter().filter(|(name, _)| SHARED_MODULES.contains(name)).map(|&(_, text)| text);
        viewer::write_modules(out, shared.chain([include_str!("page/comparison.js"), include_str!("page/main.js")]))?;
        out.write_str("</body>\n</html>\n")
    }

    /// The report as the types in `page/main.js` describe it.
    fn json_for_page(&self) -> Value {
        let mut frames = Frames::default();
        let mut sections = Vec::new();
        for section in &self.sections {
            frames.pixels = 0;
            let mut lines = Vec::new();
            for (index, Line { atlas, old_name, name, note, clips }) in section.lines.iter().enumerate() {
                let shown = if index < MOST_CARDS && frames.pixels < MOST_PIXELS { &clips[..] } else { &[] };
                let clips: Value = shown.iter().map(|clip| frames.clip_json(clip)).collect();
                lines.push(json!({ "atlas": atlas, "oldName": old_name, "name": name, "note": note, "clips": clips }));
            }
            sections.push(
                json!({ "heading": section.heading, "atlas": section.atlas, "fix": section.fix, "lines": lines }),
            );
        }
        let mut report = json!({ "title": self.title, "summary": self.summary, "remarks": self.remarks });
        report["sections"] = sections.into();
        report["frames"] = frames.list.into_par_iter().map(frame_json).collect::<Vec<_>>().into();
        report
    }
}

fn frame_json(Frame { picture, image }: &Frame) -> Value {
    let Rect { x, y, w, h } = picture.crop;
    let png = if w == 0 { plain_png(&Image::transparent(Size::new(1, 1))) } else { plain_png(&picture.pixels) };
    json!({
        "png": STANDARD.encode(png),
        "canvas": [picture.canvas.w, picture.canvas.h],
        "crop": [x, y, w, h],
        "pivot": image.pivot,
        "borders": image.nine_slice.map(NineSlice::sides),
        "outlines": image.hit_area.as_ref().map_or(&[][..], |area| &area.outlines),
    })
}
