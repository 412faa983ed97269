//! The `.atlas` of libGDX and Spine, in the legacy syntax and the new one.

use std::collections::BTreeMap;

use super::raw::{Findings, RawRegion, flag, missing, numbers};
use crate::model::{Diagnostic, PageId, fault};
use crate::support::wording::quoted;
use crate::support::{limits, names};

/// A line with a name, and the `key: value` lines under it.
struct Block<'a> {
    name: &'a str,
    line: usize,
    fields: BTreeMap<&'a str, &'a str>,
}

struct Line<'a> {
    text: &'a str,
    /// From 1.
    number: usize,
}

struct Field<'a> {
    key: &'a str,
    value: &'a str,
    line: usize,
}

impl<'a> Line<'a> {
    fn field(&self) -> Option<Field<'a>> {
        let (key, value) = self.text.split_once(':')?;
        Some(Field { key: key.trim(), value: value.trim(), line: self.number })
    }

    /// Fields before the first page are a header that no loader uses. A key of one letter is a page's drive.
    fn may_be_header(&self) -> bool {
        self.text.is_empty() || self.field().is_some_and(|field| field.key.len() > 1)
    }
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    lines.zip(1..).map(|(text, number)| Line { text: text.trim(), number })
}

pub(super) fn has_rectangle(text: &str) -> bool {
    lines(text).filter_map(|line| line.field()).any(|field| matches!(field.key, "xy" | "bounds" | "size"))
}

pub(super) fn read(text: &str, findings: &mut Findings) -> Result<(), Diagnostic> {
    let mut lines = lines(text).skip_while(Line::may_be_header).peekable();
    let mut page = None;
    let mut fields_read = 0;
    while let Some(Line { text: name, number: line }) = lines.next() {
        if name.is_empty() {
            page = None;
            continue;
        }
        let mut block = Block { name, line, fields: BTreeMap::new() };
        while let Some(field) = lines.next_if_map(|next| next.field().ok_or(next)) {
            fields_read += 1;
            if fields_read > limits::DATA_FILE_VALUES {
                return Err(fault!("the file is past the limit of {} values; split it", limits::DATA_FILE_VALUES));
            }
            block.insert(field)?;
        }
        match page {
            None => page = Some(block.add_page(findings).map_err(|fault| fault.at_line(line))?),
            Some(page) => block.add_region(page, findings)?,
        }
    }
    Ok(())
}

impl<'a> Block<'a> {
    fn insert(&mut self, field: Field<'a>) -> Result<(), Diagnostic> {
        if self.fields.insert(field.key, field.value).is_none() {
            return Ok(());
        }
        let (key, name) = (quoted(field.key), quoted(self.name));
        Err(fault!("{name} has {key} twice; remove one, or the `:` in a name above it").at_line(field.line))
    }

    fn take<const N: usize>(&mut self, key: &str) -> Result<Option<[f64; N]>, Diagnostic> {
        self.fields.remove(key).map(|value| numbers(key, value)).transpose()
    }

    fn add_page(&self, findings: &mut Findings) -> Result<PageId, Diagnostic> {
        if self.fields.contains_key("xy") || self.fields.contains_key("bounds") {
            let name = quoted(self.name);
            return Err(fault!("the region {name} stands where a page is expected; remove any blank line above it"));
        }
        let premultiplied = match self.fields.get("pma") {
            Some(value) => flag("pma", value)?,
            None => false,
        };
        findings.add_page(Some(self.name), premultiplied)
    }

    fn add_region(mut self, page: PageId, findings: &mut Findings) -> Result<(), Diagnostic> {
        let line = self.line;
        match self.numbered_name() {
            Ok(name) => findings.add(page, &name, self.raw_region().map_err(|fault| fault.at_line(line))),
            Err(fault) => findings.add(page, self.name, Err(fault.at_line(line))),
        }
    }

    /// libGDX stores `run_3` as `run` with the index 3.
    fn numbered_name(&mut self) -> Result<String, Diagnostic> {
        let Some(text) = self.fields.remove("index") else { return Ok(self.name.to_owned()) };
        let index: i64 = text.parse().map_err(|_| fault!("`index` is {}; expected a whole number", quoted(text)))?;
        let (stem, extension) = self.name.split_at(names::without_png(self.name).len());
        Ok(if index < 0 { self.name.to_owned() } else { format!("{stem}_{index}{extension}") })
    }

    fn raw_region(&mut self) -> Result<RawRegion, Diagnostic> {
        // The new syntax has two pairs in one field, and wins over the legacy fields.
        let bounds = self.take("bounds")?;
        let offsets = self.take("offsets")?;
        let position = bounds.map(|[x, y, _, _]| [x, y]);
        let size = bounds.map(|[_, _, w, h]| [w, h]);
        let offset = offsets.map(|[left, bottom, _, _]| [left, bottom]);
        let canvas = offsets.map(|[_, _, w, h]| [w, h]);
        let position = position.or(self.take("xy")?).ok_or_else(|| missing("bounds"))?;
        let size = size.or(self.take("size")?).ok_or_else(|| missing("size"))?;
        let [left, bottom] = offset.or(self.take("offset")?).unwrap_or_default();
        // Loaders take an untrimmed size of 0, 0 for none.
        let canvas = canvas.or(self.take("orig")?).filter(|&canvas| canvas != [0.0; 2]).unwrap_or(size);
        let counter_clockwise = match self.fields.remove("rotate") {
            None => 0.0,
            Some(text) => degrees(text)?,
        };
        Ok(RawRegion {
            position,
            size,
            rotation: (360.0 - counter_clockwise) % 360.0,
            offset: [left, canvas[1] - size[1] - bottom],
            canvas: Some(canvas),
            nine_slice: self.take("split")?.map(|[left, right, top, bottom]| [left, top, right, bottom]),
            data: self.fields.iter().map(|(&key, value)| (key.to_owned(), value.replace(", ", ","))).collect(),
            ..RawRegion::default()
        })
    }
}

/// The value of `rotate`: a number, or a switch for a quarter.
fn degrees(text: &str) -> Result<f64, Diagnostic> {
    if let Ok(degrees) = text.parse() {
        return Ok(degrees);
    }
    Ok(if flag("rotate", text)? { 90.0 } else { 0.0 })
}
