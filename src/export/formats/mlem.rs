//! MLEM's data texture atlas. It knows no trimming, so the pivot makes up for it.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt::{self, Write};

use super::{Abilities, Audit, Exporter, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::config::Shapes;
use crate::export::page_needs;
use crate::export::shapes::write_flat;
use crate::export::text::separated;
use crate::model::{AtlasImage, Description, NineSlice, PageDescription, Piece, Size, diagnostic, fault, tidy};
use crate::source::Source;
use crate::support::wording::first_few;

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".atlas",
    abilities: Abilities {
        rotation: Rotation::Never,
        premultiplied_alpha: Premultiplied::Twice(
            "MonoGame; set `PremultiplyAlpha` to `False` in the content project, or load with `Texture2D.FromStream`",
        ),
        pages: page_needs::NONE,
        shapes: ShapeSupport::RECTANGLES_AND_HITS,
    },
    check,
    write: Writer::PerPage(write),
};

const INSTRUCTIONS: [&str; 12] =
    ["loc", "location", "piv", "pivot", "off", "offset", "cpy", "copy", "dat", "data", "frm", "from"];
/// The data keys that carry what the format has no instruction for.
const OWN_KEYS: [&str; 5] = ["srcW", "srcH", "cropX", "cropY", "nineSlice"];
const HIT_KEYS: [&str; 2] = ["hitOutlines", "hitConvex"];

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
    audit.refuse_names("mlem", |name| name_word(name).err());
    check_names_of_pieces(audit);
    let mut quoted = Vec::new();
    for source in audit.sources {
        check_data(audit, source);
        if needs_quotes(source) {
            quoted.push(source.name());
        }
    }
    if !quoted.is_empty() {
        let names = first_few(&quoted);
        audit.warnings.push(
            diagnostic!(NameTroublesEngine, "the .atlas file needs MLEM 8 or later, which reads quotes, for {names}")
                .of_sprites(quoted),
        );
    }
}

/// Whether a sprite is cut is not known yet, and must not decide whether a name is allowed.
fn check_names_of_pieces(audit: &mut Audit) {
    let may_be_cut = audit.sources.iter().filter(|one| Shapes::of(audit.options, one.settings()).piece_cost.is_some());
    let may_be_cut: HashSet<&str> = may_be_cut.map(Source::name).collect();
    if !may_be_cut.is_empty() {
        let is_taken = |name: &str| {
            name.rsplit_once('#')
                .is_some_and(|(sprite, number)| number.parse::<u16>().is_ok() && may_be_cut.contains(sprite))
        };
        audit.refuse_names("mlem", |name| is_taken(name).then_some("it is that of a piece of another sprite"));
    }
}

/// Refuses the first entry of a sprite's data that the format cannot hold.
fn check_data(audit: &mut Audit, source: &Source) {
    for (key, value) in &source.settings().data {
        if let Some(cause) = data_objection(key, value, &Shapes::of(audit.options, source.settings())) {
            let fault = fault!("the mlem format cannot hold the data {key:?} = {value:?}, since {cause}; change it");
            audit.refuse(source, fault);
            return;
        }
    }
}

fn data_objection(key: &str, value: &str, shapes: &Shapes) -> Option<&'static str> {
    let is_of_a_shape =
        (key == "pieces" && shapes.piece_cost.is_some()) || (HIT_KEYS.contains(&key) && shapes.has_hit_area());
    if OWN_KEYS.contains(&key) || is_of_a_shape {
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
    for (image, pieces) in page.images.iter().flat_map(regions) {
        let mut instructions = String::with_capacity(96);
        write_instructions(&mut instructions, &image, description.pivot_relative)?;
        if pieces > 0 {
            writeln!(instructions, "dat pieces {pieces}")?;
        }
        let at = *by_instructions.entry(instructions.clone()).or_insert(entries.len());
        if at == entries.len() {
            entries.push(Entry { names: String::new(), instructions });
        }
        writeln!(entries[at].names, "{}", name_word(&image.name).map_err(|_| fmt::Error)?)?;
    }
    separated(out, "\n", entries, |out, entry| write!(out, "{}{}", entry.names, entry.instructions))
}

/// A sprite in pieces is a region for each: `NAME`, with their number and its data, and then `NAME#2` and so on.
fn regions(image: &AtlasImage) -> impl Iterator<Item = (Cow<'_, AtlasImage>, usize)> {
    let canvas = Size::new(image.src_w, image.src_h);
    let region = move |(number, piece): (u32, &Piece)| {
        let name = if number == 1 { image.name.clone() } else { format!("{}#{number}", image.name) };
        let region =
            AtlasImage { pivot: image.pivot, ..AtlasImage::new(name, piece.x, piece.y, 0, canvas, piece.crop()) };
        if number > 1 {
            return (Cow::Owned(region), 0);
        }
        (
            Cow::Owned(AtlasImage { data: image.data.clone(), hit_area: image.hit_area.clone(), ..region }),
            image.pieces.len(),
        )
    };
    (1..).zip(&image.pieces).map(region).chain(image.pieces.is_empty().then_some((Cow::Borrowed(image), 0)))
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
    if let Some(hit_area) = image.hit_area.as_ref().filter(|hit_area| !hit_area.outlines.is_empty()) {
        for (key, polygons) in HIT_KEYS.into_iter().zip([&hit_area.outlines, &hit_area.convex]) {
            write!(out, "dat {key} ")?;
            separated(out, ";", polygons, |out, polygon| write_flat(out, ",", polygon))?;
            out.push('\n');
        }
    }
    for (key, value) in &image.data {
        writeln!(out, "dat {} {}", word(key).map_err(|_| fmt::Error)?, word(value).map_err(|_| fmt::Error)?)?;
    }
    Ok(())
}
