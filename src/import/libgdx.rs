//! Reads the `.atlas` of libGDX and Spine, in both the legacy syntax and the new one.

use std::collections::BTreeMap;

use super::PageFacts;
use super::field::FieldError;
use super::findings::{Findings, FoundPage};
use super::numbers::{parse_number, parse_numbers};
use super::raw::RawRegion;
use crate::model::{Diagnostic, Format, GdxEntry, PageId, diagnostic};
use crate::support::wording::quoted;
use crate::support::{limits, names};

/// A page or a region: a line with a name, and the `key: value` lines under it.
struct Block<'a> {
    name: &'a str,
    /// The number of the line with the name.
    line: usize,
    /// Whether the block is the first in the file or comes after a blank line, as a page should.
    follows_blank_line: bool,
    /// The fields that have not been read yet. Of a repeated key, the last counts.
    fields: BTreeMap<&'a str, &'a str>,
}

/// One line of the file.
#[derive(Clone, Copy)]
struct Line<'a> {
    /// The line without the white space around it.
    text: &'a str,
    /// The length of the white space at its start.
    indent: usize,
    /// The line's number, from 1.
    number: usize,
}

impl<'a> Line<'a> {
    /// The key and the value, if the line has a colon.
    fn field(self) -> Option<(&'a str, &'a str)> {
        self.text.split_once(':').map(|(key, value)| (key.trim(), value.trim()))
    }

    /// Whether the line can be part of the header, the fields before the first page, which no loader uses. A key of one
    /// letter is no field, but the drive in a page's path.
    fn may_be_header(&self) -> bool {
        self.text.is_empty() || self.field().is_some_and(|(key, _)| key.len() > 1)
    }

    /// Whether the line is the name of a legacy region although it has a colon, judging by the `next` line. The old
    /// loader goes by position and so allows such names. Its regions start with an indented `rotate`.
    fn is_name_with_colon(self, next: Option<&Self>) -> bool {
        next.is_some_and(|next| next.indent > self.indent && next.field().is_some_and(|(key, _)| key == "rotate"))
            && !matches!(self.field(), Some(("bounds" | "offsets" | "xy" | "size" | "index", _)))
    }
}

/// Splits a text into lines, which may end in LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    lines.zip(1..).map(|(text, number)| Line {
        text: text.trim(),
        indent: text.len() - text.trim_start().len(),
        number,
    })
}

/// Whether a text has a field for a position or a size, as every file of this format with a region does.
pub(super) fn has_rectangle(text: &str) -> bool {
    lines(text).filter_map(Line::field).any(|(key, _)| matches!(key, "xy" | "bounds" | "size"))
}

/// Reads the pages and regions of a file into `findings`.
pub(super) fn read(text: &str, findings: &mut Findings) -> Result<(), Diagnostic> {
    findings.format = Some(Format::Libgdx);
    let mut lines = lines(text).skip_while(Line::may_be_header).peekable();
    let mut current_block: Option<Block> = None;
    let mut current_page = None;
    let mut value_count = 0;
    while let Some(line) = lines.next() {
        value_count += usize::from(!line.text.is_empty());
        if value_count > limits::DATA_FILE_VALUES {
            let limit = limits::DATA_FILE_VALUES;
            return Err(diagnostic!(PastLimit, "the file is past the limit of {limit} values; split it"));
        }
        if let Some(block) = &mut current_block
            && let Some((key, value)) = line.field()
            && !line.is_name_with_colon(lines.peek())
        {
            block.fields.insert(key, value);
            continue;
        }

        // A name or a blank line ends the block before it.
        let follows_blank_line = current_block.is_none();
        if let Some(block) = current_block.take() {
            block.add(&mut current_page, findings)?;
        }
        if !line.text.is_empty() {
            current_block =
                Some(Block { name: line.text, line: line.number, follows_blank_line, fields: BTreeMap::new() });
        }
    }
    if let Some(block) = current_block {
        block.add(&mut current_page, findings)?;
    }
    Ok(())
}

