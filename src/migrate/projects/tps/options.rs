//! The settings of a `.tps` that apply to all its sprites.

use super::tables::HARMLESS_IN_VARIANTS;
use crate::migrate::projects::fields::Fields;
use crate::migrate::projects::libgdx::carry_filters;
use crate::migrate::projects::project::Project;
use crate::migrate::projects::scales::{self, Variant};

/// The formats that hold a mesh.
const WITH_MESHES: [&str; 11] =
    ["json", "json-hash", "json-array", "pixi", "phaser", "cocos", "godot", "love", "rust", "defold", "unity"];

const SIDES: [&str; 2] = ["width", "height"];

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

/// `main_mark` is what old versions put in the names of the files of the full size.
pub(super) fn carry(project: &mut Project, fields: &mut Fields, exporter: &str, main_mark: &str) {
    carry_trimming(project, fields);
    carry_layout(project, fields);
    project.set_rotation(fields.flag("allowRotation") == Some(true), exporter);
    let max_size = max_size(project, fields);
    carry_variants(project, fields, main_mark, max_size);
    if ["libgdx", "spine"].contains(&exporter) {
        let [min, mag] =
            ["x", "y"].map(|axis| fields.text(&format!("libGdx.filtering.{axis}")).unwrap_or("Linear".into()));
        carry_filters(project, &min, &mag, "libGdx.filtering");
    }
    carry_alpha(project, fields);
    carry_page_files(project, fields);
}

fn carry_trimming(project: &mut Project, fields: &mut Fields) {
    let modes = ["None", "Trim", "Crop", "CropKeepPos", "Polygon"].map(|mode| (mode, mode));
    let mode = fields.choice("globalSpriteSettings.trimMode", &modes).unwrap_or("Trim");
    let origin = format!("trimMode = {mode}");
    project.set("trim", mode != "None", &origin);
    if mode.starts_with("Crop") {
        project.lose(&origin, "sprites are trimmed, and keep the size of their canvas, to which pivots refer too");
    } else if mode == "Polygon" && WITH_MESHES.iter().any(|format| project.engine.has_format(format)) {
        project.set("mesh", true, &origin);
    } else if mode == "Polygon" {
        project.lose(&origin, format_args!("the format {} holds no mesh", project.engine.formats[0]));
    }
    // Theirs is the least alpha that stays, and ours the most that goes.
    let threshold = fields.whole("globalSpriteSettings.trimThreshold").unwrap_or(1);
    project.set("trim-threshold", threshold.saturating_sub(1), "trimThreshold");
}

fn carry_layout(project: &mut Project, fields: &mut Fields) {
    let [padding, border, extrude] = ["shapePadding", "borderPadding", "globalSpriteSettings.extrude"]
        .map(|key| u32::from(fields.whole(key).unwrap_or(0)));
    project.set_spacing(padding, border, extrude, "shapePadding");
    let constraints = [("POT", ("pot", "true")), ("MultipleOf4", ("align", "4"))];
    if let Some((key, value)) = fields.choice("algorithmSettings.sizeConstraints", &constraints) {
        project.set(key, value, "sizeConstraints");
    }
    if project.has("pot") {
        fields.flag("algorithmSettings.forceWordAligned");
    }
    project.set("square", fields.flag("algorithmSettings.forceSquared") == Some(true), "forceSquared");
    project.set("dedupe", fields.flag("autoAliasEnabled").unwrap_or(true), "autoAliasEnabled");
    if fields.choice("algorithmSettings.algorithm", &[("Grid", ())]).is_some() {
        project.set_text("algorithm", "grid", "algorithm");
    }
}

fn max_size(project: &mut Project, fields: &mut Fields) -> [u32; 2] {
    SIDES.map(|side| {
        let most = fields.whole(&format!("maxTextureSize.{side}")).unwrap_or(2048);
        let fixed = fields.whole(&format!("fixedTextureSize.{side}"));
        if let Some(fixed) = fixed {
            project.lose(&format!("fixedTextureSize.{side} = {fixed}"), "it is the most, and a page may be smaller");
        }
        fixed.unwrap_or(most).into()
    })
}

