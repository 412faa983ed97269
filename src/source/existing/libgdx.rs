//! The `.atlas` of libGDX and Spine, in the legacy syntax and the new one.

use std::collections::BTreeMap;

use super::claims::{Claims, RawRegion, flag, missing, numbers};
use super::quoted;
use crate::support::{limits, names};

/// A line with a name, and the `key: value` lines under it.
struct Block<'a> {
    name: &'a str,
    line: usize,
    fields: BTreeMap<&'a str, &'a str>,
}

fn field(line: &str) -> Option<(&str, &str)> {
    line.split_once(':').map(|(key, value)| (key.trim(), value.trim()))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r')).map(str::trim)
}

pub(super) fn has_rectangle(text: &str) -> bool {
    lines(text).filter_map(field).any(|(key, _)| matches!(key, "xy" | "bounds" | "size"))
}

pub(super) fn read(text: &str, claims: &mut Claims) -> Result<(), String> {
    let mut lines = lines(text).zip(1..).peekable();
    // Fields before the first page are a header that no loader uses.
    while lines.next_if(|(text, _)| text.is_empty() || field(text).is_some_and(|(key, _)| key.len() > 1)).is_some() {}
    let (mut page, mut fields_read) = (None, 0);
    while let Some((name, line)) = lines.next() {
        if name.is_empty() {
            page = None;
            continue;
        }
        let mut block = Block { name, line, fields: BTreeMap::new() };
        while let Some(((key, value), line)) = lines.next_if_map(|next| Ok((field(next.0).ok_or(next)?, next.1))) {
            fields_read += 1;
            if fields_read > limits::DATA_FILE_VALUES {
                return Err(format!("the file is past the limit of {} values; split it", limits::DATA_FILE_VALUES));
            }
            if block.fields.insert(key, value).is_some() {
                let (key, name) = (quoted(key), quoted(name));
                return Err(format!("line {line}: {name} has {key} twice; remove one, or the `:` in a name above it"));
            }
        }
        let at_line = |cause: String| format!("line {line}: {cause}");
        match page {
            None => page = Some(block.add_page(claims).map_err(at_line)?),
            Some(page) => block.add_region(page, claims)?,
        }
    }
    Ok(())
}

impl Block<'_> {
    fn take<const N: usize>(&mut self, key: &str) -> Result<Option<[f64; N]>, String> {
        self.fields.remove(key).map(|value| numbers(key, value)).transpose()
    }

    fn add_page(&self, claims: &mut Claims) -> Result<usize, String> {
        if self.fields.contains_key("xy") || self.fields.contains_key("bounds") {
            let name = quoted(self.name);
            return Err(format!("the region {name} stands where a page is expected; remove any blank line above it"));
        }
        claims.add_page(Some(self.name), self.fields.get("pma").map_or(Ok(false), |value| flag("pma", value))?)
    }

    fn add_region(mut self, page: usize, claims: &mut Claims) -> Result<(), String> {
        let (name, claim) = match self.numbered_name() {
            Ok(name) => (name, self.claim()),
            Err(cause) => (self.name.to_owned(), Err(cause)),
        };
        claims.add(page, &name, claim.map_err(|cause| format!("line {}: {cause}", self.line)))
    }

    /// libGDX stores `run_3` as `run` with the index 3.
    fn numbered_name(&mut self) -> Result<String, String> {
        let Some(text) = self.fields.remove("index") else { return Ok(self.name.to_owned()) };
        let index: i64 = text.parse().map_err(|_| format!("`index` is {}; expected a whole number", quoted(text)))?;
        let (stem, extension) = self.name.split_at(names::strip_png(self.name).unwrap_or(self.name).len());
        Ok(if index < 0 { self.name.to_owned() } else { format!("{stem}_{index}{extension}") })
    }

    fn claim(&mut self) -> Result<RawRegion, String> {
        let halves = |both: Option<[f64; 4]>| both.map(|[a, b, c, d]| ([a, b], [c, d])).unzip();
        let (position, size) = halves(self.take("bounds")?);
        let (offset, canvas) = halves(self.take("offsets")?);
        let position = position.or(self.take("xy")?).ok_or_else(|| missing("bounds"))?;
        let size = size.or(self.take("size")?).ok_or_else(|| missing("size"))?;
        let [left, bottom] = offset.or(self.take("offset")?).unwrap_or_default();
        // Loaders take an untrimmed size of 0, 0 for none.
        let canvas = canvas.or(self.take("orig")?).filter(|&canvas| canvas != [0.0; 2]).unwrap_or(size);
        let counter_clockwise = match self.fields.remove("rotate") {
            None => 0.0,
            Some(turn) => turn.parse().or_else(|_| flag("rotate", turn).map(|on| if on { 90.0 } else { 0.0 }))?,
        };
        Ok(RawRegion {
            position,
            size,
            rotation: (360.0 - counter_clockwise) % 360.0,
            offset: [left, canvas[1] - size[1] - bottom],
            canvas: Some(canvas),
            pivot: None,
            nine_slice: self.take("split")?.map(|[left, right, top, bottom]| [left, top, right, bottom]),
            data: self.fields.iter().map(|(&key, value)| (key.to_owned(), value.replace(", ", ","))).collect(),
        })
    }
}
