//! MLEM's data texture atlas. It knows no trimming, so the pivot makes up for it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::{self, Write};

use super::{Audit, Exporter, Turn, Writer};
use crate::model::{AtlasImage, Description, NineSlice, PageDescription, tidy};
use crate::support::wording::first_few;

pub(super) const EXPORTER: Exporter =
    Exporter { suffix: ".atlas", turn: Turn::Never, check, write: Writer::PerPage(write) };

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

fn check(audit: &mut Audit) {
    audit.refuse(|source| {
        let cause = name_word(&source.name).err()?;
        Some(format!(
            "the mlem format cannot hold the name {:?}, since {cause}; rename it, or choose another --format",
            source.name
        ))
    });
    audit.refuse(|source| {
        source.settings.data.iter().find_map(|(key, value)| {
            let cause = if OWN_KEYS.contains(&key.as_str()) {
                "the key is reserved"
            } else {
                word(key).and(word(value)).err()?
            };
            Some(format!("the mlem format cannot hold the data {key:?} = {value:?}, since {cause}; change it"))
        })
    });
    let is_quoted = |word: Result<Cow<str>, _>| matches!(word, Ok(Cow::Owned(_)));
    let has_quotes = |source: &&crate::source::Source| {
        is_quoted(name_word(&source.name))
            || source.settings.data.iter().any(|(key, value)| is_quoted(word(key)) || is_quoted(word(value)))
    };
    let quoted: Vec<_> = audit.sources.iter().filter(has_quotes).map(|source| &source.name).collect();
    if !quoted.is_empty() {
        audit
            .warnings
            .push(format!("the .atlas file needs MLEM 8 or later, which reads quotes, for {}", first_few(&quoted)));
    }
}

/// Sprites that agree in everything but their name share an entry.
fn write(out: &mut String, description: &Description, page: &PageDescription) -> fmt::Result {
    let mut entries: Vec<(String, String)> = Vec::with_capacity(page.images.len());
    let mut at_place: HashMap<String, usize> = HashMap::with_capacity(page.images.len());
    for image in &page.images {
        let mut body = String::with_capacity(96);
        write_instructions(&mut body, image, description.pivot_relative)?;
        let at = *at_place.entry(body.clone()).or_insert(entries.len());
        if at == entries.len() {
            entries.push((String::new(), body));
        }
        writeln!(entries[at].0, "{}", name_word(&image.name).map_err(|_| fmt::Error)?)?;
    }
    super::text::separated(out, "\n", entries, |out, (names, body)| write!(out, "{names}{body}"))
}

fn write_instructions(out: &mut String, image: &AtlasImage, pivot_relative: bool) -> fmt::Result {
    let AtlasImage { x, y, w, h, src_w, src_h, crop_x, crop_y, .. } = *image;
    writeln!(out, "loc {x} {y} {w} {h}")?;
    let (origin_x, origin_y) = image.origin();
    let on_page = (tidy(f64::from(x) + origin_x), tidy(f64::from(y) + origin_y));
    match if pivot_relative { (origin_x, origin_y) } else { on_page } {
        _ if (origin_x, origin_y) == (0.0, 0.0) => {}
        // The loader takes `piv 0 0` for no pivot at all.
        (0.0, 0.0) => out.push_str("piv 0.000000001 0\n"),
        (pivot_x, pivot_y) => writeln!(out, "piv {pivot_x} {pivot_y}")?,
    }
    if image.is_trimmed {
        writeln!(out, "dat srcW {src_w} dat srcH {src_h} dat cropX {crop_x} dat cropY {crop_y}")?;
    }
    if let Some(NineSlice { left, top, right, bottom }) = image.nine_slice {
        writeln!(out, "dat nineSlice {left},{top},{right},{bottom}")?;
    }
    for (key, value) in &image.data {
        writeln!(out, "dat {} {}", word(key).map_err(|_| fmt::Error)?, word(value).map_err(|_| fmt::Error)?)?;
    }
    Ok(())
}
