//! The warnings about an atlas's art that need no decoding.

use super::Source;
use super::pass::ProbeResult;
use crate::config::{Options, RuleSet, SpriteSettings};
use crate::model::{Diagnostic, Pivot, diagnostic, setting};
use crate::support::names::natural_order;
use crate::support::sorting::{Sorting, distinct, grouped};
use crate::support::wording::{counted, first_few};

/// Adds all of them, for the `sources` and what else reading the files has `found`.
pub(super) fn add_all(
    found: &mut ProbeResult,
    sources: &[Source],
    options: &Options,
    rules: &RuleSet,
    warnings: &mut Vec<Diagnostic>,
) {
    add_warnings_of_files(found, warnings);
    warn_of_color_profiles(&mut found.unconverted_files, options, warnings);
    warn_of_file_rules_for_parts(sources, rules, warnings);
    warn_of_distant_pivots(sources, options, warnings);
}

/// Adds the warnings of single files in a fixed order, and those about animated PNGs and unused globs for layers.
fn add_warnings_of_files(found: &mut ProbeResult, warnings: &mut Vec<Diagnostic>) {
    found.warnings.order_by_cached_key(Diagnostic::message);
    warnings.append(&mut found.warnings);

    if !found.animated_pngs.is_empty() {
        found.animated_pngs.order_by(|a, b| natural_order(a, b));
        let count = counted(found.animated_pngs.len(), "sprite");
        let names = first_few(&found.animated_pngs);
        let fix = format!("add apng to {} for the frames", setting("input-types"));
        let warning = diagnostic!(
            AnimatedPngAsStill,
            "only the still image of an animated PNG is packed, for {count}: {names}; {fix}"
        );
        warnings.push(warning.of_sprites(&found.animated_pngs));
    }

    let matched = distinct(&found.matched_layer_globs);
    for glob in distinct(&found.unmatched_layer_globs).into_iter().filter(|glob| matched.binary_search(glob).is_err()) {
        warnings.push(diagnostic!(UnusedLayer, "no layer matches `{glob}` in the files that its rule is for"));
    }
}

/// Warns of the files whose colours are not sRGB, unless the user has chosen to keep their values.
fn warn_of_color_profiles(paths: &mut [&str], options: &Options, warnings: &mut Vec<Diagnostic>) {
    if paths.is_empty() || options.is_set("color-profile") {
        return;
    }
    paths.order_by(|a, b| natural_order(a, b));
    let count = counted(paths.len(), "image");
    let names = first_few(paths);
    let fix = format!("set {} to convert, or {}", setting("color-profile=srgb"), setting("color-profile=keep"));
    let warning = diagnostic!(
        ColorProfileIgnored,
        "a game will show other colours for {count} with another colour profile than sRGB: {names}; {fix}"
    );
    warnings.push(warning.of_sprites(&*paths));
}

/// Warns of rules that set a key such as `slice` for a cell, a frame, a layer or a tag. Those keys decide how a
/// file is read, and its parts have no names until it has been.
fn warn_of_file_rules_for_parts(sources: &[Source], rules: &RuleSet, warnings: &mut Vec<Diagnostic>) {
    if !rules.has_file_keys {
        return;
    }
    let mut names = Vec::new();
    let mut current_file = None;
    let mut file_settings = SpriteSettings::default();
    for source in sources.iter().filter(|source| source.file.input_type().is_some()) {
        if current_file != Some(source.file_index) {
            current_file = Some(source.file_index);
            file_settings = source.file.reading_settings(rules);
        }
        if !source.settings().reads_files_like(&file_settings) {
            names.push(source.name());
        }
    }
    if !names.is_empty() {
        let warning = diagnostic!(
            RuleForPartOfFile,
            "slice, split, color-key, layers and hide-layers apply to whole files, and not to {}; match the file's name",
            first_few(&names)
        );
        warnings.push(warning.of_sprites(&names));
    }
}

/// Warns of each pivot such as `8,16`, which counts as fractions of the image but is probably meant as pixels.
fn warn_of_distant_pivots(sources: &[Source], options: &Options, warnings: &mut Vec<Diagnostic>) {
    let mut with_pivots = Vec::new();
    for source in sources {
        if let Some(pixels) = source.settings().pivot.or(options.pivot).and_then(Pivot::meant_as_pixels) {
            with_pivots.push((pixels, source.name()));
        }
    }
    for (pixels, names) in grouped(with_pivots) {
        let fractions = pixels.replace("px", "");
        let cause = format!("the pivot {fractions} counts in widths and heights, so it lies far outside");
        let warning = diagnostic!(DistantPivot, "{cause} {}; for pixels, write {pixels}", first_few(&names));
        warnings.push(warning.of_sprites(&names).of_option("pivot"));
    }
}
