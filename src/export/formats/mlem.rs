//! MLEM's data texture atlas. It knows no trimming, so the pivot makes up for it.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::{self, Write};

use super::monogame_extended;
use crate::config::{Options, Shapes};
use crate::export::engines::EngineSpec;
use crate::export::format_check::FormatCheck;
use crate::export::loader::{Loader, Need, Setting};
use crate::export::shapes::write_flat;
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::separated;
use crate::mlem::HIT_KEYS;
use crate::model::{
    AtlasImage, Description, Engine, Format, NineSlice, PageDescription, Piece, Size, data_with_boxes, diagnostic,
    round_for_printing,
};
use crate::source::Source;
use crate::support::wording::first_few;

/// What the format `mlem` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".atlas",
    writer: Writer::PerPage { write, first_names_others: false, needs_scale_mark: false },
    project_file: None,
    check,
    rotation: Rotation::Never,
    premultiplied_alpha: Premultiplied::TwiceByFile {
        image: "MonoGame; set `PremultiplyAlpha` to `False` in the content project, or load with `Texture2D.FromStream`",
        gpu: None,
    },
    shapes: ShapeSupport { pieces: true, mesh: false, hit_area: true },
    metadata: &[Metadata::Pivot, Metadata::NineSlice, Metadata::Content, Metadata::Data],
    cannot_play_across_pages: None,
    // The file names no page, so the game loads what it likes. The engine `mlem` has a loader.
    loader: None,
};

/// The formats and conventions that suit MonoGame with MLEM.
pub(in crate::export) const ENGINE: EngineSpec = EngineSpec {
    engine: Engine::Mlem,
    label: "MonoGame with MLEM",
    formats: &[Format::Mlem, Format::Json],
    conventions: &[],
    loader: Some(&LOADER),
    platforms: &[],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "in the content project, build NAME.png and copy NAME.atlas; then call `Content.LoadTextureAtlas`",
    loading_code: &[
        r#"var atlas = Content.LoadTextureAtlas("{name}");"#,
        r#"spriteBatch.Draw(atlas["{sprite}"], position, Color.White);"#,
    ],
};

/// What MonoGame needs of the pages, and MLEM of the sprites.
const LOADER: Loader = Loader { name: "MLEM", needs, ..monogame_extended::LOADER };

fn needs(options: &Options) -> Vec<Need> {
    let reason = "it flips a region within its own rectangle, so an unevenly trimmed sprite would jump";
    let mut needs = monogame_extended::needs(options);
    needs.push(Need::Preferred(Setting { key: "trim-symmetric", value: "true", reason }));
    needs.push(Need::SymmetricRows);
    needs
}

/// The words that MLEM's loader takes for instructions.
const INSTRUCTIONS: [&str; 12] =
    ["loc", "location", "piv", "pivot", "off", "offset", "cpy", "copy", "dat", "data", "frm", "from"];
/// The data keys that carry what the format has no instruction for.
const OWN_KEYS: [&str; 6] = ["srcW", "srcH", "cropX", "cropY", "nineSlice", "nineSliceContent"];

/// Makes a text into one word of the file, in quotes if it needs them, or says why it cannot be one.
///
/// The format has quotes but no escapes.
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

/// As [`word`], for the name of a sprite, which must not be taken for an instruction.
fn name_word(name: &str) -> Result<Cow<'_, str>, &'static str> {
    if INSTRUCTIONS.contains(&name) {
        // The loader looks the word up as an instruction before it trims it.
        return Ok(format!("\"{name} \"").into());
    }
    if name.trim() == name { word(name) } else { Err("it starts or ends with a space") }
}

/// Refuses the names and data that the format cannot hold, and warns of those that need quotes, which older MLEMs lack.
fn check(checker: &mut FormatCheck) {
    checker.refuse_names("mlem", |name| name_word(name).err());
    check_names_of_pieces(checker);
    check_data_of_art(checker);
    let mut quoted = Vec::new();
    for source in checker.sources {
        check_data(checker, source);
        if needs_quotes(source) {
            quoted.push(source.name());
        }
    }
    if !quoted.is_empty() {
        let cause = "the .atlas file needs MLEM 8 or later, which reads quotes";
        let warning = diagnostic!(NameTroublesEngine, "{cause}, for {}", first_few(&quoted));
        checker.warnings.push(warning.of_sprites(quoted));
    }
}

