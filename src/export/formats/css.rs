//! A style sheet with a class for each sprite and each animation.

use std::collections::HashMap;
use std::fmt::{self, Write};

use crate::export::engines::{EngineSpec, Platform};
use crate::export::format_check::FormatCheck;
use crate::export::loader::{Loader, no_gpu_files};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::{relative_url, rendered};
use crate::model::{Atlas, AtlasImage, Description, Engine, Format, ImageFormat, PlacedImage, round_for_printing};
use crate::support::names::without_png;

/// What the format `css` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".css",
    writer: Writer::PerAtlas(write),
    project_file: None,
    check,
    rotation: Rotation::Never,
    premultiplied_alpha: Premultiplied::Refused,
    shapes: ShapeSupport { pieces: false, mesh: false, hit_area: false },
    metadata: &[Metadata::Pivot, Metadata::Animation, Metadata::Filter, Metadata::Scale],
    cannot_play_across_pages: None,
    loader: Some(&LOADER),
};

/// The formats and conventions that suit CSS.
pub(in crate::export) const ENGINE: EngineSpec = EngineSpec {
    engine: Engine::Css,
    label: "CSS",
    formats: &[Format::Css],
    conventions: &[],
    loader: Some(&LOADER),
    platforms: &[Platform::Web],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "link NAME.css, and give an element a class: `NAME-icons-gem` for `icons/gem.png`",
    loading_code: &[r#"<link rel="stylesheet" href="{folder}{name}.css">"#],
};

/// What a browser shows as a background.
const LOADER: Loader = Loader {
    name: "a browser",
    images: &[ImageFormat::PNG, ImageFormat::JPG, ImageFormat::WEBP],
    containers: no_gpu_files,
    allows_srgb: |_| true,
    needs: |_| Vec::new(),
    check: |_| Ok(()),
};

/// Makes a name into part of a class that needs no escape in CSS or in HTML: `hero/run_1` gives `hero-run_1`.
fn class(stem: &str) -> String {
    stem.replace(needs_escape, "-")
}

/// Whether a character could not stand in a class as it is.
fn needs_escape(c: char) -> bool {
    c != '_' && (c.is_ascii_punctuation() || c.is_whitespace() || c.is_control())
}

/// The class that plays an animation, without the prefix of the atlas.
fn animation_class(name: &str) -> String {
    class(without_png(name)) + "--play"
}

/// Refuses two names that give the same class.
fn check(checker: &mut FormatCheck) {
    let mut classes = checker.sprite_names(class);
    classes.extend(checker.animation_names(animation_class));
    checker.refuse_clashes("CSS class", &classes);
}

/// The text that every class of the atlas starts with.
fn class_prefix(atlas_name: &str) -> String {
    let mut prefix = class(without_png(atlas_name)) + "-";
    // An identifier cannot start with a digit, or with a hyphen and a digit.
    if let first @ (b'-' | b'0'..=b'9') = prefix.as_bytes()[0] {
        prefix.replace_range(..1, &format!("\\{first:x} "));
    }
    prefix
}

/// Writes the style sheet: a rule for each sprite, and a rule and keyframes for each animation.
fn write(out: &mut String, description: &Description) -> fmt::Result {
    let prefix = class_prefix(&description.name);
    let rendering = if description.pixel_art { " image-rendering: pixelated;" } else { "" };
    let common = format!("display: inline-block; box-sizing: content-box;{rendering}");
    // Without it, a class with letters beyond ASCII depends on the encoding of the document.
    out.push_str("@charset \"UTF-8\";\n");
    let mut styles = HashMap::new();
    for PlacedImage { page, image } in description.images() {
        let style = rendered(|out| write_sprite_style(out, image, &description.pages[page].atlas));
        writeln!(out, ".{prefix}{} {{ {common} {style} }}", class(description.stem_of(&image.name)))?;
        styles.insert(&image.name, style);
    }
    for animation in &description.animations {
        let name = prefix.clone() + &animation_class(&animation.name);
        let count = animation.frames.len();
        let (rate, steps) = animation.steps();
        let total: f64 = steps.iter().sum();
        let seconds = round_for_printing(total / rate);
        let ending = if animation.loops() { "infinite" } else { "forwards" };
        let first = &styles[&animation.frames[0]];
        writeln!(out, "\n.{name} {{ {common} {first} animation: {name} {seconds}s step-end {ending}; }}")?;
        writeln!(out, "@keyframes {name} {{")?;
        let mut elapsed = 0.0;
        for (index, frame) in animation.frames.iter().enumerate() {
            let start = round_for_printing(100.0 * elapsed / total);
            elapsed += steps[index];
            let end = if index + 1 == count { ", 100%" } else { "" };
            writeln!(out, "  {start}%{end} {{ {} }}", styles[frame])?;
        }
        out.push_str("}\n");
    }
    Ok(())
}

/// The number of steps into which browsers divide a pixel for layout. They cut each length down to a whole step.
const LAYOUT_STEPS: f64 = 64.0;

/// Converts lengths along one axis of a sprite from pixels of the page to those of CSS.
#[derive(Clone, Copy)]
struct CssAxis {
    /// Pixels of CSS for each pixel of the page.
    /// A scaled canvas is rounded, so this is not exactly the inverse of the scale.
    ratio: f64,
    /// The length of the untrimmed sprite, in pixels of the page.
    canvas: u32,
}

impl CssAxis {
    fn new(true_side: f64, canvas: u32) -> Self {
        Self { ratio: true_side / f64::from(canvas), canvas }
    }

    /// Converts pixels of the page to those of CSS.
    fn length(self, pixels: impl Into<f64>) -> f64 {
        round_for_printing(pixels.into() * self.ratio)
    }

    /// The lengths before the crop, of it and after it.
    /// They are rounded so that in a browser too they add up to the true size.
    fn parts(self, crop_start: u32, crop_length: u32) -> [f64; 3] {
        let edges = [crop_start, crop_start + crop_length, self.canvas];
        let [start, end, whole] = edges.map(|edge| (self.length(edge) * LAYOUT_STEPS).round() / LAYOUT_STEPS);
        [start, end - start, whole - end]
    }
}

/// Writes the declarations that show a sprite, with padding in place of what was trimmed.
///
/// Lengths are those of the source, so that scales can replace each other.
fn write_sprite_style(out: &mut String, image: &AtlasImage, atlas: &Atlas) -> fmt::Result {
    let across = CssAxis::new(image.true_size[0], image.src_w);
    let down = CssAxis::new(image.true_size[1], image.src_h);
    let [left, width, right] = across.parts(image.crop_x, image.w);
    let [top, height, bottom] = down.parts(image.crop_y, image.h);
    write!(out, "width: {width}px; height: {height}px; padding: {top}px {right}px {bottom}px {left}px; ")?;
    let url = relative_url(&atlas.name).replace('"', "%22");
    let x = across.length(-f64::from(image.x));
    let y = down.length(-f64::from(image.y));
    let page_w = across.length(atlas.w);
    let page_h = down.length(atlas.h);
    write!(out, "background: url(\"{url}\") {x}px {y}px / {page_w}px {page_h}px no-repeat content-box;")?;
    let Some((x, y)) = image.pivot else { return Ok(()) };
    write!(out, " transform-origin: {}px {}px;", across.length(x), down.length(y))
}
