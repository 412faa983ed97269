//! A Phaser multiatlas. The same file serves `load.animation`.

use std::fmt::{self, Write};

use super::{Abilities, Exporter, Premultiplied, Rotation, ShapeSupport, Writer, frames};
use crate::export::page_needs;
use crate::export::text::{json_string, relative_url, separated};
use crate::model::{Atlas, AtlasImage, Description};

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".phaser.json",
    // Phaser parses `rotated`, and then draws such frames wrongly.
    abilities: Abilities {
        rotation: Rotation::Never,
        premultiplied_alpha: Premultiplied::TwiceByFile {
            image: "Phaser; drop the option, or set `pma = false` on each page's `glTexture` and update it",
            gpu: None,
        },
        pages: page_needs::PHASER,
        shapes: ShapeSupport::ALL,
    },
    check: |audit| audit.refuse_names("phaser", |name| RESERVED.contains(&name).then_some("Phaser reserves it")),
    write: Writer::PerAtlas(write),
};

const RESERVED: [&str; 3] = ["__BASE", "__proto__", "hasOwnProperty"];

fn write(out: &mut String, description: &Description) -> fmt::Result {
    out.push_str("{\n  \"textures\": [");
    separated(out, ", ", &description.pages, |out, page| {
        out.push_str("{ ");
        frames::write_page(out, &relative_url(&page.atlas.name), &page.atlas)?;
        if let Some(normals) = page.atlas.maps.get("normal") {
            write!(out, r#", "normalMap": {}"#, json_string(&relative_url(normals)))?;
        }
        out.push_str(r#", "frames": "#);
        frames::listed(out, &page.images, &page.atlas, write_extras)?;
        out.write_str(" }")
    })?;
    out.push_str("],\n  \"anims\": [");
    let texture = json_string(&description.name);
    separated(out, ",", &description.animations, |out, animation| {
        let (key, fps) = (json_string(&animation.name), animation.fps_or_default());
        let repeat = if animation.loops() { -1 } else { 0 };
        write!(out, "\n    {{ \"key\": {key}, \"frameRate\": {fps}, \"repeat\": {repeat}, \"frames\": [")?;
        separated(out, ", ", animation.frames.iter().enumerate(), |out, (at, frame)| {
            write!(out, r#"{{ "key": {texture}, "frame": {}"#, json_string(frame))?;
            if let Some(duration) = animation.durations.get(at) {
                write!(out, r#", "duration": {duration}"#)?;
            }
            out.write_str(" }")
        })?;
        out.write_str("] }")
    })?;
    out.write_str("\n  ],\n  \"meta\": { \"app\": \"atlasmith\" }\n}\n")
}

/// `shape` is what Matter's game objects take under that name. Without a fixture it would make no body.
fn write_extras(out: &mut String, image: &AtlasImage, atlas: &Atlas) -> fmt::Result {
    frames::write_centre(out, image, atlas)?;
    let Some(hit_area) = image.hit_area.as_ref().filter(|hit_area| !hit_area.convex.is_empty()) else { return Ok(()) };
    out.push_str(r#", "shape": { "type": "fromPhysicsEditor", "fixtures": [{ "vertices": ["#);
    separated(out, ", ", &hit_area.convex, |out, part| {
        out.push('[');
        separated(out, ", ", part, |out, [x, y]| write!(out, r#"{{ "x": {x}, "y": {y} }}"#))?;
        out.write_char(']')
    })?;
    out.write_str("] }] }")
}
