//! MLEM's data texture atlas. It knows no trimming, so the pivot makes up for it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::{self, Write};

use super::{Abilities, Audit, Exporter, Rotation, Writer};
use crate::export::handwriting::Handwriting;
use crate::export::page_needs;
use crate::export::text::separated;
use crate::model::{AtlasImage, Description, NineSlice, PageDescription, fault, tidy};
use crate::source::Source;
use crate::support::wording::first_few;

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".atlas",
    abilities: Abilities { rotation: Rotation::Never, premultiplied_alpha: true, pages: page_needs::NONE },
    check,
    handwriting: Handwriting::Common(is_own),
    write: Writer::PerPage(write),
};

const INSTRUCTIONS: [&str; 12] =
    ["loc", "location", "piv", "pivot", "off", "offset", "cpy", "copy", "dat", "data", "frm", "from"];
/// The data keys that carry what the format has no instruction for.
const OWN_KEYS: [&str; 5] = ["srcW", "srcH", "cropX", "cropY", "nineSlice"];

/// An argument as one word, or why there is none. The format has quotes but no escapes.
fn word(text: &str) -> Result<Cow<'_, str>, &'static str> {
    if text.is_empty() {
        return Err("it is empty");
    }
    if text.bytes().all(|byte| byte > b'\'' && byte.is_ascii_graphic()) {
        return Ok(text.into());
    }
    if text.contains(|c: char| (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}')) {
        return Err("it holds a line break or a control character");
    }
    if !text.contains(char::is_whitespace) && !text.starts_with(['"', '\'', '\u{feff}']) {
        return Ok(text.into());
    }
    let quote =
        ['"', '\''].into_iter().find(|&quote| !text.contains(quote)).ok_or("it needs quotes and holds both kinds")?;
    Ok(format!("{quote}{text}{quote}").into())
}

fn name_word(name: &str) -> Result<Cow<'_, str>, &'static str> {
    if INSTRUCTIONS.contains(&name) {
        // The loader looks the word up as an instruction before it trims it.
        return Ok(format!("\"{name} \"").into());
    }
    if name.trim() == name { word(name) } else { Err("it starts or ends with a space") }
}

/// Entries with a blank line between them, each with its names, then `loc`, and then only `piv` and `dat`.
fn is_own(text: &str) -> bool {
    let is_entry = |entry: &str| {
        let Some((_, instructions)) = entry.split_once("\nloc ") else { return false };
        instructions.lines().skip(1).all(|line| line.starts_with("piv ") || line.starts_with("dat "))
    };
    text.ends_with('\n') && text.split("\n\n").all(is_entry)
}

fn check(audit: &mut Audit) {
    audit.refuse_names("mlem", |name| name_word(name).err());
    let mut quoted = Vec::new();
    for source in audit.sources {
        check_data(audit, source);
        if needs_quotes(source) {
            quoted.push(source.name());
        }
    }
    if !quoted.is_empty() {
        let names = first_few(&quoted);
        audit.warnings.push(format!("the .atlas file needs MLEM 8 or later, which reads quotes, for {names}"));
    }
}

/// Refuses the first entry of a sprite's data that the format cannot hold.
fn check_data(audit: &mut Audit, source: &Source) {
    for (key, value) in &source.settings().data {
        if let Some(cause) = data_objection(key, value) {
            let fault = fault!("the mlem format cannot hold the data {key:?} = {value:?}, since {cause}; change it");
            audit.refuse(source, fault);
            return;
        }
    }
}

fn data_objection(key: &str, value: &str) -> Option<&'static str> {
    if OWN_KEYS.contains(&key) {
        return Some("the key is reserved");
    }
    word(key).and(word(value)).err()
}

fn needs_quotes(source: &Source) -> bool {
    is_quoted(name_word(source.name()))
        || source.settings().data.iter().any(|(key, value)| is_quoted(word(key)) || is_quoted(word(value)))
}

/// A word is copied only to put it in quotes.
fn is_quoted(word: Result<Cow<str>, &str>) -> bool {
    matches!(word, Ok(Cow::Owned(_)))
}

/// Sprites that agree in everything but their name share an entry.
struct Entry {
    /// One to a line.
    names: String,
    instructions: String,
}

fn write(out: &mut String, description: &Description, page: &PageDescription) -> fmt::Result {
    let mut entries: Vec<Entry> = Vec::with_capacity(page.images.len());
    let mut by_instructions: HashMap<String, usize> = HashMap::with_capacity(page.images.len());
    for image in &page.images {
        let mut instructions = String::with_capacity(96);
        write_instructions(&mut instructions, image, description.pivot_relative)?;
        let at = *by_instructions.entry(instructions.clone()).or_insert(entries.len());
        if at == entries.len() {
            entries.push(Entry { names: String::new(), instructions });
        }
        writeln!(entries[at].names, "{}", name_word(&image.name).map_err(|_| fmt::Error)?)?;
    }
    separated(out, "\n", entries, |out, entry| write!(out, "{}{}", entry.names, entry.instructions))
}

fn write_pivot(out: &mut String, image: &AtlasImage, pivot_relative: bool) -> fmt::Result {
    let (mut x, mut y) = image.origin();
    if (x, y) == (0.0, 0.0) {
        return Ok(());
    }
    if !pivot_relative {
        x = tidy(f64::from(image.x) + x);
        y = tidy(f64::from(image.y) + y);
    }
    if (x, y) == (0.0, 0.0) {
        // The loader takes `piv 0 0` for no pivot at all.
        return out.write_str("piv 0.000000001 0\n");
    }
    writeln!(out, "piv {x} {y}")
}

fn write_instructions(out: &mut String, image: &AtlasImage, pivot_relative: bool) -> fmt::Result {
    let AtlasImage { x, y, w, h, src_w, src_h, crop_x, crop_y, .. } = *image;
    writeln!(out, "loc {x} {y} {w} {h}")?;
    write_pivot(out, image, pivot_relative)?;
    if image.is_trimmed {
        writeln!(out, "dat srcW {src_w} dat srcH {src_h} dat cropX {crop_x} dat cropY {crop_y}")?;
    }
    if let Some(NineSlice { left, top, right, bottom }) = image.nine_slice {
        writeln!(out, "dat nineSlice {left},{top},{right},{bottom}")?;
    }
    if let Some(NineSlice { left, top, right, bottom }) = image.content {
        writeln!(out, "dat nineSliceContent {left},{top},{right},{bottom}")?;
    }
    for (key, value) in &image.data {
        writeln!(out, "dat {} {}", word(key).map_err(|_| fmt::Error)?, word(value).map_err(|_| fmt::Error)?)?;
    }
    Ok(())
}
