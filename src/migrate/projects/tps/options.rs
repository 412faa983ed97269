//! Carries over the settings of a `.tps` that apply to all its sprites.

use super::tables::HARMLESS_IN_VARIANTS;
use crate::export;
use crate::migrate::projects::fields::Fields;
use crate::migrate::projects::libgdx::carry_filters;
use crate::migrate::projects::migration::Migration;
use crate::migrate::projects::scales::{self, ScaleVariant};
use crate::model::PixelFormat;

/// The ends of the keys that make up a size.
const SIDES: [&str; 2] = ["width", "height"];

/// TexturePacker's names for the GPU codecs that atlasmith has too, each with atlasmith's name.
const CODECS: [(&str, &str); 11] = [
    ("DXT1", "bc1"),
    ("DXT5", "bc3"),
    ("ETC2_RGBA", "etc2"),
    ("ASTC_4x4", "astc4x4"),
    ("ASTC_5x4", "astc5x4"),
    ("ASTC_5x5", "astc5x5"),
    ("ASTC_6x5", "astc6x5"),
    ("ASTC_6x6", "astc6x6"),
    ("ASTC_8x5", "astc8x5"),
    ("ASTC_8x6", "astc8x6"),
    ("ASTC_8x8", "astc8x8"),
];

/// Sets all options of the atlas. `main_mark` is what old versions put in the names of the files of the full size.
pub(super) fn carry(migration: &mut Migration, fields: &mut Fields, exporter: &str, main_mark: &str) {
    carry_trimming(migration, fields);
    carry_layout(migration, fields);
    migration.set_rotation(fields.flag("allowRotation") == Some(true), exporter);
    let max_size = read_max_size(migration, fields);
    carry_variants(migration, fields, main_mark, max_size);
    if ["libgdx", "spine"].contains(&exporter) {
        let [min, mag] =
            ["x", "y"].map(|axis| fields.text(&format!("libGdx.filtering.{axis}")).unwrap_or("Linear".into()));
        carry_filters(migration, &min, &mag, "libGdx.filtering");
    }
    carry_alpha(migration, fields);
    carry_page_files(migration, fields);
}

/// Sets `trim`, `trim-threshold` and `mesh`.
fn carry_trimming(migration: &mut Migration, fields: &mut Fields) {
    let modes = ["None", "Trim", "Crop", "CropKeepPos", "Polygon"];
    let mode = fields.word_among("globalSpriteSettings.trimMode", &modes).unwrap_or("Trim");
    let origin = format!("trimMode = {mode}");
    migration.set("trim", mode != "None", &origin);
    if mode.starts_with("Crop") {
        migration.lose(&origin, "sprites are trimmed, and keep the size of their canvas, to which pivots refer too");
    } else if mode == "Polygon" && export::holds_meshes(migration.engine.formats[0]) {
        migration.set("mesh", true, &origin);
    } else if mode == "Polygon" {
        migration.lose(&origin, format_args!("the format {} holds no mesh", migration.engine.formats[0]));
    }
    // TexturePacker's threshold is the least alpha that stays, and atlasmith's the most that is trimmed.
    let threshold = fields.whole("globalSpriteSettings.trimThreshold").unwrap_or(1);
    migration.set("trim-threshold", threshold.saturating_sub(1), "trimThreshold");
}

/// Sets the options for spacing, the shape of a page and the way of packing.
fn carry_layout(migration: &mut Migration, fields: &mut Fields) {
    let padding = fields.whole("shapePadding").unwrap_or(0);
    let border = fields.whole("borderPadding").unwrap_or(0);
    let extrude = fields.whole("globalSpriteSettings.extrude").unwrap_or(0);
    migration.set_spacing(padding.into(), border.into(), extrude.into(), "shapePadding");
    let constraints = [("POT", ("pot", "true")), ("MultipleOf4", ("align", "4"))];
    if let Some((key, value)) = fields.choice("algorithmSettings.sizeConstraints", &constraints) {
        migration.set(key, value, "sizeConstraints");
    }
    if migration.in_force.pot {
        // Powers of two are aligned anyway, so this setting is taken only to keep it off the list of losses.
        fields.flag("algorithmSettings.forceWordAligned");
    }
    migration.set("square", fields.flag("algorithmSettings.forceSquared") == Some(true), "forceSquared");
    migration.set("dedupe", fields.flag("autoAliasEnabled").unwrap_or(true), "autoAliasEnabled");
    if fields.word_among("algorithmSettings.algorithm", &["Grid"]).is_some() {
        migration.set_text("algorithm", "grid", "algorithm");
    }
}

/// The largest width and height of a page. A fixed size can only be carried over as the largest.
fn read_max_size(migration: &mut Migration, fields: &mut Fields) -> [u32; 2] {
    SIDES.map(|side| {
        let most = fields.whole(&format!("maxTextureSize.{side}")).unwrap_or(2048);
        let fixed = fields.whole(&format!("fixedTextureSize.{side}"));
        if let Some(fixed) = fixed {
            migration.lose(&format!("fixedTextureSize.{side} = {fixed}"), "it is the most, and a page may be smaller");
        }
        fixed.unwrap_or(most).into()
    })
}

