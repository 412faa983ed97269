//! What each format can express, and the one check of the options against that.

use super::audit::Audit;
use super::exporter;
use super::page_needs::PageNeeds;
use crate::config::{Options, Shapes};
use crate::model::{Alpha, Diagnostic, Format, ImageFormat, diagnostic, fault};

/// It has no default, so that a new ability makes every format state whether it has it.
#[derive(Clone, Copy)]
pub(super) struct Abilities {
    pub rotation: Rotation,
    pub premultiplied_alpha: Premultiplied,
    pub pages: PageNeeds,
    pub shapes: ShapeSupport,
}

/// What a format's engine makes of a page whose colours are multiplied by alpha.
#[derive(Clone, Copy)]
pub(super) enum Premultiplied {
    Refused,
    /// It follows the data file, or the blending is the game's own.
    Understood,
    /// By default it multiplies again. The text names the engine, and the setting that stops it.
    Twice(&'static str),
    /// The same, for an engine that treats GPU files apart. Without a text, it wants those premultiplied.
    TwiceByFile {
        image: &'static str,
        gpu: Option<&'static str>,
    },
}

#[derive(Clone, Copy)]
pub(super) struct ShapeSupport {
    /// As rectangles, or welded into a mesh.
    pieces: bool,
    mesh: bool,
    hit_area: bool,
}

impl ShapeSupport {
    pub const NONE: Self = Self { pieces: false, mesh: false, hit_area: false };
    pub const ALL: Self = Self { pieces: true, mesh: true, hit_area: true };
    pub const MESHES: Self = Self { hit_area: false, ..Self::ALL };
    pub const OUTLINES: Self = Self { mesh: true, ..Self::NONE };
    pub const OUTLINES_AND_HITS: Self = Self { pieces: false, ..Self::ALL };
    pub const RECTANGLES_AND_HITS: Self = Self { mesh: false, ..Self::ALL };
}

/// The direction in which a format can store a sprite that is rotated by a quarter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rotation {
    Never,
    Clockwise,
    CounterClockwise,
    Either,
}

/// Refuses options that a chosen format cannot express. Returns the clockwise rotation, in degrees, that suits all.
pub(super) fn check(options: &Options) -> Result<u32, Diagnostic> {
    if options.alpha == Alpha::Premultiply {
        check_premultiplied_alpha(&options.format)?;
    }
    if options.pieces {
        check_pieces(&options.format)?;
    }
    let named = options.image_format[0];
    for &format in &options.format {
        if let Some(objection) = (exporter(format).abilities.pages.objection)(named, options) {
            return Err(fault!("the {format} format cannot name {named} pages, since {objection}"));
        }
    }
    if options.rotate { common_rotation(&options.format) } else { Ok(0) }
}

fn check_pieces(formats: &[Format]) -> Result<(), Diagnostic> {
    let Some(format) = formats.iter().find(|&&format| !exporter(format).abilities.shapes.pieces) else { return Ok(()) };
    let fix = "drop --pieces, or choose other formats, such as --format json";
    Err(fault!("{format} cannot express a sprite in pieces; {fix}"))
}

/// Rules too can ask for shapes. A sprite is drawn rightly without its mesh or its hit area, so those only get a warning.
pub(super) fn check_shapes(audit: &mut Audit, has_customs: bool) {
    let (options, sources) = (audit.options, audit.sources);
    let first_with =
        |has: fn(&Shapes) -> bool| sources.iter().find(|source| has(&Shapes::of(options, source.settings())));
    if let Err(fault) = check_pieces(&options.format)
        && let Some(source) = first_with(|shapes| shapes.piece_cost.is_some())
    {
        audit.refuse(source, fault);
    }
    let is_lost = |holds: fn(ShapeSupport) -> bool| {
        let mut for_engines = options.format.iter().filter(|&&format| format != Format::Html);
        !has_customs
            && !options.format.is_empty()
            && !for_engines.any(|&format| holds(exporter(format).abilities.shapes))
    };
    if is_lost(|support| support.mesh) && first_with(|shapes| shapes.vertex_cost.is_some()).is_some() {
        audit.warnings.push(diagnostic!(
            NotInAnyFormat,
            "none of the formats holds a mesh; add json to --format, or drop --mesh"
        ));
    }
    if is_lost(|support| support.hit_area) && first_with(Shapes::has_hit_area).is_some() {
        audit.warnings.push(diagnostic!(
            NotInAnyFormat,
            "none of the formats holds a hit area; add json to --format, or drop --hit-area"
        ));
    }
}

/// Whether a GPU file of colour may say that it is sRGB.
pub(crate) fn allows_srgb(formats: &[Format], file: ImageFormat) -> bool {
    formats.iter().all(|&format| (exporter(format).abilities.pages.allows_srgb)(file))
}

fn check_premultiplied_alpha(formats: &[Format]) -> Result<(), Diagnostic> {
    for &format in formats {
        if let Premultiplied::Refused = exporter(format).abilities.premultiplied_alpha {
            return Err(fault!(
                "{format} cannot express premultiplied alpha; choose another --alpha or another --format"
            ));
        }
    }
    Ok(())
}

/// Most engines ignore the flag in their data file, so the game has to tell them.
pub(super) fn warn_of_premultiplied_alpha(audit: &mut Audit) {
    let (options, named) = (audit.options, audit.options.image_format[0]);
    if options.alpha != Alpha::Premultiply || options.pixel_format.is_opaque() || named == ImageFormat::JPG {
        return;
    }
    for &format in &options.format {
        let advice = match exporter(format).abilities.premultiplied_alpha {
            Premultiplied::Refused | Premultiplied::Understood => None,
            Premultiplied::TwiceByFile { gpu, .. } if named.codec().is_some() => gpu,
            Premultiplied::Twice(advice) | Premultiplied::TwiceByFile { image: advice, .. } => Some(advice),
        };
        let Some(advice) = advice else { continue };
        let warning = diagnostic!(
            PremultipliedTwice,
            "with --alpha premultiply, translucent pixels come out too dark in {advice}"
        );
        if !audit.warnings.contains(&warning) {
            audit.warnings.push(warning);
        }
    }
}

fn common_rotation(formats: &[Format]) -> Result<u32, Diagnostic> {
    let never = names_with(Rotation::Never, formats);
    if !never.is_empty() {
        return Err(fault!(
            "{never} cannot express rotation; drop --rotate, or choose other formats, such as --format json,pixi"
        ));
    }
    let clockwise = names_with(Rotation::Clockwise, formats);
    let counter = names_with(Rotation::CounterClockwise, formats);
    if counter.is_empty() {
        return Ok(90);
    }
    if clockwise.is_empty() {
        return Ok(270);
    }
    Err(fault!(
        "rotation is clockwise for {clockwise} and counter-clockwise for {counter}; drop --rotate, or pack them apart"
    ))
}

/// The formats that have this rotation, as a message lists them.
fn names_with(rotation: Rotation, formats: &[Format]) -> String {
    let mut names = Vec::new();
    for &format in formats {
        if exporter(format).abilities.rotation == rotation {
            names.push(format.to_string());
        }
    }
    names.join(", ")
}
