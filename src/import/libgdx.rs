//! The `.atlas` of libGDX and Spine, in the legacy syntax and the new one.

use std::collections::BTreeMap;

use super::PageFacts;
use super::findings::{Findings, FoundPage};
use super::numbers::{number, numbers};
use super::raw::RawRegion;
use crate::model::{Diagnostic, GdxEntry, PageId, fault};
use crate::support::wording::quoted;
use crate::support::{limits, names};

/// A line with a name, and the `key: value` lines under it. Of a repeated key, the last counts.
struct Block<'a> {
    name: &'a str,
    line: usize,
    fields: BTreeMap<&'a str, &'a str>,
}

#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    indent: usize,
    /// From 1.
    number: usize,
}

impl<'a> Line<'a> {
    fn field(self) -> Option<(&'a str, &'a str)> {
        self.text.split_once(':').map(|(key, value)| (key.trim(), value.trim()))
    }

    /// Fields before the first page are a header that no loader uses. A key of one letter is a page's drive.
    fn may_be_header(&self) -> bool {
        self.text.is_empty() || self.field().is_some_and(|(key, _)| key.len() > 1)
    }

    /// The old loader goes by position, so there a name may have a `:`. Its regions start with an indented `rotate`.
    fn is_name_before(self, next: Option<&Self>) -> bool {
        next.is_some_and(|next| next.indent > self.indent && next.field().is_some_and(|(key, _)| key == "rotate"))
            && !matches!(self.field(), Some(("bounds" | "offsets" | "xy" | "size" | "index", _)))
    }
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    lines.zip(1..).map(|(text, number)| Line {
        text: text.trim(),
        indent: text.len() - text.trim_start().len(),
        number,
    })
}

pub(super) fn has_rectangle(text: &str) -> bool {
    lines(text).filter_map(Line::field).any(|(key, _)| matches!(key, "xy" | "bounds" | "size"))
}

pub(super) fn read(text: &str, findings: &mut Findings) -> Result<(), Diagnostic> {
    let mut lines = lines(text).skip_while(Line::may_be_header).peekable();
    let (mut open, mut page, mut is_after_gap): (Option<Block>, _, _) = (None, None, true);
    let mut close = |block: Option<Block>, is_after_gap| match block {
        Some(block) => block.add(&mut page, is_after_gap, findings),
        None => Ok(()),
    };
    let mut count = 0;
    while let Some(line) = lines.next() {
        count += usize::from(!line.text.is_empty());
        if count > limits::DATA_FILE_VALUES {
            return Err(fault!("the file is past the limit of {} values; split it", limits::DATA_FILE_VALUES));
        }
        if let (Some(block), Some((key, value))) = (&mut open, line.field())
            && !line.is_name_before(lines.peek())
        {
            block.fields.insert(key, value);
            continue;
        }
        let was_in_block = open.is_some();
        close(open.take(), is_after_gap)?;
        is_after_gap = !was_in_block;
        if !line.text.is_empty() {
            open = Some(Block { name: line.text, line: line.number, fields: BTreeMap::new() });
        }
    }
    close(open, is_after_gap)
}

