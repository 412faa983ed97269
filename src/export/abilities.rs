//! What each format can express, and the one check of the options against that.

use super::exporter;
use super::page_needs::PageNeeds;
use crate::config::Options;
use crate::model::{Alpha, Diagnostic, Format, fault};

/// It has no default, so that a new ability makes every format state whether it has it.
#[derive(Clone, Copy)]
pub(super) struct Abilities {
    pub rotation: Rotation,
    /// Whether its readers can draw from a page whose colours are multiplied by alpha.
    pub premultiplied_alpha: bool,
    pub pages: PageNeeds,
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
    let named = options.image_format[0];
    for &format in &options.format {
        if let Some(objection) = (exporter(format).abilities.pages.objection)(named, options) {
            return Err(fault!("the {format} format cannot name {named} pages, since {objection}"));
        }
    }
    if options.rotate { common_rotation(&options.format) } else { Ok(0) }
}

/// Whether a GPU file of colour may say that it is sRGB.
pub(crate) fn allows_srgb(formats: &[Format]) -> bool {
    formats.iter().all(|&format| exporter(format).abilities.pages.allows_srgb)
}

fn check_premultiplied_alpha(formats: &[Format]) -> Result<(), Diagnostic> {
    for &format in formats {
        if !exporter(format).abilities.premultiplied_alpha {
            return Err(fault!(
                "{format} cannot express premultiplied alpha; choose another --alpha or another --format"
            ));
        }
    }
    Ok(())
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
