//! The [`Art`] of an atlas, and the [`Catalog`] of what can be set.

use std::collections::HashMap;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::effective::{self, EXCEPTION_KEYS};
use super::project::{Project, id_of};
use super::protocol::{Animation, Art, Catalog, Control, HitArea, Shape, Sheet, Slicing, Sprite};
use crate::config::{HitSource, OptionKind, OptionSpec, Options, Shapes, SpriteSettings, grouped_specs};
use crate::export::engines::EngineSpec;
use crate::model::{Cutting, FromWord, Grid, NineSlice, Pivot, Slice, Wrap};
use crate::run::resolved::{ResolvedAnimation, ResolvedAtlas, ResolvedSprite};

pub(super) fn of(project: &Project, atlas: &ResolvedAtlas) -> Art {
    let options = &atlas.options;
    let sheet_indexes: HashMap<&String, usize> =
        atlas.sheets.iter().zip(0..).map(|(one, index)| (&one.path, index)).collect();
    let formats: Vec<String> = options.format.iter().map(ToString::to_string).collect();
    let mut implied = vec![("format".to_owned(), formats.join(","))];
    implied.extend(atlas.implied.iter().map(|one| (one.setting.key.to_owned(), one.setting.value.to_owned())));
    let sheet = |sheet: &crate::run::resolved::Sheet| Sheet {
        id: id_of_sheet(&sheet.disk_path),
        path: sheet.path.clone(),
        slice: sheet.slice.and_then(slicing),
        can_be_sliced: sheet.can_be_sliced,
        split: sheet.split.map(|split| split.to_string()),
        layers: sheet.contents.layers.clone(),
        slices: sheet.contents.slices.clone(),
    };
    Art {
        sprites: atlas
            .sprites
            .iter()
            .map(|one| sprite(one, options, sheet_indexes.get(&one.file_path).copied()))
            .collect(),
        animations: atlas.animations.iter().map(animation).collect(),
        faulty_animations: atlas.faulty_clips.iter().map(|clip| clip.name.clone()).collect(),
        sheets: atlas.sheets.iter().map(sheet).collect(),
        layers: project.document().layers_of(&id_of(atlas), project.target.as_deref()),
        implied,
        usual: EXCEPTION_KEYS.map(|key| (key.to_owned(), effective::usual_value(options, key))).into(),
    }
}

/// The id by which the page asks for an image. It stands in for the path, which the page never sends.
pub(super) fn id_of_sheet(disk_path: &Path) -> String {
    format!("{:x}", xxh3_64(disk_path.as_os_str().as_encoded_bytes()))
}

fn sprite(sprite: &ResolvedSprite, options: &Options, sheet: Option<usize>) -> Sprite {
    let ResolvedSprite { size, settings, .. } = sprite;
    let pivot = settings.pivot.or(options.pivot).and_then(|pivot| match pivot {
        Pivot::Fraction(x, y) => Some([x * f64::from(size.w), y * f64::from(size.h)]),
        Pivot::Pixels(x, y) => Some([x, y]),
        Pivot::None => None,
    });
    let mut exceptions = Vec::new();
    if **settings != SpriteSettings::default() {
        let values = EXCEPTION_KEYS.map(|key| (key, effective::value(options, settings, key)));
        let unusual = values.into_iter().filter(|(key, value)| *value != effective::usual_value(options, key));
        exceptions.extend(unusual.map(|(key, value)| (key.to_owned(), value)));
    }
    Sprite {
        path: sprite.path().to_owned(),
        name: sprite.name.clone(),
        size: [size.w, size.h],
        pivot,
        nine_slice: settings.nine_slice.map(NineSlice::sides),
        hit_area: match Shapes::of(options, settings).hit {
            HitSource::Traced(kind) => HitArea::Traced(kind.to_string()),
            HitSource::Parts(parts) => HitArea::Parts(parts.to_vec()),
        },
        exceptions,
        sheet,
    }
}

fn animation(ResolvedAnimation { animation, frames, clip }: &ResolvedAnimation) -> Animation {
    Animation {
        name: animation.name.clone(),
        frames: frames.iter().map(|frame| frame.0).collect(),
        durations: animation.all_durations().collect(),
        fps: animation.fps_or_default(),
        loops: animation.loops(),
        is_by_hand: clip.is_some(),
    }
}

fn slicing(Slice(cutting): Slice) -> Option<Slicing> {
    match cutting {
        Cutting::None => None,
        Cutting::Islands => Some(Slicing::Islands),
        Cutting::Grid(Grid { cell, columns, rows, margin, spacing, by_columns }) => Some(Slicing::Grid {
            cell: cell.map(|cell| [cell.w, cell.h]),
            count: [columns, rows],
            margin: [margin.w, margin.h],
            spacing: [spacing.w, spacing.h],
            by_columns,
        }),
    }
}

pub(super) fn catalog() -> Catalog {
    let options: Vec<Control> = grouped_specs().iter().map(|(group, spec)| control(group, spec)).collect();
    let exception = |key: &str| {
        let (shape, choices) = match options.iter().find(|option| option.key == key) {
            _ if key == "scale" => (Shape::Single, Vec::new()),
            _ if key == "wrap" => (Shape::Single, Wrap::CHOICES.iter().map(|&word| word.to_owned()).collect()),
            Some(option) => (option.shape, option.choices.clone()),
            None => (Shape::Switch, Vec::new()),
        };
        let help = SpriteSettings::help(key).to_owned();
        Control {
            key: key.to_owned(),
            group: String::new(),
            help,
            hint: String::new(),
            default: String::new(),
            shape,
            choices,
        }
    };
    Catalog {
        engines: EngineSpec::all().map(|spec| (spec.engine.to_string(), spec.label.to_owned())).collect(),
        exceptions: EXCEPTION_KEYS.map(exception).into(),
        options,
    }
}

fn control(group: &str, spec: &OptionSpec) -> Control {
    Control {
        key: spec.key.clone(),
        group: group.to_owned(),
        help: spec.help.to_owned(),
        hint: spec.value_name.to_owned(),
        default: spec.default.join(","),
        shape: match spec.kind {
            OptionKind::Switch => Shape::Switch,
            OptionKind::Single => Shape::Single,
            OptionKind::List => Shape::List,
        },
        choices: spec.choices.iter().map(|&word| word.to_owned()).collect(),
    }
}
