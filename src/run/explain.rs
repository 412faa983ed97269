//! The settings that are in force for each atlas and sprite of a batch, each with what has set it. Nothing is packed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::atlas_config::{AtlasFiles, FoundArt};
use super::{Batch, Outcome};
use crate::config::{Options, Place};
use crate::export::engines::EngineSpec;
use crate::model::{Budget, Engine, Error, ErrorKind, Pivot, Result, diagnostic};
use crate::pipeline::CheckedSettings;
use crate::source::animation;
use crate::source::{self, Source};
use crate::support::wording::suggestion;

/// The settings of one atlas of one target.
pub(crate) struct ExplainedAtlas {
    pub target: Option<String>,
    pub name: String,
    /// Every option, in the order of their table.
    pub options: Vec<Explained>,
    /// The sprites that were asked about.
    pub sprites: Vec<ExplainedSprite>,
}

/// What rules and its own file say about a sprite. The options of its atlas cover the rest.
pub(crate) struct ExplainedSprite {
    pub name: String,
    pub file: PathBuf,
    pub settings: Vec<Explained>,
}

/// One setting that is in force.
pub(crate) struct Explained {
    pub key: String,
    /// The value, in the syntax of a config. There is none if the option is unset.
    pub value: Option<String>,
    pub origin: Origin,
}

/// What has given a setting its value.
pub(crate) enum Origin {
    Default,
    /// The name of an engine, and why it wants the value.
    Engine(&'static str, &'static str),
    Line(Place),
    Flag,
    /// The sprite's own file, as a nine-patch's frame.
    Art,
}

/// What a user may have meant who asks about a sprite that no atlas has.
#[derive(Default)]
struct OtherSprites {
    names: Vec<String>,
    /// The sprite whose map was asked about.
    owner_of_map: Option<String>,
}

impl Batch {
    /// Explains the atlases that `--target` and `--only` select. With a `sprite`, it explains only those that have one of
    /// that name, or with that path on the disk.
    pub fn explain(&self, sprite: Option<&str>) -> Result<Vec<ExplainedAtlas>> {
        self.explain_unspelt(sprite).map_err(|error| error.spelt(&self.spelling))
    }

    fn explain_unspelt(&self, sprite: Option<&str>) -> Result<Vec<ExplainedAtlas>> {
        self.refuse_unknown_targets()?;
        let mut outcome = Outcome::default();
        let (found, _) = self.find_art(&mut outcome);
        outcome.into_result()?;
        self.refuse_unknown_names(&found)?;

        let mut atlases = Vec::new();
        let mut others = OtherSprites::default();
        for art in found.iter().filter(|art| self.wants_any_of(art)) {
            for atlas in art.atlases.iter().filter(|atlas| self.wants(&art.config.name) || self.wants(&atlas.name)) {
                let settings = &art.settings[atlas.settings_index];
                let mut sprites = Vec::new();
                if let Some(wanted) = sprite {
                    sprites = explain_sprites(wanted, atlas, settings, &mut others)?;
                    if sprites.is_empty() {
                        continue;
                    }
                }
                let options = explain_options(art, atlas);
                atlases.push(ExplainedAtlas {
                    target: art.config.target.clone(),
                    name: atlas.name.clone(),
                    options,
                    sprites,
                });
            }
        }
        if let Some(wanted) = sprite.filter(|_| atlases.is_empty()) {
            let hint = suggestion(wanted, others.names.iter().map(String::as_str));
            let fault = match others.owner_of_map {
                Some(sprite) => {
                    diagnostic!(WrongUsage, "`{wanted}` is a map, which follows its sprite; explain `{sprite}`")
                }
                None => diagnostic!(WrongUsage, "no atlas has a sprite `{wanted}`{hint}"),
            };
            return Err(Error::new(ErrorKind::Input, fault));
        }
        Ok(atlases)
    }
}

