//! Checks the options against what the chosen formats say that they can express.

use super::format_check::FormatCheck;
use super::formats::spec_of;
use super::loader::Need;
use super::settle::{disagreement, loaders_of, needs_of};
use super::spec::{Premultiplied, Rotation, ShapeSupport};
use crate::config::{Options, Shapes};
use crate::model::{Alpha, Diagnostic, Format, ImageFormat, diagnostic, setting};
use crate::source::Source;
use crate::support::sorting::distinct;

/// Refuses the premultiplied alpha and the pieces that a chosen format cannot express.
pub(super) fn check_options(options: &Options) -> Result<(), Diagnostic> {
    if options.alpha == Alpha::Premultiply {
        check_premultiplied_alpha(&options.format)?;
    }
    if options.pieces {
        check_pieces(options)?;
    }
    Ok(())
}

/// Fails if one of the formats refuses premultiplied alpha.
fn check_premultiplied_alpha(formats: &[Format]) -> Result<(), Diagnostic> {
    for &format in formats {
        if let Premultiplied::Refused = spec_of(format).premultiplied_alpha {
            let fix = format!("choose another {} or another {}", setting("alpha"), setting("format"));
            return Err(diagnostic!(UnsupportedByFormat, "{format} cannot express premultiplied alpha; {fix}"));
        }
    }
    Ok(())
}

/// Fails if one of the formats cannot hold a sprite that is cut into pieces, or an engine cannot draw one.
fn check_pieces(options: &Options) -> Result<(), Diagnostic> {
    for &format in &options.format {
        if !spec_of(format).shapes.pieces {
            let fix = drop_or_change_formats(options, "pieces", "json");
            return Err(diagnostic!(UnsupportedByFormat, "{format} cannot express a sprite in pieces; {fix}"));
        }
    }
    for need in needs_of(options) {
        if let Need::WholeSprites(cause) = need {
            return Err(diagnostic!(UnsupportedByFormat, "{cause}; drop {}", setting("pieces")));
        }
    }
    Ok(())
}

/// The fix for an option that a format cannot express, though `other_formats` can. Those would not serve an engine.
fn drop_or_change_formats(options: &Options, key: &str, other_formats: &str) -> String {
    match options.engine {
        Some(_) => format!("drop {}", setting(key)),
        None => {
            let formats = setting(&format!("format={other_formats}"));
            format!("drop {}, or choose other formats, such as {formats}", setting(key))
        }
    }
}

/// The clockwise angle, in degrees, by which every chosen format can store a rotated sprite.
pub(super) fn common_rotation(options: &Options) -> Result<u32, Diagnostic> {
    let rotate = setting("rotate");
    let never = names_with(Rotation::Never, &options.format);
    if !never.is_empty() {
        let fix = drop_or_change_formats(options, "rotate", "json,pixi");
        return Err(diagnostic!(UnsupportedByFormat, "{never} cannot express rotation; {fix}"));
    }
    for need in needs_of(options) {
        if let Need::UprightSprites(cause) = need {
            return Err(diagnostic!(UnsupportedByFormat, "{cause}; drop {rotate}"));
        }
    }
    let clockwise = names_with(Rotation::Clockwise, &options.format);
    let counter_clockwise = names_with(Rotation::CounterClockwise, &options.format);
    if counter_clockwise.is_empty() {
        return Ok(90);
    }
    if clockwise.is_empty() {
        return Ok(270);
    }
    let cause = format!("with {rotate}, sprites turn clockwise for the first and counter-clockwise for the second");
    Err(disagreement(&clockwise, &counter_clockwise, &cause))
}

/// The names of the formats that have this rotation, with commas between them.
fn names_with(rotation: Rotation, formats: &[Format]) -> String {
    let mut names = Vec::new();
    for &format in formats {
        if spec_of(format).rotation == rotation {
            names.push(format.to_string());
        }
    }
    names.join(", ")
}

/// Whether all of an atlas's engines load pages of this type.
pub(crate) fn engines_load(options: &Options, file: ImageFormat) -> bool {
    loaders_of(options).iter().all(|chosen| chosen.loader.loads(file))
}

