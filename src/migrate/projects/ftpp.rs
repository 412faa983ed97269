//! Reads the project file of free-tex-packer.

use std::path::Path;

use serde_json::Value;

use super::cover::GlobReach;
use super::fields::{Fields, Harmless};
use super::inputs::AtlasInputs;
use super::migration::{AtlasDraft, ExporterTable, Migration};
use super::paths;
use super::scales::{self, ScaleVariant};
use crate::config::OtherPacker;
use crate::export::engines::EngineSpec;
use crate::model::{Diagnostic, Error, ErrorKind, Result, diagnostic};
use crate::source::SourceFile;
use crate::support::{files, limits, names};

/// free-tex-packer's exporters, each with the engine that takes its place.
const EXPORTERS: ExporterTable = ExporterTable {
    key: "exporter",
    same_loader: &[
        ("", "json-hash"),
        ("JSON (hash)", "json-hash"),
        ("JSON (array)", "json-array"),
        ("Phaser (hash)", "json-hash"),
        ("Phaser (array)", "json-array"),
        ("Phaser 3", "phaser"),
        ("pixi.js", "pixi"),
        ("Spine", "spine"),
        ("cocos2d", "cocos"),
        ("Starling", "starling"),
        ("UnrealEngine", "unreal"),
    ],
    other_loader: &[
        ("css (modern)", "css"),
        ("css (old)", "css"),
        ("Godot (atlas)", "godot"),
        ("Godot (tileset)", "godot"),
        ("Unity3D", "unity"),
    ],
};

/// The settings that may be dropped without a warning.
const HARMLESS: &Harmless = &[
    ("base64Export", &["false"]),
    ("fileName", &["pack-result"]),
    ("filter", &["none"]),
    ("fixedSize", &["false"]),
    ("meta.version", &["*"]),
    ("packer", &["MaxRectsBin"]),
    ("packerMethod", &["BestShortSideFit"]),
    ("savePath", &["*"]),
    ("textureFormat", &["png"]),
    ("tinify", &["false"]),
    ("tinifyKey", &[""]),
    ("trimMode", &["trim"]),
];

/// Carries over an `.ftpp` file. An `engine` replaces the one that it exports for.
pub(super) fn read(file: &Path, engine: Option<&'static EngineSpec>) -> Result<Migration> {
    let (mut top, mut fields) = parse(file).map_err(|fault| Error::at(ErrorKind::Input, file, fault))?;
    let exporter = fields.text("exporter").unwrap_or_default();
    let mut migration = Migration::exporting(OtherPacker::FreeTexPacker, file, engine, &exporter, &EXPORTERS);
    carry_options(&mut migration, &mut fields, &exporter);

    let mut written_inputs = top.texts("folders");
    for mut image in top.objects("images") {
        let path = image.text("path");
        let file_name = path.as_deref().and_then(|path| path.rsplit(['/', '\\']).next());
        // An image that is named after its file needs nothing carried over.
        image.take("name", |name| (name.as_str() == file_name).then_some(()));
        migration.lose_rest(image, &[("folder", &[""])], " of an image");
        written_inputs.extend(path);
    }
    let name = fields.text("textureName").filter(|name| !name.is_empty()).unwrap_or_else(|| "texture".into());
    let has_folders_in_names = fields.flag("prependFolderName").unwrap_or(true);
    migration.exports = paths::find(&migration.base, &top.text("savePath").unwrap_or_default());
    let inputs = migration.locate(&written_inputs);
    let mut art = AtlasInputs::find(&mut migration, inputs, has_folders_in_names)?;
    art.flatten(&mut migration, |_| !has_folders_in_names)?;
    // The pages that it has exported, such as `texture-0.png`, may lie among the art.
    let exports = migration.exports.clone();
    let is_old_page = |file: &SourceFile| {
        let stem = file.disk_path.file_stem().unwrap_or_default().to_string_lossy();
        let number = stem.strip_prefix(&name).and_then(|rest| rest.strip_prefix('-'));
        (stem == name.as_str() || number.is_some_and(|number| number.parse::<u32>().is_ok()))
            && exports.as_deref() == Some(&*files::resolve(files::folder_of(&file.disk_path)))
    };
    art.leave_out(&mut migration, GlobReach::Series, is_old_page)?;
    let atlases = vec![AtlasDraft::new(&names::normalize(&name), art)];
    migration.set_nine_patches(&atlases, false);
    migration.atlases = atlases;
    migration.lose_rest(top, HARMLESS, "");
    migration.lose_rest(fields, HARMLESS, "");
    Ok(migration)
}

/// Reads the file, and returns the settings at its top and those in `packOptions`.
fn parse(file: &Path) -> Result<(Fields, Fields), Diagnostic> {
    let text = files::read_text(file, limits::DATA_FILE_BYTES)?;
    let mut root: Value = serde_json::from_str(&text).map_err(|cause| {
        diagnostic!(InvalidProject, "cannot read the JSON: {cause}; correct it, or save the project again")
    })?;
    let options = root.as_object_mut().and_then(|root| root.remove("packOptions")).filter(Value::is_object);
    let options = options.ok_or_else(|| {
        diagnostic!(InvalidProject, "there are no `packOptions`; name a project that free-tex-packer has saved")
    })?;
    Ok((Fields::of(root), Fields::of(options)))
}

/// Sets the options that correspond to the project's `packOptions`.
fn carry_options(migration: &mut Migration, fields: &mut Fields, exporter: &str) {
    migration.set("trim-names", fields.flag("removeFileExtension").unwrap_or(false), "removeFileExtension");
    for (key, origin, default) in
        [("trim", "allowTrim", true), ("dedupe", "detectIdentical", true), ("pot", "powerOfTwo", false)]
    {
        migration.set(key, fields.flag(origin).unwrap_or(default), origin);
    }
    migration.set("trim-threshold", fields.whole("alphaThreshold").unwrap_or(0), "alphaThreshold");
    migration.set_rotation(fields.flag("allowRotation").unwrap_or(true), exporter);
    // Every sprite has its padding on all sides.
    let padding = u32::from(fields.whole("padding").unwrap_or(0));
    let extrude = u32::from(fields.whole("extrude").unwrap_or(0));
    migration.set_spacing(2 * padding, padding, extrude, "padding");
    // free-tex-packer scales the finished page. A side of 0 has no limit.
    let factor = fields.number("scale").filter(|&factor| factor != 0.0).unwrap_or(1.0);
    let side = |side: u16| if side == 0 { limits::PAGE_SIDE } else { (f64::from(side) * factor).ceil() as u32 };
    migration.set_max_size(["width", "height"].map(|key| side(fields.whole(key).unwrap_or(2048))), "width");
    scales::carry(migration, &[ScaleVariant { factor, mark: String::new() }], "scale");
    if fields.flag("disableSmoothing") == Some(true) {
        migration.set_text("filter", "nearest", "disableSmoothing");
    }
    if fields.word_among("textureFormat", &["jpg"]).is_some() {
        migration.set_jpeg(90.0, "textureFormat");
    }
    if ["Unity3D", "UnrealEngine"].contains(&exporter) {
        migration.set_text("pivot", "center", "exporter");
    }
}
