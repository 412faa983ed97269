//! A style sheet with a class for each sprite and each animation.

use std::collections::HashMap;
use std::fmt::{self, Write};

use super::{Abilities, Audit, Exporter, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::page_needs;
use crate::export::text::{relative_url, rendered};
use crate::model::{Atlas, AtlasImage, Description, PlacedImage, tidy};
use crate::support::names::without_png;

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".css",
    abilities: Abilities {
        rotation: Rotation::Never,
        premultiplied_alpha: Premultiplied::Refused,
        pages: page_needs::BROWSERS,
        shapes: ShapeSupport::NONE,
    },
    check,
    write: Writer::PerAtlas(write),
};

/// `hero/run_1` gives `hero-run_1`, which needs no escape in CSS or in HTML.
fn class(stem: &str) -> String {
    stem.replace(needs_escape, "-")
}

fn needs_escape(c: char) -> bool {
    c != '_' && (c.is_ascii_punctuation() || c.is_whitespace() || c.is_control())
}

fn animation_class(name: &str) -> String {
    class(without_png(name)) + "--play"
}

fn check(audit: &mut Audit) {
    let mut classes = audit.sprite_names(class);
    classes.extend(audit.animation_names(animation_class));
    audit.refuse_clashes("CSS class", &classes);
}

/// What every class of the atlas starts with.
fn class_prefix(atlas_name: &str) -> String {
    let mut prefix = class(without_png(atlas_name)) + "-";
    // An identifier cannot start with a digit, or with a hyphen and a digit.
    if let first @ (b'-' | b'0'..=b'9') = prefix.as_bytes()[0] {
        prefix.replace_range(..1, &format!("\\{first:x} "));
    }
    prefix
}

fn write(out: &mut String, description: &Description) -> fmt::Result {
    let prefix = class_prefix(&description.name);
    let rendering = if description.pixel_art { " image-rendering: pixelated;" } else { "" };
    let common = format!("display: inline-block; box-sizing: content-box;{rendering}");
    // Without it, a class with letters beyond ASCII depends on the encoding of the document.
    out.push_str("@charset \"UTF-8\";\n");
    let mut looks = HashMap::new();
    for PlacedImage { page, image } in description.images() {
        let look = rendered(|out| write_look(out, image, &description.pages[page].atlas));
        writeln!(out, ".{prefix}{} {{ {common} {look} }}", class(description.stem_of(&image.name)))?;
        looks.insert(&image.name, look);
    }
    for animation in &description.animations {
        let name = prefix.clone() + &animation_class(&animation.name);
        let count = animation.frames.len();
        let (rate, steps) = animation.steps();
        let (mut elapsed, total) = (0.0, steps.iter().sum::<f64>());
        let seconds = tidy(total / rate);
        let ending = if animation.loops() { "infinite" } else { "forwards" };
        let first = &looks[&animation.frames[0]];
        writeln!(out, "\n.{name} {{ {common} {first} animation: {name} {seconds}s step-end {ending}; }}")?;
        writeln!(out, "@keyframes {name} {{")?;
        for (at, frame) in animation.frames.iter().enumerate() {
            let start = tidy(100.0 * elapsed / total);
            elapsed += steps[at];
            let end = if at + 1 == count { ", 100%" } else { "" };
            writeln!(out, "  {start}%{end} {{ {} }}", looks[frame])?;
        }
        out.push_str("}\n");
    }
    Ok(())
}

/// Browsers lay out in 64ths of a pixel, and cut each length down to them.
const LAYOUT_STEPS: f64 = 64.0;

/// One axis of a sprite, from pixels of the page to those of CSS.
#[derive(Clone, Copy)]
struct Axis {
    /// A scaled canvas is rounded to whole pixels, so this is not exactly the inverse of the scale.
    ratio: f64,
    canvas: u32,
}

impl Axis {
    fn new(true_side: f64, canvas: u32) -> Self {
        Self { ratio: true_side / f64::from(canvas), canvas }
    }

    fn length(self, pixels: impl Into<f64>) -> f64 {
        tidy(pixels.into() * self.ratio)
    }

    /// What lies before the crop, in it and after it. In a browser too, they add up to the true size.
    fn parts(self, crop_start: u32, crop_length: u32) -> [f64; 3] {
        let edges = [crop_start, crop_start + crop_length, self.canvas];
        let [start, end, whole] = edges.map(|edge| (self.length(edge) * LAYOUT_STEPS).round() / LAYOUT_STEPS);
        [start, end - start, whole - end]
    }
}

/// Padding stands in for what was trimmed. Lengths are those of the source, so that scales can replace each other.
fn write_look(out: &mut String, image: &AtlasImage, atlas: &Atlas) -> fmt::Result {
    let (across, down) = (Axis::new(image.true_size[0], image.src_w), Axis::new(image.true_size[1], image.src_h));
    let [left, width, right] = across.parts(image.crop_x, image.w);
    let [top, height, bottom] = down.parts(image.crop_y, image.h);
    write!(out, "width: {width}px; height: {height}px; padding: {top}px {right}px {bottom}px {left}px; ")?;
    let url = relative_url(&atlas.name).replace('"', "%22");
    let (x, y) = (across.length(-f64::from(image.x)), down.length(-f64::from(image.y)));
    let (page_w, page_h) = (across.length(atlas.w), down.length(atlas.h));
    write!(out, "background: url(\"{url}\") {x}px {y}px / {page_w}px {page_h}px no-repeat content-box;")?;
    let Some((x, y)) = image.pivot else { return Ok(()) };
    write!(out, " transform-origin: {}px {}px;", across.length(x), down.length(y))
}