/// Each may have a largest size of its own.
fn carry_variants(project: &mut Project, fields: &mut Fields, main_mark: &str, max_size: [u32; 2]) {
    let base = fields.number("globalSpriteSettings.scale").unwrap_or(1.0);
    let (mut variants, mut sizes) = (Vec::new(), Vec::new());
    for mut variant in fields.objects("autoSDSettings") {
        let factor = base * variant.number("scale").unwrap_or(1.0);
        let mark = variant.text("extension").unwrap_or_default().trim_end_matches('.').to_owned();
        let own = SIDES.map(|side| variant.whole(&format!("maxTextureSize.{side}")));
        sizes.push([0, 1].map(|axis| own[axis].map_or(max_size[axis], u32::from)));
        project.lose_rest(variant, HARMLESS_IN_VARIANTS, &format!(" of the variant at {factor}"));
        variants.push(Variant { factor, mark });
    }
    // In the first versions, the list has only the further sizes.
    if variants.is_empty() || !main_mark.is_empty() {
        variants.insert(0, Variant { factor: base, mark: main_mark.trim_end_matches('.').to_owned() });
        sizes.push(max_size);
    }
    if sizes.iter().any(|&size| size != sizes[0]) {
        project.lose("maxTextureSize", "the variants differ in it, and all get the largest");
    }
    project.set_max_size([0, 1].map(|axis| sizes.iter().map(|size| size[axis]).max().unwrap_or(0)), "maxTextureSize");
    scales::carry(project, &variants, "autoSDSettings");
    if fields.choice("globalSpriteSettings.scaleMode", &[("Fast", ())]).is_some() {
        project.set_text("filter", "nearest", "scaleMode");
    }
}

fn carry_alpha(project: &mut Project, fields: &mut Fields) {
    let switches = [("premultiplyAlpha", "premultiply"), ("reduceBorderArtifacts", "bleed")];
    let switched_on = switches.map(|(key, alpha)| (fields.flag(key) == Some(true)).then_some(alpha));
    let otherwise = if fields.flag("cleanTransparentPixels") == Some(false) { "keep" } else { "clear" };
    let handlings = [
        ("KeepTransparentPixels", "keep"),
        ("ClearTransparentPixels", "clear"),
        ("ReduceBorderArtifacts", "bleed"),
        ("PremultiplyAlpha", "premultiply"),
    ];
    let alpha = fields.choice("alphaHandling", &handlings).or(switched_on.into_iter().flatten().next());
    project.set_text("alpha", alpha.unwrap_or(otherwise), "alphaHandling");
}

fn carry_page_files(project: &mut Project, fields: &mut Fields) {
    let formats = ["RGBA8888", "RGB888", "RGBA4444", "RGBA5551", "RGB565"].map(|format| (format, format));
    if let Some(format) =
        fields.choice("outputFormat", &formats).or(fields.choice("outputFormat", &[("INDEXED", "INDEXED8")]))
    {
        project.set_text("pixel-format", format, "outputFormat");
    }
    let file = fields.text("textureFormat").unwrap_or_else(|| "png".into()).to_lowercase();
    let origin = format!("textureFormat = {file}");
    match file.as_str() {
        "png" => {}
        "png8" => drop(project.set_text("pixel-format", "INDEXED8", &origin)),
        "jpg" | "jpeg" => project.set_jpeg(fields.whole("jpgQuality").unwrap_or(80).into(), &origin),
        "webp" => {
            // Above 100 it is lossless.
            let quality = fields.whole("webpQualityLevel").filter(|&quality| quality <= 100);
            if project.set_text("image-format", "webp", &origin)
                && let Some(quality) = quality
            {
                project.set("quality", quality.max(1), "webpQualityLevel");
            }
        }
        "dds" | "ktx" | "ktx2" if let Some(codec) = fields.choice("outputFormat", &CODECS) => {
            carry_gpu_file(project, fields, &format!("{codec}.{file}"), &origin);
        }
        _ => project.lose(&origin, "the pages are PNG"),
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
    if fields.choice("ditherType", &dithers.map(|word| (word, ()))).is_some() && project.has("pixel-format") {
        project.set("dither", true, "ditherType");
    }
    if fields.whole("pngOptimizationLevel") > Some(1) {
        project.set_text("effort", "best", "pngOptimizationLevel");
    }
}

/// `flip-y` is refused without a GPU file, and Phaser's GPU files without it, so the two are set as one.
fn carry_gpu_file(project: &mut Project, fields: &mut Fields, format: &str, origin: &str) {
    let is_flipped = fields.flag("flipPVR") == Some(true);
    if is_flipped {
        project.options.push(("flip-y", "true".into()));
    }
    if !project.set_text("image-format", format, origin) && is_flipped {
        project.options.pop();
        project.lose("flipPVR", "the pages are PNG");
    }
}
