//! The file that the plugin `bevy_atlasmith` loads: our own JSON of every page, in one list.

use std::collections::HashSet;
use std::fmt::{self, Write};

use super::json;
use crate::config::Options;
use crate::export::engines::{EngineSpec, Platform};
use crate::export::format_check::{DerivedName, FormatCheck};
use crate::export::loader::{Loader, Need, upright_gpu_files};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::{json_string, separated};
use crate::model::{
    Codec, Container, Description, Diagnostic, Engine, Format, ImageFormat, MapKind, diagnostic, setting,
};

/// What the format `bevy` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".bevy.json",
    writer: Writer::PerAtlas(write),
    project_file: None,
    check,
    rotation: Rotation::Never,
    premultiplied_alpha: Premultiplied::Refused,
    shapes: ShapeSupport { pieces: false, mesh: true, hit_area: true },
    metadata: &[
        Metadata::Pivot,
        Metadata::NineSlice,
        Metadata::Content,
        Metadata::Data,
        Metadata::Animation,
        Metadata::Filter,
        Metadata::Scale,
    ],
    cannot_play_across_pages: None,
    loader: Some(&LOADER),
};

/// The formats and conventions that suit Bevy.
pub(in crate::export) const ENGINE: EngineSpec = EngineSpec {
    engine: Engine::Bevy,
    label: "Bevy",
    formats: &[Format::Bevy],
    conventions: &[],
    loader: Some(&LOADER),
    platforms: &[Platform::Desktop, Platform::Phone],
    wants_one_atlas: false,
    assets_folder: Some("assets"),
    next_step: "add the plugin of bevy_atlasmith, and load NAME.bevy.json by its path inside the game's assets",
    loading_code: &[
        "app.add_plugins(AtlasmithPlugin);",
        r#"commands.spawn(AtlasSprite::new(assets.load("{folder}{name}.bevy.json"), "{sprite}"));"#,
    ],
};

/// What Bevy loads, with the feature for each type of file.
const LOADER: Loader = Loader {
    name: "Bevy",
    images: &[ImageFormat::PNG, ImageFormat::JPG, ImageFormat::WEBP],
    containers,
    allows_srgb: |_| true,
    needs,
    check: refuse_bc5,
};

fn containers(codec: Codec) -> &'static [Container] {
    if codec.is_mobile() {
        &[Container::ZstdKtx2, Container::Ktx2]
    } else {
        &[Container::ZstdKtx2, Container::Ktx2, Container::Dds]
    }
}

fn needs(options: &Options) -> Vec<Need> {
    let mut needs = upright_gpu_files(options);
    needs.push(Need::WholeSprites("Bevy draws a sprite from one rectangle"));
    needs
}

/// Refuses BC5 for the pages of colour. It has no sRGB form, so Bevy would draw it too bright.
fn refuse_bc5(options: &Options) -> Result<(), Diagnostic> {
    if options.image_format[0].codec() != Some(Codec::Bc5) {
        return Ok(());
    }
    Err(diagnostic!(UnsupportedByFormat, "Bevy cannot draw colours from bc5; choose {}", setting("image-format=bc7")))
}

/// Refuses an animation that has the name of a sprite, since the plugin finds both by their names alone.
fn check(checker: &mut FormatCheck) {
    let sprites: HashSet<&str> = checker.sources.iter().map(|source| source.name()).collect();
    for DerivedName { name, source, .. } in checker.animation_names(str::to_owned) {
        if sprites.contains(name) {
            let cause = format!("a sprite and an animation are both named `{name}`, which Bevy cannot tell apart");
            checker.refuse(source, diagnostic!(DuplicateName, "{cause}; rename one"));
        }
    }
}

fn write(out: &mut String, description: &Description) -> fmt::Result {
    out.push_str("{\n");
    if description.pixel_art {
        out.push_str("\"pixelArt\": true,\n");
    }
    let kinds_of_maps = description.pages[0].atlas.maps.keys();
    let data_maps: Vec<String> =
        kinds_of_maps.filter(|kind| !MapKind::holds_colours(kind)).map(|kind| json_string(kind)).collect();
    if !data_maps.is_empty() {
        writeln!(out, "\"dataMaps\": [{}],", data_maps.join(", "))?;
    }
    out.push_str("\"pages\": [\n");
    separated(out, ",\n", &description.pages, json::write_page)?;
    out.write_str("\n]\n}\n")
}
