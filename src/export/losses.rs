//! What the data files among the inputs say, and none of the chosen formats can hold.

use super::audit::Audit;
use crate::model::{Format, diagnostic};
use crate::source::Source;
use crate::support::wording::first_few;

/// Something that a data file says besides where the pixels are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fact {
    Pivot,
    NineSlice,
    Content,
    Data,
    Animation,
    Filter,
    Scale,
}

fn facts_of(format: Format) -> &'static [Fact] {
    use Fact::*;
    match format {
        Format::Mlem => &[Pivot, NineSlice, Content, Data],
        Format::Json | Format::Rust => &[Pivot, NineSlice, Content, Data, Animation, Scale],
        Format::Pixi | Format::JsonHash | Format::JsonArray | Format::Phaser => {
            &[Pivot, NineSlice, Data, Animation, Scale]
        }
        Format::Libgdx => &[NineSlice, Content, Animation, Filter],
        Format::Spine => &[NineSlice, Content, Filter, Scale],
        Format::Sparrow | Format::Unreal => &[Pivot],
        Format::Cocos | Format::Defold => &[Pivot, Animation],
        Format::Godot => &[Pivot, NineSlice, Content, Data, Animation],
        Format::Css => &[Pivot, Animation, Filter, Scale],
        Format::Love => &[Pivot, NineSlice, Content, Data, Animation, Filter, Scale],
        Format::Html => &[],
        Format::Unity => &[Pivot, NineSlice, Filter, Scale],
        Format::MonogameExtended => &[Pivot, NineSlice, Scale],
        Format::Tiled => &[Animation],
        Format::C => &[Pivot, NineSlice, Animation],
    }
}

pub(super) fn warn(audit: &mut Audit) {
    let (formats, regions) =
        (&audit.options.format, Vec::from_iter(audit.sources.iter().filter(|one| one.is_region())));
    if regions.is_empty() || formats.iter().all(|&format| format == Format::Html) {
        return;
    }
    let with =
        |has: &dyn Fn(&Source) -> bool| Vec::from_iter(regions.iter().filter(|one| has(one)).map(|one| one.name()));
    // A game's own fields go back into a file of their kind.
    let writes_fields = formats.iter().any(|format| matches!(format, Format::Libgdx | Format::Spine));
    let has_data = |one: &Source| {
        let fields = one.settings().gdx.as_ref().filter(|_| writes_fields).map_or(0, |entry| entry.fields.len());
        one.settings().data.len() > fields
    };
    // Numbers in names tell an order, and no more.
    let stated = audit.sequences.iter().filter(|one| one.is_from_data_file()).map(|one| &one.animation);
    let animations = stated.filter(|one| !one.is_numbered || one.fps.is_some() || !one.durations.is_empty());
    let add_json = "add json to --format";
    for (fact, what, names, fix) in [
        (Fact::Pivot, "pivots", with(&|one| one.settings().pivot.is_some()), add_json),
        (Fact::NineSlice, "nine-slices", with(&|one| one.settings().nine_slice.is_some()), add_json),
        (Fact::Content, "nine-slices' padding", with(&|one| one.settings().content != [None; 2]), add_json),
        (Fact::Data, "data", with(&has_data), add_json),
        (Fact::Animation, "animations", animations.map(|one| one.name.as_str()).collect(), add_json),
        (
            Fact::Filter,
            "filter, Nearest,",
            with(&|one| one.page_facts().is_some_and(|page| page.is_pixel_art())),
            "set that in the game",
        ),
        (
            Fact::Scale,
            "scale",
            with(&|one| one.page_facts().is_some_and(|page| page.scale.is_some())),
            "set that in the game",
        ),
    ] {
        if !names.is_empty() && !formats.iter().any(|&format| facts_of(format).contains(&fact)) {
            audit.warnings.push(
                diagnostic!(NotInAnyFormat, "none of the formats holds the {what} of {}; {fix}", first_few(&names))
                    .of_sprites(&names),
            );
        }
    }
}
