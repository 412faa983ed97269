//! The project file of free-tex-packer.

use std::path::Path;

use serde_json::Value;

use super::art::Art;
use super::cover::Reach;
use super::fields::{Fields, Harmless};
use super::places::{self, folder_of};
use super::project::{Atlas, Exporters, Project};
use super::scales::{self, Variant};
use crate::config::OtherPacker;
use crate::migrate::engines::Engine;
use crate::model::{Diagnostic, Error, ErrorKind, Result, fault};
use crate::source::SourceFile;
use crate::support::{files, limits, names};

const EXPORTERS: Exporters = Exporters {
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

pub(super) fn read(file: &Path, engine: Option<&'static Engine>) -> Result<Project> {
    let (mut top, mut fields) = parse(file).map_err(|fault| Error::at(ErrorKind::Input, file, fault))?;
    let exporter = fields.text("exporter").unwrap_or_default();
    let mut project = Project::exporting(OtherPacker::FreeTexPacker, file, engine, &exporter, &EXPORTERS);
    carry_options(&mut project, &mut fields, &exporter);

    let mut written = top.texts("folders");
    for mut image in top.objects("images") {
        let path = image.text("path");
        let leaf = path.as_deref().and_then(|path| path.rsplit(['/', '\\']).next());
        image.take("name", |name| (name.as_str() == leaf).then_some(()));
        project.lose_rest(image, &[("folder", &[""])], " of an image");
        written.extend(path);
    }
    let name = fields.text("textureName").filter(|name| !name.is_empty()).unwrap_or_else(|| "texture".into());
    let has_folders_in_names = fields.flag("prependFolderName").unwrap_or(true);
    project.exports = places::find(&project.base, &top.text("savePath").unwrap_or_default());
    let inputs = project.locate(&written);
    let mut art = Art::find(&mut project, inputs, has_folders_in_names)?;
    art.flatten(&mut project, |_| !has_folders_in_names)?;
    let exports = project.exports.clone();
    let is_old_page = |file: &SourceFile| {
        let stem = file.file.file_stem().unwrap_or_default().to_string_lossy();
        let number = stem.strip_prefix(&name).map(|rest| rest.strip_prefix('-').unwrap_or(rest));
        number.is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
            && exports.as_deref() == Some(&*files::resolve(folder_of(&file.file)))
    };
    art.leave_out(&mut project, Reach::Series, is_old_page)?;
    project.atlases.push(Atlas::new(&names::normalize(&name), art));
    project.lose_rest(top, HARMLESS, "");
    project.lose_rest(fields, HARMLESS, "");
    Ok(project)
}

/// The fields at the top, and those of `packOptions`.
fn parse(file: &Path) -> Result<(Fields, Fields), Diagnostic> {
    let text = files::read_text(file, limits::DATA_FILE_BYTES)?;
    let mut root: Value = serde_json::from_str(&text)
        .map_err(|cause| fault!("cannot read the JSON: {cause}; correct it, or save the project again"))?;
    let options = root.as_object_mut().and_then(|root| root.remove("packOptions")).filter(Value::is_object);
    let options = options.ok_or("there are no `packOptions`; name a project that free-tex-packer has saved")?;
    Ok((Fields::of(root), Fields::of(options)))
}

fn carry_options(project: &mut Project, fields: &mut Fields, exporter: &str) {
    project.set("trim-names", fields.flag("removeFileExtension").unwrap_or(false), "removeFileExtension");
    for (key, origin, default) in
        [("trim", "allowTrim", true), ("dedupe", "detectIdentical", true), ("pot", "powerOfTwo", false)]
    {
        project.set(key, fields.flag(origin).unwrap_or(default), origin);
    }
    project.set("trim-threshold", fields.whole("alphaThreshold").unwrap_or(0), "alphaThreshold");
    project.set_rotation(fields.flag("allowRotation").unwrap_or(true), exporter);
    // Every sprite has its padding on all sides.
    let [padding, extrude] = ["padding", "extrude"].map(|key| u32::from(fields.whole(key).unwrap_or(0)));
    project.set_spacing(2 * padding, padding, extrude, "padding");
    // It scales the finished page. A side of 0 has no limit.
    let factor = fields.number("scale").filter(|&factor| factor != 0.0).unwrap_or(1.0);
    let side = |side: u16| if side == 0 { limits::PAGE_SIDE } else { (f64::from(side) * factor).ceil() as u32 };
    project.set_max_size(["width", "height"].map(|key| side(fields.whole(key).unwrap_or(2048))), "width");
    scales::carry(project, &[Variant { factor, mark: String::new() }], "scale");
    if fields.flag("disableSmoothing") == Some(true) {
        project.set_text("filter", "nearest", "disableSmoothing");
    }
    if fields.choice("textureFormat", &[("jpg", ())]).is_some() {
        project.set_jpeg(90.0, "textureFormat");
    }
    if ["Unity3D", "UnrealEngine"].contains(&exporter) {
        project.set_text("pivot", "center", "exporter");
    }
}