impl Block<'_> {
    /// Adds the block to the findings, as the new current page or as a region of the current one.
    fn add(self, current_page: &mut Option<PageId>, findings: &mut Findings) -> Result<(), Diagnostic> {
        if self.is_page() {
            *current_page = Some(self.add_as_page(findings)?);
            return Ok(());
        }
        let Some(page) = *current_page else {
            let name = quoted(self.name);
            let fault = diagnostic!(
                InvalidDataFile,
                "the region {name} stands where a page is expected; name the page above it"
            );
            return Err(fault.at_line(self.line));
        };
        self.add_as_region(page, findings)
    }

    /// Whether the block is a page. A blank line starts one, but where that is missing or astray, the fields tell.
    fn is_page(&self) -> bool {
        let has = |key: &str| self.fields.contains_key(key);
        if has("xy") || has("bounds") {
            return false;
        }
        self.follows_blank_line || has("filter") || has("format")
    }

    /// Removes a field and parses its numbers, if the block has it.
    fn take_numbers<const N: usize>(&mut self, key: &str) -> Result<Option<[f64; N]>, FieldError> {
        self.fields.remove(key).map(|value| parse_numbers(key, value)).transpose()
    }

    fn add_as_page(mut self, findings: &mut Findings) -> Result<PageId, Diagnostic> {
        let stated_size = self.take_numbers("size").unwrap_or_default();
        let scale = self.take_numbers("scale").unwrap_or_default().map(|[scale]| scale);
        let field = |key| self.fields.get(key).copied();
        if field("repeat").is_some_and(|axes| axes.contains(['x', 'y'])) {
            findings.note_loss("`repeat` is not carried over, as the pages are new; set it in the game");
        }
        let is_premultiplied = field("pma").is_some_and(|value| value.eq_ignore_ascii_case("true"));
        let mut facts = PageFacts::new(is_premultiplied, scale, field("format"));
        let mut filters = field("filter").unwrap_or("Nearest").split(',').map(str::trim);
        let min_filter = filters.next().unwrap_or_default();
        let mag_filter = filters.next().unwrap_or(min_filter);
        facts.filter = Some(format!("{min_filter}, {mag_filter}"));
        findings.add_page(FoundPage { stated_size, facts, ..FoundPage::named([self.name]) })
    }

    fn add_as_region(mut self, page: PageId, findings: &mut Findings) -> Result<(), Diagnostic> {
        if self.follows_blank_line {
            findings.note_oddity(self.name, "a blank line would start a page, and is ignored");
        }
        let raw = self.raw_region().map_err(|error| Diagnostic::from(error).at_line(self.line));
        // libGDX stores `run_3` as `run` with the index 3.
        if let Ok(RawRegion { original_entry: Some(entry), .. }) = &raw
            && entry.index >= 0
        {
            let (stem, extension) = self.name.split_at(names::without_png(self.name).len());
            let name = format!("{stem}_{}{extension}", entry.index);
            findings.add_region(page, &name, raw)?;
        } else {
            findings.add_region(page, self.name, raw)?;
        }
        Ok(())
    }

    /// Reads the block's fields as a region. Those that libGDX does not define become the user's data.
    fn raw_region(&mut self) -> Result<RawRegion, FieldError> {
        let mut raw = self.take_rectangle()?;

        // The new syntax has the offset and the untrimmed size in one field, which wins over the legacy fields.
        let offsets = raw.optional(self.take_numbers("offsets"));
        let mut offset = raw.optional(self.take_numbers("offset"));
        let mut canvas = raw.optional(self.take_numbers("orig"));
        if let Some([left, bottom, w, h]) = offsets {
            offset = Some([left, bottom]);
            canvas = Some([w, h]);
        }
        let [left, bottom] = offset.unwrap_or_default();
        // Loaders take an untrimmed size of 0, 0 for none.
        let canvas = canvas.filter(|&size| size != [0.0; 2]);

        let split = raw.optional(self.take_numbers("split"));
        let pad = raw.optional(self.take_numbers("pad"));
        // A nine-patch is drawn from its rectangle alone, so one that was edited by hand often has a stale `orig`.
        if split.is_none() || [left, bottom] != [0.0; 2] {
            let [_, canvas_h] = canvas.unwrap_or(raw.size);
            raw.canvas = canvas;
            raw.offset = [left, canvas_h - raw.size[1] - bottom];
        }
        if split.is_some() && raw.canvas.is_some() {
            raw.note("a nine-patch is trimmed, so its borders count from the untrimmed image");
        }
        let clockwise = |[left, right, top, bottom]: [f64; 4]| [left, top, right, bottom];
        raw.nine_slice = split.map(clockwise);
        raw.content = pad.map(clockwise);

        let index = raw.optional(self.take_numbers("index")).map_or(-1, |[index]| index as i32);
        let fields: Vec<(String, String)> =
            self.fields.iter().map(|(&key, &value)| (key.to_owned(), value.to_owned())).collect();
        raw.data = fields.iter().map(|(key, value)| (key.clone(), value.replace(", ", ","))).collect();
        let whole_numbers = |sides: [f64; 4]| sides.map(|side| side as i32);
        raw.original_entry = Some(GdxEntry {
            name: self.name.to_owned(),
            index,
            split: split.map(whole_numbers),
            pad: pad.map(whole_numbers),
            fields,
            ..GdxEntry::default()
        });
        Ok(raw)
    }

    /// Removes the fields that say where a region is on the page, and returns a region that has only those.
    fn take_rectangle(&mut self) -> Result<RawRegion, FieldError> {
        // The new syntax has the position and the size in one field, which wins over the legacy fields.
        let bounds = self.take_numbers("bounds")?;
        let mut position = self.take_numbers("xy")?.unwrap_or_default();
        let mut size = self.take_numbers("size")?.unwrap_or_default();
        if let Some([x, y, w, h]) = bounds {
            position = [x, y];
            size = [w, h];
        }
        let counter_clockwise = self.fields.remove("rotate").map_or(Ok(0.0), parse_rotation)?;
        Ok(RawRegion { position, size, rotation: -counter_clockwise, ..RawRegion::default() })
    }
}

/// Parses the value of `rotate` as degrees counter-clockwise. It is a number, or `true` for a quarter turn.
fn parse_rotation(text: &str) -> Result<f64, FieldError> {
    match text.to_ascii_lowercase().as_str() {
        "true" => Ok(90.0),
        "false" => Ok(0.0),
        _ => parse_number("rotate", text),
    }
}
