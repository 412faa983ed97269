//! Checks single values against the ranges that options and rules allow. Each error says what was expected.

use super::{Globs, Options};
use crate::model::{Code, CodeName, Diagnostic, FileNames, ImageFormat, MapKind, Pivot, Slice, diagnostic};
use crate::support::{limits, names};

impl Options {
    /// Fails for the first option whose value is out of range. The error has that option's key as a field, but does not
    /// name it in its text.
    pub(super) fn check_ranges(&self) -> Result<(), Diagnostic> {
        let checks = [
            ("padding", check_spacing(self.padding)),
            ("extrude", check_spacing(self.extrude)),
            ("border", check_spacing(self.border)),
            ("align", check_range(self.align, 1, limits::SPACING)),
            ("bleed", check_range(self.bleed, 0, limits::BLEED)),
            ("piece-cost", check_shape_cost(self.piece_cost)),
            ("vertex-cost", check_shape_cost(self.vertex_cost)),
            ("max-size", check_range(self.max_size.w, 1, limits::PAGE_SIDE)),
            ("max-size", check_range(self.max_size.h, 1, limits::PAGE_SIDE)),
            ("scale", check_scales(&self.scale)),
            ("pivot", self.pivot.map_or(Ok(()), Pivot::check)),
            ("source-scale", check_scale(self.source_scale)),
            ("slice", self.slice.map_or(Ok(()), Slice::check)),
            ("quality", self.quality.0.map_or(Ok(()), |quality| check_range(quality, 1, 100))),
            ("gpu-quality", check_range(self.gpu_quality, 1, 100)),
            ("image-format", check_image_formats(&self.image_format)),
            ("mipmaps", check_range(self.mipmaps, 0, limits::MIP_LEVELS)),
            ("map", check_maps(&self.map)),
            ("include", check_globs(&self.include)),
            ("exclude", check_globs(&self.exclude)),
            ("allow", self.allow.iter().try_for_each(CodeName::check)),
            ("name", check_name(&self.name)),
            ("file-name", self.file_name.as_deref().map_or(Ok(()), check_file_name_pattern)),
        ];
        for (key, result) in checks {
            result.map_err(|fault| fault.with_code(Code::InvalidValue).of_option(key))?;
        }
        Ok(())
    }
}

/// Fails unless `value` is from `least` to `most`, both included.
fn check_range(value: u32, least: u32, most: u32) -> Result<(), Diagnostic> {
    if !(least..=most).contains(&value) {
        return Err(diagnostic!(InvalidValue, "expected {least} to {most}, found {value}"));
    }
    Ok(())
}

/// Checks a padding, an extrusion or a border.
pub(super) fn check_spacing(pixels: u32) -> Result<(), Diagnostic> {
    check_range(pixels, 0, limits::SPACING)
}

/// Checks the cost of a piece or of a vertex.
pub(super) fn check_shape_cost(pixels: u32) -> Result<(), Diagnostic> {
    check_range(pixels, 0, limits::SHAPE_COST)
}

pub(super) fn check_fps(fps: f64) -> Result<(), Diagnostic> {
    if !(0.001..=1000.0).contains(&fps) {
        return Err(diagnostic!(InvalidValue, "expected 0.001 to 1000 frames per second, found {fps}"));
    }
    Ok(())
}

/// Fails if one of the texts is not a valid glob.
pub(super) fn check_globs(globs: &[String]) -> Result<(), Diagnostic> {
    Globs::new(globs).map(drop)
}

fn check_file_name_pattern(pattern: &str) -> Result<(), Diagnostic> {
    FileNames::parse(pattern).map(drop)
}

fn check_image_formats(formats: &[ImageFormat]) -> Result<(), Diagnostic> {
    if formats.is_empty() {
        return Err(diagnostic!(InvalidValue, "expected at least one"));
    }
    Ok(())
}

fn is_valid_scale(scale: f64) -> bool {
    (0.001..=limits::SCALE).contains(&scale)
}

fn check_scales(scales: &[f64]) -> Result<(), Diagnostic> {
    if (1..=16).contains(&scales.len()) && scales.iter().copied().all(is_valid_scale) {
        return Ok(());
    }
    Err(diagnostic!(InvalidValue, "expected 1 to 16 numbers from 0.001 to {}, found {scales:?}", limits::SCALE))
}

pub(super) fn check_scale(scale: f64) -> Result<(), Diagnostic> {
    if !is_valid_scale(scale) {
        return Err(diagnostic!(InvalidValue, "expected a number from 0.001 to {}, found {scale}", limits::SCALE));
    }
    Ok(())
}

/// Fails if there are too many kinds of maps, if one is invalid, or if two share a name or a suffix.
fn check_maps(kinds: &[MapKind]) -> Result<(), Diagnostic> {
    if kinds.len() > limits::MAP_KINDS {
        let most = limits::MAP_KINDS;
        return Err(diagnostic!(InvalidValue, "expected at most {most} kinds of maps, found {}", kinds.len()));
    }
    for (index, kind) in kinds.iter().enumerate() {
        kind.check()?;
        let MapKind { name, suffix } = kind;
        if kinds[..index].iter().any(|earlier| earlier.name == *name || earlier.suffix.eq_ignore_ascii_case(suffix)) {
            return Err(diagnostic!(
                InvalidValue,
                "expected each kind and each suffix once, found {name}={suffix} too"
            ));
        }
    }
    Ok(())
}

/// Fails unless `name` can be the name of an atlas. That becomes the stem of files, which must land in the output
/// folder and be visible there.
pub(crate) fn check_name(name: &str) -> Result<(), Diagnostic> {
    let is_forbidden = |c: char| c.is_control() || matches!(c, '/' | '\\' | ':');
    if name.is_empty() || name.len() > 200 || name.starts_with('.') || name.contains(is_forbidden) {
        return Err(diagnostic!(
            InvalidValue,
            "expected a file name of up to 200 bytes without `/`, `\\`, `:` or a leading dot, found {name:?}"
        ));
    }
    if let Some(reason) = names::reason_system_refuses(&format!("{name}.png")) {
        return Err(diagnostic!(InvalidValue, "{name:?} cannot name a file here, since {reason}"));
    }
    Ok(())
}