impl Block<'_> {
    /// A blank line starts a page. Where one is missing or astray, the fields tell what was meant.
    fn add(mut self, page: &mut Option<PageId>, is_after_gap: bool, findings: &mut Findings) -> Result<(), Diagnostic> {
        let has = |keys: &[&str]| keys.iter().any(|key| self.fields.contains_key(key));
        let is_region = has(&["xy", "bounds"]) || !(is_after_gap || has(&["filter", "format"]));
        let (name, line) = (self.name, self.line);
        if !is_region {
            *page = Some(self.add_page(findings)?);
            return Ok(());
        }
        let no_page = || fault!("the region {} stands where a page is expected; name the page above it", quoted(name));
        let page = page.ok_or_else(|| no_page().at_line(line))?;
        if is_after_gap {
            findings.note(name, "a blank line would start a page, and is ignored");
        }
        let raw = self.raw_region().map_err(|fault| fault.at_line(line));
        // libGDX stores `run_3` as `run` with the index 3.
        let (stem, extension) = name.split_at(names::without_png(name).len());
        match raw.as_ref().ok().and_then(|raw| raw.gdx.as_ref()).map(|entry| entry.index) {
            Some(index @ 0..) => findings.add(page, &format!("{stem}_{index}{extension}"), raw).map(drop),
            _ => findings.add(page, name, raw).map(drop),
        }
    }

    fn take<const N: usize>(&mut self, key: &str) -> Result<Option<[f64; N]>, Diagnostic> {
        self.fields.remove(key).map(|value| numbers(key, value)).transpose()
    }

    fn add_page(mut self, findings: &mut Findings) -> Result<PageId, Diagnostic> {
        let stated_size = self.take("size").unwrap_or_default();
        let scale = self.take("scale").unwrap_or_default().map(|[scale]| scale);
        let field = |key| self.fields.get(key).copied();
        if field("repeat").is_some_and(|axes| axes.contains(['x', 'y'])) {
            findings.losses.insert("`repeat` is not carried over, as the pages are new; set it in the game".into());
        }
        let mut filters = field("filter").unwrap_or("Nearest").split(',').map(str::trim);
        let smaller = filters.next().unwrap_or_default();
        let facts = PageFacts {
            filter: Some(format!("{smaller}, {}", filters.next().unwrap_or(smaller))),
            ..PageFacts::new(field("pma").is_some_and(|on| on.eq_ignore_ascii_case("true")), scale, field("format"))
        };
        findings.add_page(FoundPage { stated_size, facts, ..FoundPage::named([self.name]) })
    }

    fn raw_region(&mut self) -> Result<RawRegion, Diagnostic> {
        // The new syntax has two pairs in one field, and wins over the legacy fields.
        let (bounds, position, size) = (self.take("bounds")?, self.take("xy")?, self.take("size")?);
        let mut raw = RawRegion {
            position: bounds.map(|[x, y, _, _]| [x, y]).or(position).unwrap_or_default(),
            size: bounds.map(|[_, _, w, h]| [w, h]).or(size).unwrap_or_default(),
            rotation: -self.fields.remove("rotate").map_or(Ok(0.0), degrees)?,
            ..RawRegion::default()
        };
        let offsets = raw.optional(self.take("offsets"));
        let [left, bottom] =
            offsets.map(|[x, y, _, _]| [x, y]).or(raw.optional(self.take("offset"))).unwrap_or_default();
        // Loaders take an untrimmed size of 0, 0 for none.
        let canvas =
            offsets.map(|[_, _, w, h]| [w, h]).or(raw.optional(self.take("orig"))).filter(|&one| one != [0.0; 2]);
        let (split, pad) = (raw.optional(self.take("split")), raw.optional(self.take("pad")));
        // A nine-patch is drawn from its rectangle alone, so one that was edited by hand often has a stale `orig`.
        if split.is_none() || [left, bottom] != [0.0; 2] {
            (raw.canvas, raw.offset) = (canvas, [left, canvas.unwrap_or(raw.size)[1] - raw.size[1] - bottom]);
        }
        if split.is_some() && raw.canvas.is_some() {
            raw.oddities.push("a nine-patch is trimmed, so its borders count from the untrimmed image".into());
        }
        [raw.nine_slice, raw.content] =
            [split, pad].map(|sides| sides.map(|[left, right, top, bottom]| [left, top, right, bottom]));
        let index = raw.optional(self.take("index")).map_or(-1, |[index]| index as i32);
        let fields = Vec::from_iter(self.fields.iter().map(|(&key, &value)| (key.to_owned(), value.to_owned())));
        raw.data = fields.iter().map(|(key, value)| (key.clone(), value.replace(", ", ","))).collect();
        let [split, pad] = [split, pad].map(|sides| sides.map(|sides| sides.map(|side| side as i32)));
        raw.gdx = Some(GdxEntry { name: self.name.to_owned(), index, split, pad, fields, ..GdxEntry::default() });
        Ok(raw)
    }
}

/// The value of `rotate`, counter-clockwise: a number, or a switch for a quarter.
fn degrees(text: &str) -> Result<f64, Diagnostic> {
    match text.to_ascii_lowercase().as_str() {
        "true" => Ok(90.0),
        "false" => Ok(0.0),
        _ => number("rotate", text),
    }
}