/// Refuses a name such as `hero#2` if `hero` may be cut into pieces, since one of those would get the same name.
///
/// Whether a sprite is really cut is not known yet, and must not decide whether a name is allowed.
fn check_names_of_pieces(checker: &mut FormatCheck) {
    let mut may_be_cut = HashSet::new();
    for source in checker.sources {
        if Shapes::of(checker.options, source.settings()).piece_cost.is_some() {
            may_be_cut.insert(source.name());
        }
    }
    if may_be_cut.is_empty() {
        return;
    }
    checker.refuse_names("mlem", |name| {
        let (sprite, number) = name.rsplit_once('#')?;
        let is_taken = number.parse::<u16>().is_ok() && may_be_cut.contains(sprite);
        is_taken.then_some("it is that of a piece of another sprite")
    });
}

/// The boxes and the user data that a sprite has from its file.
fn data_of_art(source: &Source) -> BTreeMap<String, String> {
    source.settings().marks.as_ref().map(|marks| data_with_boxes(&marks.data, &marks.boxes)).unwrap_or_default()
}

/// Warns of the user data of art that the format cannot hold. An artist's note of two lines must not stop a build.
fn check_data_of_art(checker: &mut FormatCheck) {
    let has_losses = |source: &&Source| {
        let shapes = Shapes::of(checker.options, source.settings());
        data_of_art(source).iter().any(|(key, value)| data_unsupported_reason(key, value, &shapes).is_some())
    };
    let with_losses = checker.sources.iter().filter(has_losses);
    let names: Vec<&str> = with_losses.map(Source::name).collect();
    if !names.is_empty() {
        let cause = "the .atlas file cannot hold user data that is empty, has a line break or has a reserved key";
        let warning = diagnostic!(
            MarksIgnored,
            "{cause}, and lacks some of {}; the json format has all of it",
            first_few(&names)
        );
        checker.warnings.push(warning.of_sprites(names));
    }
}

/// Refuses the first entry of the data of a sprite's rules that the format cannot hold.
fn check_data(checker: &mut FormatCheck, source: &Source) {
    for (key, value) in &source.settings().data {
        if let Some(cause) = data_unsupported_reason(key, value, &Shapes::of(checker.options, source.settings())) {
            let what = format!("the mlem format cannot hold the data {key:?} = {value:?}");
            checker.refuse(source, diagnostic!(UnsupportedByFormat, "{what}, since {cause}; change it"));
            return;
        }
    }
}

/// Why the format cannot hold an entry of the data of a sprite with these shapes, if it cannot.
fn data_unsupported_reason(key: &str, value: &str, shapes: &Shapes) -> Option<&'static str> {
    if is_reserved(key, shapes.piece_cost.is_some(), shapes.has_hit_area()) {
        return Some("the key is reserved");
    }
    word(key).and(word(value)).err()
}

/// Whether the writer needs a data key for itself, in a sprite with or without these shapes.
fn is_reserved(key: &str, has_pieces: bool, has_hit_area: bool) -> bool {
    OWN_KEYS.contains(&key) || (has_pieces && key == "pieces") || (has_hit_area && HIT_KEYS.contains(&key))
}

/// Whether a sprite's name, or a key or value of its data, is written in quotes.
fn needs_quotes(source: &Source) -> bool {
    is_quoted(name_word(source.name()))
        || source
            .settings()
            .data
            .iter()
            .chain(&data_of_art(source))
            .any(|(key, value)| is_quoted(word(key)) || is_quoted(word(value)))
}

/// Whether [`word`] or [`name_word`] has added quotes. They copy a text for no other reason.
fn is_quoted(word: Result<Cow<str>, &str>) -> bool {
    matches!(word, Ok(Cow::Owned(_)))
}

/// One entry of the file: names and their instructions. Regions that agree in everything but their name share an entry.
struct WrittenEntry {
    /// The names of the regions, one to a line.
    names: String,
    instructions: String,
}

