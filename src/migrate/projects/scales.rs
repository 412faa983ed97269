//! The sizes that a project exports to `scale` and `source-scale`.

use super::project::Project;

pub(super) struct Variant {
    /// What the sides of the art are multiplied by.
    pub factor: f64,
    /// What its files have in their names.
    pub mark: String,
}

pub(super) fn carry(project: &mut Project, variants: &[Variant], origin: &str) {
    // PixiJS divides by the scale in the data file, so there it has to stay what it is.
    let unit = if project.engine.has_format("pixi") { 1.0 } else { unit(variants) };
    let (mut scales, mut renamed) = (Vec::new(), Vec::new());
    for Variant { factor, mark } in variants {
        let scale = (factor / unit * 1e6).round() / 1e6;
        let own_mark = if scale == 1.0 { String::new() } else { format!("@{scale}x") };
        if own_mark != *mark {
            renamed.push(format!("NAME{own_mark} for \"{mark}\""));
        }
        scales.push(scale.to_string());
    }
    scales.dedup();
    let scales = if let [only] = &scales[..] { only.clone() } else { format!("[{}]", scales.join(", ")) };
    if project.set("source-scale", 1.0 / unit, origin) && project.set("scale", scales, origin) && !renamed.is_empty() {
        project.lose(origin, format_args!("the scales' files have other names: {}", renamed.join(", ")));
    }
}

/// The factor that counts as scale 1, so that as many marks stay as can.
fn unit(variants: &[Variant]) -> f64 {
    if let Some(unmarked) = variants.iter().find(|variant| variant.mark.is_empty() && variant.factor > 0.0) {
        return unmarked.factor;
    }
    let by_mark = |Variant { factor, mark }: &Variant| {
        let scale: f64 = mark.strip_prefix('@')?.strip_suffix('x')?.parse().ok()?;
        Some(factor / scale).filter(|unit| unit.is_normal())
    };
    variants.iter().find_map(by_mark).unwrap_or(1.0)
}
