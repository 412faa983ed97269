//! Finds every way in which two resolved projects differ.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::LazyLock;

use crate::config::Options;
use crate::editor::effective;
use crate::editor::project::{Project, id_of};
use crate::editor::protocol::AtlasId;
use crate::run::resolved::{ResolvedAnimation, ResolvedAtlas, ResolvedSprite};

/// One thing that differs in one atlas.
pub(super) struct Difference<'p> {
    pub atlas: AtlasId,
    pub atlas_name: &'p str,
    pub what: What<'p>,
}

pub(super) enum What<'p> {
    /// Only one of the projects has the atlas.
    Existence,
    /// The key of an option, or `input`.
    Option(String),
    /// Only one of the projects has this sprite, or its pixels differ.
    Sprite(&'p ResolvedSprite),
    /// The sprite, as it was, has another value for this key of a rule.
    Setting(&'p ResolvedSprite, &'static str),
    /// The animation of this name plays otherwise, or only one of the projects has it.
    Animation(&'p str),
}

/// What an animation shows.
#[derive(Clone)]
pub(super) struct Timeline {
    /// The path of each frame's sprite, with its milliseconds.
    pub frames: Vec<(String, f64)>,
    pub loops: bool,
}

impl Timeline {
    pub fn of(atlas: &ResolvedAtlas, ResolvedAnimation { animation, frames, .. }: &ResolvedAnimation) -> Self {
        let paths = frames.iter().map(|&frame| atlas.sprites[frame].path().to_owned());
        Self { frames: paths.zip(animation.all_durations()).collect(), loops: animation.loops() }
    }

    /// The timeline of the animation with this name, if the atlas has one.
    pub fn named(atlas: &ResolvedAtlas, name: &str) -> Option<Self> {
        atlas.animations.iter().find(|one| one.animation.name == name).map(|animation| Self::of(atlas, animation))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.frames.iter().map(|(path, _)| path.as_str())
    }
}

/// Durations are equal but for the rounding of their text.
impl PartialEq for Timeline {
    fn eq(&self, other: &Self) -> bool {
        let is_as_long = |(a, b): (&(String, f64), &(String, f64))| (a.1 - b.1).abs() <= 0.01 + a.1 * 1e-4;
        self.loops == other.loops
            && self.paths().eq(other.paths())
            && self.frames.iter().zip(&other.frames).all(is_as_long)
    }
}

/// Words that can follow "it would also change".
impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.what {
            What::Existence => write!(f, "whether there is an atlas `{}`", self.atlas_name),
            What::Option(key) => write!(f, "`{key}` of the atlas `{}`", self.atlas_name),
            What::Sprite(sprite) => write!(f, "the sprite {} of the atlas `{}`", sprite.path(), self.atlas_name),
            What::Setting(sprite, key) => write!(f, "`{key}` of {} in the atlas `{}`", sprite.path(), self.atlas_name),
            What::Animation(name) => write!(f, "the animation `{name}` of the atlas `{}`", self.atlas_name),
        }
    }
}

pub(super) fn between<'p>(old: &'p Project, new: &'p Project) -> Vec<Difference<'p>> {
    let mut differences = Vec::new();
    let added = new.atlases.iter().filter(|atlas| old.find(&id_of(atlas)).is_none());
    for atlas in old.atlases.iter().chain(added) {
        let id = id_of(atlas);
        let found = match (old.find(&id), new.find(&id)) {
            (Some(old), Some(new)) => {
                let options = keys_of_options(old, new).into_iter().map(What::Option);
                options.chain(sprites(old, new)).chain(animations(old, new)).collect()
            }
            _ => vec![What::Existence],
        };
        differences.extend(found.into_iter().map(|what| Difference {
            atlas: id.clone(),
            atlas_name: &atlas.name,
            what,
        }));
    }
    differences
}

/// The keys of the options that differ.
pub(super) fn keys_of_options(old: &ResolvedAtlas, new: &ResolvedAtlas) -> Vec<String> {
    static KEYS: LazyLock<Vec<String>> = LazyLock::new(|| Options::specs().into_iter().map(|spec| spec.key).collect());
    let words = |atlas: &ResolvedAtlas, key: &str| atlas.options.stated_as(key).map(|stated| stated.words.clone());
    let differs =
        |key: &&String| if *key == "name" { old.name != new.name } else { words(old, key) != words(new, key) };
    let input = (old.inputs != new.inputs).then(|| "input".to_owned());
    KEYS.iter().filter(differs).cloned().chain(input).collect()
}

/// The sprites that only one atlas has, and the settings of those that both have.
pub(super) fn sprites<'p>(old: &'p ResolvedAtlas, new: &'p ResolvedAtlas) -> Vec<What<'p>> {
    let usual = |atlas: &ResolvedAtlas| -> Vec<_> {
        effective::keys().map(|key| effective::usual_value(&atlas.options, key)).collect()
    };
    let has_same_options = usual(old) == usual(new);
    let mut unmatched: HashMap<&str, &ResolvedSprite> = new.sprites.iter().map(|one| (one.path(), one)).collect();
    let mut found = Vec::new();
    for before in &old.sprites {
        match unmatched.remove(before.path()) {
            Some(after) if after.hash == before.hash && has_same_options && after.settings == before.settings => {}
            Some(after) if after.hash == before.hash => {
                let differs = |key: &&str| {
                    effective::value(&old.options, &before.settings, key)
                        != effective::value(&new.options, &after.settings, key)
                };
                found.extend(effective::keys().filter(differs).map(|key| What::Setting(before, key)));
            }
            _ => found.push(What::Sprite(before)),
        }
    }
    found.extend(new.sprites.iter().filter(|sprite| unmatched.contains_key(sprite.path())).map(What::Sprite));
    found
}

/// The animations that differ, or that only one atlas has.
pub(super) fn animations<'p>(old: &'p ResolvedAtlas, new: &'p ResolvedAtlas) -> Vec<What<'p>> {
    let timelines = |atlas: &'p ResolvedAtlas| -> HashMap<&'p str, Option<Timeline>> {
        let faulty = atlas.faulty_clips.iter().map(|clip| (clip.name.as_str(), None));
        let whole = atlas.animations.iter().map(|one| (one.animation.name.as_str(), Some(Timeline::of(atlas, one))));
        whole.chain(faulty).collect()
    };
    let before = timelines(old);
    let after = timelines(new);
    let names: BTreeSet<&str> = before.keys().chain(after.keys()).copied().collect();
    names.into_iter().filter(|name| before.get(name) != after.get(name)).map(What::Animation).collect()
}
