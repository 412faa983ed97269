//! Turns the sizes that a project exports into the options `scale` and `source-scale`.

use super::migration::Migration;
use crate::model::Format;

/// One of the sizes at which a project exports its atlas.
pub(super) struct ScaleVariant {
    /// What the sides of the art are multiplied by.
    pub factor: f64,
    /// What its files have in their names, such as `@2x`.
    pub mark: String,
}

/// Sets the options that give these sizes, and lists the files whose names change. `origin` is the project's setting.
pub(super) fn carry(migration: &mut Migration, variants: &[ScaleVariant], origin: &str) {
    // PixiJS divides by the scale in the data file, so there it has to stay what it is.
    let unit = if migration.engine.formats.contains(&Format::Pixi) { 1.0 } else { factor_of_scale_1(variants) };
    let mut scales = Vec::new();
    let mut renamed = Vec::new();
    for ScaleVariant { factor, mark } in variants {
        let scale = (factor / unit * 1e6).round() / 1e6;
        let new_mark = if scale == 1.0 { String::new() } else { format!("@{scale}x") };
        if new_mark != *mark {
            renamed.push(format!("NAME{new_mark} for \"{mark}\""));
        }
        scales.push(scale.to_string());
    }
    scales.dedup();
    let scales = if let [only] = &scales[..] { only.clone() } else { format!("[{}]", scales.join(", ")) };
    if migration.set("source-scale", 1.0 / unit, origin)
        && migration.set("scale", scales, origin)
        && !renamed.is_empty()
    {
        migration.lose(origin, format_args!("the scales' files have other names: {}", renamed.join(", ")));
    }
}

/// The factor that is to count as scale 1, chosen so that as many files keep their names as can.
fn factor_of_scale_1(variants: &[ScaleVariant]) -> f64 {
    if let Some(unmarked) = variants.iter().find(|variant| variant.mark.is_empty() && variant.factor > 0.0) {
        return unmarked.factor;
    }
    let by_mark = |ScaleVariant { factor, mark }: &ScaleVariant| {
        let scale: f64 = mark.strip_prefix('@')?.strip_suffix('x')?.parse().ok()?;
        Some(factor / scale).filter(|unit| unit.is_normal())
    };
    variants.iter().find_map(by_mark).unwrap_or(1.0)
}