/// Sets the scales, the filter for scaling and `max-size`. A variant may have a largest size of its own, and the
/// largest of those counts for all.
fn carry_variants(migration: &mut Migration, fields: &mut Fields, main_mark: &str, max_size: [u32; 2]) {
    let base = fields.number("globalSpriteSettings.scale").unwrap_or(1.0);
    let mut variants = Vec::new();
    let mut sizes = Vec::new();
    for mut variant in fields.objects("autoSDSettings") {
        let factor = base * variant.number("scale").unwrap_or(1.0);
        let mark = variant.text("extension").unwrap_or_default().trim_end_matches('.').to_owned();
        let own_size = SIDES.map(|side| variant.whole(&format!("maxTextureSize.{side}")));
        sizes.push([0, 1].map(|axis| own_size[axis].map_or(max_size[axis], u32::from)));
        migration.lose_rest(variant, HARMLESS_IN_VARIANTS, &format!(" of the variant at {factor}"));
        variants.push(ScaleVariant { factor, mark });
    }
    // In the first versions, the list has only the further sizes.
    if variants.is_empty() || !main_mark.is_empty() {
        variants.insert(0, ScaleVariant { factor: base, mark: main_mark.trim_end_matches('.').to_owned() });
        sizes.push(max_size);
    }
    if sizes.iter().any(|&size| size != sizes[0]) {
        migration.lose("maxTextureSize", "the variants differ in it, and all get the largest");
    }
    migration.set_max_size([0, 1].map(|axis| sizes.iter().map(|size| size[axis]).max().unwrap_or(0)), "maxTextureSize");
    scales::carry(migration, &variants, "autoSDSettings");
    if fields.word_among("globalSpriteSettings.scaleMode", &["Fast"]).is_some() {
        migration.set_text("filter", "nearest", "scaleMode");
    }
}

/// Sets `alpha`, which says what becomes of the colour of transparent pixels.
fn carry_alpha(migration: &mut Migration, fields: &mut Fields) {
    // Older versions have three switches in place of `alphaHandling`.
    let premultiplies = fields.flag("premultiplyAlpha") == Some(true);
    let bleeds = fields.flag("reduceBorderArtifacts") == Some(true);
    let clears = fields.flag("cleanTransparentPixels") != Some(false);
    let by_switches = if premultiplies {
        "premultiply"
    } else if bleeds {
        "bleed"
    } else if clears {
        "clear"
    } else {
        "keep"
    };
    let handlings = [
        ("KeepTransparentPixels", "keep"),
        ("ClearTransparentPixels", "clear"),
        ("ReduceBorderArtifacts", "bleed"),
        ("PremultiplyAlpha", "premultiply"),
    ];
    let alpha = fields.choice("alphaHandling", &handlings).unwrap_or(by_switches);
    migration.set_text("alpha", alpha, "alphaHandling");
}

/// Sets the type of the page files, their pixel format and their quality.
fn carry_page_files(migration: &mut Migration, fields: &mut Fields) {
    let same_name = fields.word_among("outputFormat", &["RGBA8888", "RGB888", "RGBA4444", "RGBA5551", "RGB565"]);
    if let Some(format) = same_name.or(fields.choice("outputFormat", &[("INDEXED", "INDEXED8")])) {
        migration.set_text("pixel-format", format, "outputFormat");
    }
    let extension = fields.text("textureFormat").unwrap_or_else(|| "png".into()).to_lowercase();
    let origin = format!("textureFormat = {extension}");
    match extension.as_str() {
        "png" => {}
        "png8" => {
            migration.set_text("pixel-format", "INDEXED8", &origin);
        }
        "jpg" | "jpeg" => migration.set_jpeg(fields.whole("jpgQuality").unwrap_or(80).into(), &origin),
        "webp" => {
            // Above 100 it is lossless.
            let quality = fields.whole("webpQualityLevel").filter(|&quality| quality <= 100);
            if migration.set_text("image-format", "webp", &origin)
                && let Some(quality) = quality
            {
                migration.set("quality", quality.max(1), "webpQualityLevel");
            }
        }
        "dds" | "ktx" | "ktx2" if let Some(codec) = fields.choice("outputFormat", &CODECS) => {
            carry_gpu_file(migration, fields, &format!("{codec}.{extension}"), &origin);
        }
        _ => migration.lose(&origin, "the pages are PNG"),
    }
    let dithers = [
        "FloydSteinberg",
        "FloydSteinbergAlpha",
        "FloydSteinberg+Alpha",
        "Atkinson",
        "AtkinsonAlpha",
        "PngQuantMedium",
        "PngQuantHigh",
    ];
    if fields.word_among("ditherType", &dithers).is_some() && migration.in_force.pixel_format != PixelFormat::Rgba8888 {
        migration.set("dither", true, "ditherType");
    }
    if fields.whole("pngOptimizationLevel") > Some(1) {
        migration.set_text("effort", "best", "pngOptimizationLevel");
    }
}

/// Sets `image-format` to a GPU file, together with `flip-y`.
///
/// The two are set as one, since `flip-y` is refused without a GPU file, and Phaser's GPU files without `flip-y`.
fn carry_gpu_file(migration: &mut Migration, fields: &mut Fields, format: &str, origin: &str) {
    let is_flipped = fields.flag("flipPVR") == Some(true);
    if is_flipped {
        migration.options.push(("flip-y", "true".into()));
    }
    if !migration.set_text("image-format", format, origin) && is_flipped {
        migration.options.pop();
        migration.lose("flipPVR", "the pages are PNG");
    }
}
