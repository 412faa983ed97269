//! Warns of what the data files among the inputs say, and none of the chosen formats can hold.

use super::format_check::FormatCheck;
use super::formats::spec_of;
use super::spec::Metadata;
use crate::model::{Format, Pivot, diagnostic, setting};
use crate::source::Source;
use crate::source::animation::Sequence;
use crate::support::wording::first_few;

/// Gives one warning for each kind of metadata that the regions of existing atlases have, and that would be lost.
pub(super) fn warn_of_lost_metadata(checker: &mut FormatCheck) {
    let formats = &checker.options.format;
    let regions: Vec<&Source> = checker.sources.iter().filter(|source| source.is_region()).collect();
    if regions.is_empty() || !formats.iter().any(|&format| spec_of(format).holds_places()) {
        return;
    }
    let regions_with = |has: &dyn Fn(&Source) -> bool| -> Vec<&str> {
        regions.iter().filter(|region| has(region)).map(|region| region.name()).collect()
    };
    let holds_gdx_fields = any_holds(formats, Metadata::GdxFields);
    let pivots = regions_with(&|region| region.settings().pivot.is_some_and(|pivot| pivot != Pivot::None));
    let nine_slices = regions_with(&|region| region.settings().nine_slice.is_some());
    let contents = regions_with(&|region| region.settings().content != [None; 2]);
    let data = regions_with(&|region| has_data_to_lose(region, holds_gdx_fields));
    let animations = stated_animations(checker.sequences);
    let nearest = regions_with(&|region| region.page_facts().is_some_and(|page| page.is_pixel_art()));
    let scaled = regions_with(&|region| region.page_facts().is_some_and(|page| page.scale.is_some()));

    let mut warn_unless_held = |metadata: Metadata, what: &str, names: &[&str], fix: &str| {
        if !names.is_empty() && !any_holds(formats, metadata) {
            let listed = first_few(names);
            let warning = diagnostic!(NotInAnyFormat, "none of the formats holds the {what} of {listed}; {fix}");
            checker.warnings.push(warning.of_sprites(names));
        }
    };
    let add_json = format!("add json to {}", setting("format"));
    warn_unless_held(Metadata::Pivot, "pivots", &pivots, &add_json);
    warn_unless_held(Metadata::NineSlice, "nine-slices", &nine_slices, &add_json);
    warn_unless_held(Metadata::Content, "nine-slices' padding", &contents, &add_json);
    warn_unless_held(Metadata::Data, "data", &data, &add_json);
    warn_unless_held(Metadata::Animation, "animations", &animations, &add_json);
    warn_unless_held(Metadata::Filter, "filter, Nearest,", &nearest, "set that in the game");
    warn_unless_held(Metadata::Scale, "scale", &scaled, "set that in the game");
}

/// Whether at least one of the formats holds this kind of metadata.
fn any_holds(formats: &[Format], metadata: Metadata) -> bool {
    formats.iter().any(|&format| spec_of(format).metadata.contains(&metadata))
}

/// Whether a region has custom data, not counting a game's own fields if those go back into a file of their kind.
fn has_data_to_lose(region: &Source, holds_gdx_fields: bool) -> bool {
    let settings = region.settings();
    let kept_fields = match &settings.original_entry {
        Some(entry) if holds_gdx_fields => entry.fields.len(),
        _ => 0,
    };
    settings.data.len() > kept_fields || settings.marks.is_some()
}

/// The names of the animations of which a data file says more than the order that numbers in names already tell.
fn stated_animations(sequences: &[Sequence]) -> Vec<&str> {
    let mut names = Vec::new();
    for sequence in sequences.iter().filter(|sequence| sequence.is_from_data_file()) {
        let animation = &sequence.animation;
        if !animation.is_numbered || animation.fps.is_some() || !animation.durations.is_empty() {
            names.push(animation.name.as_str());
        }
    }
    names
}