/// Every option of an atlas, in the order of their table.
fn explain_options(art: &FoundArt, atlas: &AtlasFiles) -> Vec<Explained> {
    let settings = &art.settings[atlas.settings_index];
    let options = &settings.options;
    let mut explained = Vec::new();
    for spec in Options::specs() {
        let key = spec.key.as_str();
        let implied = settings.implied.iter().find(|implied| implied.setting.key == key);
        let mut words: Vec<String> = spec.default.iter().map(|&word| word.to_owned()).collect();
        let mut origin = Origin::Default;
        if let Some(stated) = options.stated_as(key) {
            words.clone_from(&stated.words);
            origin = stated.place.clone().map_or(Origin::Flag, Origin::Line);
        } else if let Some(implied) = implied {
            words = vec![implied.setting.value.to_owned()];
            origin = Origin::Engine(implied.engine, implied.setting.reason);
        } else if let Some(engine) = options.engine.filter(|_| key == "format") {
            // That label is no name, and has its capital only to start a line.
            let label = if engine == Engine::Json { "your own engine" } else { EngineSpec::of(engine).label };
            origin = Origin::Engine(label, "it reads these files");
        }
        // These have been completed since they were written.
        let path = |path: &Path| path.display().to_string();
        match key {
            "output" => words = vec![path(&options.output)],
            "preview" => words = options.preview.as_deref().map(path).into_iter().collect(),
            "name" => words = vec![atlas.name.clone()],
            "format" => words = options.format.iter().map(ToString::to_string).collect(),
            "image-format" => words = options.image_format.iter().map(ToString::to_string).collect(),
            "budget" => words = options.budget.map(Budget::words).unwrap_or_default(),
            "allow" => words = options.allow.iter().map(|code| code.0.clone()).collect(),
            _ => {}
        }
        let value = match key {
            "name" | "output" | "preview" => words.first().map(|word| quoted(word)),
            _ => as_toml(&words),
        };
        explained.push(Explained { key: key.to_owned(), value, origin });
    }
    explained
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The words of a flag as the value of a key.
fn as_toml(words: &[String]) -> Option<String> {
    let literal = |word: &String| match serde_json::from_str(word) {
        Ok(serde_json::Value::Bool(_) | serde_json::Value::Number(_)) => word.clone(),
        _ => quoted(word),
    };
    match words {
        [] => None,
        [word] => Some(literal(word)),
        _ => Some(format!("[{}]", words.iter().map(literal).collect::<Vec<_>>().join(", "))),
    }
}

/// Explains the sprites of an atlas that `wanted` names, as a rule's `match` or a path on the disk would. All its sprites
/// are added to `others`.
fn explain_sprites(
    wanted: &str,
    atlas: &AtlasFiles,
    settings: &CheckedSettings,
    others: &mut OtherSprites,
) -> Result<Vec<ExplainedSprite>> {
    let mut probe = source::probe(&atlas.files, settings.probe_settings())?;
    let listed = std::mem::take(&mut probe.listed_animations);
    let mut aliases: Vec<Vec<&str>> = probe.sources.iter().map(Source::aliases).collect();
    let sequences = animation::all(&probe.sources, listed, &atlas.name, &mut Vec::new());
    for (frame, alias) in animation::frame_aliases(&sequences) {
        aliases[frame].push(alias);
    }
    let on_disk = Path::new(wanted).canonicalize().ok();
    let is_file = |file: &Path| {
        file.file_name() == Path::new(wanted).file_name() && on_disk.is_some() && file.canonicalize().ok() == on_disk
    };

    let mut sprites = Vec::new();
    for (source, aliases) in probe.sources.iter().zip(&aliases) {
        others.names.push(source.name().to_owned());
        let file = &source.file().disk_path;
        if aliases.contains(&wanted) || source.name() == wanted || is_file(file) {
            let settings = explain_rules(source, aliases, settings);
            sprites.push(ExplainedSprite { name: source.name().to_owned(), file: file.clone(), settings });
        }
    }
    for (map, &sprite) in probe.maps.iter().flat_map(|maps| maps.sources.iter().zip(&maps.sprites)) {
        if map.aliases().contains(&wanted) || is_file(&map.file().disk_path) {
            others.owner_of_map.get_or_insert_with(|| probe.sources[sprite].name().to_owned());
        }
    }
    let is_about_it = |file: Option<&Path>, sprite: Option<&str>| file.is_some_and(is_file) || sprite == Some(wanted);
    probe.faults.retain(|fault| is_about_it(fault.file(), fault.sprite()));
    Error::unless_empty(ErrorKind::Input, probe.faults)?;
    Ok(sprites)
}

/// What its file and the rules that match one of its `aliases` set for a sprite.
fn explain_rules(source: &Source, aliases: &[&str], settings: &CheckedSettings) -> Vec<Explained> {
    let mut by_key = BTreeMap::new();
    let mut data = Vec::new();
    let own = source.settings();
    // Files of art state their pivots in pixels.
    if let Some(Pivot::Pixels(x, y)) = own.pivot {
        by_key.insert("pivot", (format!("\"{x}px,{y}px\""), Origin::Art));
    }
    if let Some(borders) =
        own.nine_slice.filter(|_| settings.options.nine_slice.is_none_or(|of_all| of_all.0 != own.nine_slice))
    {
        let value = format!("[{}, {}, {}, {}]", borders.left, borders.top, borders.right, borders.bottom);
        by_key.insert("nine-slice", (value, Origin::Art));
    }
    settings.rules.for_each_match(aliases, |rule| {
        let Some(place) = &rule.place else { return };
        for (key, value, line) in &rule.keys {
            let origin = Origin::Line(Place { file: place.file.clone(), line: *line });
            // The data of all rules is merged, so each counts.
            if key == "data" {
                data.push(Explained { key: key.clone(), value: Some(value.clone()), origin });
            } else {
                by_key.insert(key, (value.clone(), origin));
            }
        }
    });
    let explained = |(key, (value, origin)): (&str, _)| Explained { key: key.to_owned(), value: Some(value), origin };
    by_key.into_iter().map(explained).chain(data).collect()
}
