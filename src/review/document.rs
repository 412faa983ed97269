//! What a review has to say, before it is written in any one form.

use std::fmt::Write;
use std::sync::Arc;

use super::picture::Picture;
use crate::model::{AtlasImage, Memory};

/// How many lines of a section a terminal shows.
const MOST_LINES: usize = 30;

/// A report. Users' text is only ever in the fields that say so, and each form keeps it from becoming markup.
#[derive(Default)]
pub(crate) struct Document {
    pub(super) title: String,
    /// Sentences of our own.
    pub(super) summary: Vec<String>,
    pub(super) sections: Vec<Section>,
    /// Sentences of our own on the limits of the report.
    pub(super) remarks: Vec<String>,
}

#[derive(Default)]
pub(super) struct Section {
    pub heading: String,
    /// The name of the atlas that all of it is about, if it is about one.
    pub atlas: Option<String>,
    pub lines: Vec<Line>,
    /// Lines of config or a piece of advice, with users' text in them.
    pub fix: Option<String>,
}

/// One sprite, animation or atlas.
#[derive(Default)]
pub(super) struct Line {
    /// The name of its atlas, if there are several.
    pub atlas: Option<String>,
    /// The name that it had before, if that was another.
    pub old_name: Option<String>,
    pub name: String,
    /// What there is to say of it. It may hold users' text in a section with a `fix`, and in no other.
    pub note: String,
    /// None, one, or two to compare.
    pub clips: Vec<Clip>,
}

/// A still picture or an animation.
pub(super) struct Clip {
    /// A word such as "Before".
    pub label: &'static str,
    pub frames: Vec<Arc<Frame>>,
    /// How many milliseconds each frame lasts. A still picture has none.
    pub durations: Vec<f64>,
}

/// A picture with the pivot, the borders and the hit area that are drawn over it.
pub(super) struct Frame {
    pub picture: Picture,
    pub image: AtlasImage,
}

impl Clip {
    pub fn still(label: &'static str, frame: Arc<Frame>) -> Self {
        Self { label, frames: vec![frame], durations: Vec::new() }
    }
}

impl Document {
    /// The report for a terminal.
    pub fn text(&self) -> String {
        let mut text = self.summary.join("\n");
        for Section { heading, atlas, lines, fix } in &self.sections {
            let atlas = atlas.as_ref().map(|atlas| format!("{atlas}: ")).unwrap_or_default();
            let _ = write!(text, "\n\n{atlas}{heading}");
            let shown = if fix.is_some() { MOST_LINES / 3 } else { MOST_LINES };
            for line in lines.iter().take(shown) {
                let _ = write!(text, "\n  {}", line.text(|name| name.replace('\n', "\\n")));
            }
            if lines.len() > shown {
                let _ = write!(text, "\n  and {} more", lines.len() - shown);
            }
            let too_long = "The rule is too long to show here. --json and --html have it.";
            let fix = fix.as_deref().map(|fix| if fix.lines().count() > MOST_LINES { too_long } else { fix });
            for line in fix.into_iter().flat_map(str::lines) {
                let _ = write!(text, "\n    {line}");
            }
        }
        if !self.remarks.is_empty() {
            text += &format!("\n\n{}", self.remarks.join("\n"));
        }
        text
    }
}

impl Line {
    /// The line as text, with each name as `quote` writes it.
    pub fn text(&self, quote: impl Fn(&str) -> String) -> String {
        let mut text = self.old_name.as_ref().map(|old| quote(old) + " -> ").unwrap_or_default() + &quote(&self.name);
        if let Some(atlas) = &self.atlas {
            text += &format!(" in {}", quote(atlas));
        }
        if !self.note.is_empty() {
            text += &format!(": {}", self.note);
        }
        text
    }
}

/// An amount of bytes with its sign, as in "+9.00 MB".
pub(super) fn signed(bytes: i64) -> String {
    format!("{}{}", if bytes < 0 { '-' } else { '+' }, Memory(bytes.unsigned_abs()))
}