/// Writes the file of one page.
fn write(out: &mut String, description: &Description, page: &PageDescription) -> fmt::Result {
    let mut entries: Vec<WrittenEntry> = Vec::with_capacity(page.images.len());
    let mut by_instructions: HashMap<String, usize> = HashMap::with_capacity(page.images.len());
    for NamedRect { image, piece_count } in page.images.iter().flat_map(regions) {
        let mut instructions = String::with_capacity(96);
        write_instructions(&mut instructions, &image, description.pivot_relative)?;
        write_data(&mut instructions, &image, piece_count)?;
        let index = *by_instructions.entry(instructions.clone()).or_insert(entries.len());
        if index == entries.len() {
            entries.push(WrittenEntry { names: String::new(), instructions });
        }
        writeln!(entries[index].names, "{}", name_word(&image.name).map_err(|_| fmt::Error)?)?;
    }
    separated(out, "\n", entries, |out, entry| write!(out, "{}{}", entry.names, entry.instructions))
}

/// A rectangle that the file names: a whole sprite, or one piece of a sprite.
struct NamedRect<'a> {
    image: Cow<'a, AtlasImage>,
    /// The number of the sprite's pieces if this is the first of them, and otherwise 0.
    piece_count: usize,
}

/// The regions of a sprite: the sprite itself, or one for each of its pieces.
fn regions(image: &AtlasImage) -> impl Iterator<Item = NamedRect<'_>> {
    let whole = image.pieces.is_empty().then_some(NamedRect { image: Cow::Borrowed(image), piece_count: 0 });
    let pieces = (1..).zip(&image.pieces).map(|(number, piece)| region_of_piece(image, number, piece));
    pieces.chain(whole)
}

/// The region of a sprite's piece.
/// The first is `NAME` and has the sprite's data, and the others are `NAME#2` and so on.
fn region_of_piece<'a>(sprite: &AtlasImage, number: u32, piece: &Piece) -> NamedRect<'a> {
    let is_first = number == 1;
    let name = if is_first { sprite.name.clone() } else { format!("{}#{number}", sprite.name) };
    let canvas = Size::new(sprite.src_w, sprite.src_h);
    let mut image = AtlasImage::new(name, piece.x, piece.y, 0, canvas, piece.crop());
    image.pivot = sprite.pivot;
    let mut piece_count = 0;
    if is_first {
        image.data = sprite.data.clone();
        image.boxes = sprite.boxes.clone();
        image.hit_area = sprite.hit_area.clone();
        piece_count = sprite.pieces.len();
    }
    NamedRect { image: Cow::Owned(image), piece_count }
}

/// Writes the instruction `piv`, unless the origin is the region's corner.
/// If not `pivot_relative`, it is a point of the page.
fn write_pivot(out: &mut String, image: &AtlasImage, pivot_relative: bool) -> fmt::Result {
    let (mut x, mut y) = image.origin();
    if (x, y) == (0.0, 0.0) {
        return Ok(());
    }
    if !pivot_relative {
        x = round_for_printing(f64::from(image.x) + x);
        y = round_for_printing(f64::from(image.y) + y);
    }
    if (x, y) == (0.0, 0.0) {
        // The loader takes `piv 0 0` for no pivot at all.
        return out.write_str("piv 0.000000001 0\n");
    }
    writeln!(out, "piv {x} {y}")
}

/// Writes the lines that follow a region's name: its rectangle, its pivot, and what our own keys carry.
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
    if let Some(hit_area) = &image.hit_area
        && !hit_area.outlines.is_empty()
    {
        for (key, polygons) in HIT_KEYS.into_iter().zip([&hit_area.outlines, &hit_area.convex]) {
            write!(out, "dat {key} ")?;
            separated(out, ";", polygons, |out, polygon| write_flat(out, ",", polygon))?;
            out.push('\n');
        }
    }
    Ok(())
}

/// Writes a region's custom data and, unless it is 0, the number of its pieces. MLEM refuses a key that comes twice.
fn write_data(out: &mut String, image: &AtlasImage, piece_count: usize) -> fmt::Result {
    let is_taken = |key: &str| is_reserved(key, piece_count > 0, image.hit_area.is_some());
    for (key, value) in &image.data_with_boxes() {
        // Only the data of art can fail here, and `check` has warned of that.
        if let (Ok(key), Ok(value), false) = (word(key), word(value), is_taken(key)) {
            writeln!(out, "dat {key} {value}")?;
        }
    }
    if piece_count > 0 {
        writeln!(out, "dat pieces {piece_count}")?;
    }
    Ok(())
}
