//! A sprite sheet for Unreal's Paper2D, which reads TexturePacker's layout with the frames by name.

use super::texture_packer;
use crate::config::Options;
use crate::export::engines::EngineSpec;
use crate::export::format_check::FormatCheck;
use crate::export::loader::{Loader, Need, Setting, no_gpu_files};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::model::{Engine, Format, ImageFormat, diagnostic, setting};

/// What the format `unreal` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".paper2dsprites",
    writer: Writer::PerPage { write: texture_packer::write_hash, first_names_others: false, needs_scale_mark: false },
    project_file: None,
    check,
    rotation: Rotation::Clockwise,
    premultiplied_alpha: Premultiplied::Refused,
    shapes: ShapeSupport { pieces: false, mesh: false, hit_area: false },
    metadata: &[Metadata::Pivot],
    cannot_play_across_pages: None,
    loader: Some(&LOADER),
};

/// The formats and conventions that suit Unreal Paper2D.
pub(in crate::export) const ENGINE: EngineSpec = EngineSpec {
    engine: Engine::Unreal,
    label: "Unreal Paper2D",
    formats: &[Format::Unreal],
    conventions: &[Setting::TRIM_NAMES],
    loader: Some(&LOADER),
    platforms: &[],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "import NAME.paper2dsprites in the Content Browser",
    loading_code: &[],
};

/// What Unreal needs of the pages. Its editor imports pictures, and makes its own GPU files of them.
const LOADER: Loader = Loader {
    name: "Unreal",
    images: &[ImageFormat::PNG, ImageFormat::JPG],
    containers: no_gpu_files,
    allows_srgb: |_| true,
    needs,
    check: |_| Ok(()),
};

fn needs(_: &Options) -> Vec<Need> {
    let reason = "a sprite that moves to another page becomes a new asset";
    // The importer turns only the named pivots with their sprite.
    vec![Need::Preferred(Setting { key: "keep-layout", value: "true", reason }), Need::NamedPivotsForRotation]
}

/// The longest name that Unreal takes, in units of UTF-16.
const MAX_NAME_LENGTH: usize = 1023;

/// Refuses the names that Paper2D cannot import, and warns of a normal map that it would not find.
fn check(checker: &mut FormatCheck) {
    checker.refuse_names("unreal", |name| {
        if name.eq_ignore_ascii_case("none") {
            return Some("Unreal takes it for no name");
        }
        (name.encode_utf16().count() > MAX_NAME_LENGTH).then_some("it has more than 1023 characters")
    });
    // Unreal does not tell case apart, and keeps the extension as part of a name.
    let mut names = checker.sprite_names(|_| String::new());
    for name in &mut names {
        name.derived = name.name.to_lowercase();
    }
    checker.refuse_clashes("Unreal name", &names);
    for kind in checker.options.map.iter().filter(|kind| kind.is_normal()) {
        if !["_n", "_normal"].contains(&kind.suffix.to_ascii_lowercase().as_str()) {
            let cause = format!("Unreal finds a normal page by the suffix `_N` or `_Normal`, not `{}`", kind.suffix);
            let fix = format!("change {}, or add the suffix to Paper2D's import settings", setting("map"));
            checker.warnings.push(diagnostic!(NameTroublesEngine, "{cause}; {fix}"));
        }
    }
}