/// Whether all of an atlas's engines allow a GPU file of colour to say that it is sRGB.
pub(crate) fn allows_srgb(options: &Options, file: ImageFormat) -> bool {
    loaders_of(options).iter().all(|chosen| (chosen.loader.allows_srgb)(file))
}

/// Refuses the first sprite that a rule cuts into pieces, if a chosen format cannot hold pieces.
pub(super) fn refuse_pieces_of_rules(checker: &mut FormatCheck) {
    if let Err(fault) = check_pieces(checker.options)
        && let Some(source) = first_source_with(checker, |shapes| shapes.piece_cost.is_some())
    {
        checker.refuse(source, fault);
    }
}

/// Refuses the first sprite that a rule lets rotate, if the atlas could not have the option `rotate`.
pub(super) fn refuse_rotation_of_rules(checker: &mut FormatCheck) {
    let options = checker.options;
    if let Some(source) = checker.sources.iter().find(|source| source.settings().rotate == Some(true))
        && let Err(fault) = options.check_rotation_of_normals().and_then(|()| common_rotation(options))
    {
        checker.refuse(source, fault);
    }
}

/// Warns of meshes and hit areas that no chosen format holds. It is no error, since a sprite is drawn rightly without.
pub(super) fn warn_of_lost_shapes(checker: &mut FormatCheck) {
    let formats = &checker.options.format;
    if !formats.iter().any(|&format| spec_of(format).holds_places()) {
        return;
    }
    let is_held = |holds: fn(ShapeSupport) -> bool| {
        let mut specs = formats.iter().copied().map(spec_of);
        specs.any(|spec| spec.holds_places() && holds(spec.shapes))
    };
    let warning = |shape: &str, key: &str| {
        let fix = format!("add json to {}, or drop {}", setting("format"), setting(key));
        diagnostic!(NotInAnyFormat, "none of the formats holds a {shape}; {fix}")
    };
    if !is_held(|support| support.mesh) && first_source_with(checker, |shapes| shapes.vertex_cost.is_some()).is_some() {
        checker.warnings.push(warning("mesh", "mesh"));
    }
    if !is_held(|support| support.hit_area) && first_source_with(checker, Shapes::has_hit_area).is_some() {
        checker.warnings.push(warning("hit area", "hit-area"));
    }
}

/// The first source whose shapes pass a test. Its shapes are those that the options and its rules ask for.
fn first_source_with<'a>(checker: &FormatCheck<'a>, test: fn(&Shapes) -> bool) -> Option<&'a Source<'a>> {
    checker.sources.iter().find(|source| test(&Shapes::of(checker.options, source.settings())))
}

/// Warns of each engine that would multiply premultiplied pages by alpha again.
///
/// Most engines ignore the flag in their data file, so the game has to tell them.
pub(super) fn warn_of_premultiplied_alpha(checker: &mut FormatCheck) {
    let options = checker.options;
    if options.alpha != Alpha::Premultiply {
        return;
    }
    for kind in distinct(checker.sources.iter().map(|source| options.page_kind(source.settings()))) {
        if let Some(page_type) = options.image_formats_of(kind).next()
            && page_type != ImageFormat::JPG
            && !options.pixel_format_of(kind).is_opaque()
        {
            warn_of_premultiplied_pages(checker, page_type);
        }
    }
}

/// Warns of each engine that would multiply pages of this type by alpha again.
fn warn_of_premultiplied_pages(checker: &mut FormatCheck, page_type: ImageFormat) {
    let options = checker.options;
    let premultiply = setting("alpha=premultiply");
    for &format in &options.format {
        let advice = match spec_of(format).premultiplied_alpha {
            Premultiplied::Refused | Premultiplied::Understood => None,
            Premultiplied::TwiceByFile { gpu, .. } if page_type.codec().is_some() => gpu,
            Premultiplied::TwiceByFile { image, .. } => Some(image),
            Premultiplied::Twice(advice) => Some(advice),
        };
        let Some(advice) = advice else { continue };
        let warning =
            diagnostic!(PremultipliedTwice, "with {premultiply}, translucent pixels come out too dark in {advice}");
        if !checker.warnings.contains(&warning) {
            checker.warnings.push(warning);
        }
    }
}
