//! A project as a flat list of facts, so that two can be compared whole.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::editor::{Server, list, text};
use crate::support::Sandbox;

/// What a fact is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    Atlas,
    /// The sprite with this path.
    Sprite(String),
    Animation(String),
    /// The table of the config for the atlas, inside this target or outside of all.
    Layer(Option<String>),
}

/// An atlas, or the level of a layer. The top of the config has no table.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    pub table: Option<String>,
    pub folder: Option<String>,
}

impl Owner {
    pub fn of(id: &Value) -> Self {
        Self { table: id["table"].as_str().map(str::to_owned), folder: id["folder"].as_str().map(str::to_owned) }
    }

    pub fn id(&self) -> Value {
        json!({ "table": self.table, "folder": self.folder })
    }

    pub fn fact(&self, item: Item, key: &str) -> Fact {
        Fact { owner: self.clone(), item, key: key.to_owned() }
    }

    /// Whether the settings of this level reach that atlas.
    pub fn covers(&self, atlas: &Self) -> bool {
        (self.table.is_none() || self.table == atlas.table) && (self.folder.is_none() || self.folder == atlas.folder)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    pub owner: Owner,
    pub item: Item,
    pub key: String,
}

#[derive(Clone, Default)]
pub struct Facts(pub BTreeMap<Fact, Value>);

impl Facts {
    /// What the editor shows in this state.
    pub fn read(server: &Server, state: &Value) -> Self {
        let mut facts = Self::default();
        for atlas in list(&state["atlases"]) {
            let owner = Owner::of(&atlas["id"]);
            facts.set(&owner, Item::Atlas, "name", atlas["name"].clone());
            facts.set(&owner, Item::Atlas, "inputs", atlas["inputs"].clone());
            facts.add_art(&owner, &server.json(&format!("art/{}", text(&atlas["art"]))));
        }
        for layer in list(&state["layers"]) {
            let item = Item::Layer(layer["layer"]["target"].as_str().map(str::to_owned));
            // An atlas's own facts have its folders.
            for pair in list(&layer["values"]).iter().filter(|pair| pair[0] != "input") {
                facts.set(&Owner::of(&layer["layer"]), item.clone(), &text(&pair[0]), pair[1].clone());
            }
        }
        facts
    }

    fn add_art(&mut self, owner: &Owner, art: &Value) {
        let sprites = list(&art["sprites"]);
        for sprite in sprites {
            let item = Item::Sprite(text(&sprite["path"]));
            for (key, field) in
                [("size", "size"), ("pivot", "pivot"), ("nine-slice", "nineSlice"), ("hit-area", "hitArea")]
            {
                self.set(owner, item.clone(), key, sprite[field].clone());
            }
            for pair in list(&art["usual"]).iter().chain(list(&sprite["exceptions"])) {
                self.set(owner, item.clone(), &text(&pair[0]), pair[1].clone());
            }
        }
        for animation in list(&art["animations"]) {
            let item = Item::Animation(text(&animation["name"]));
            let path = |frame: &Value| sprites[frame.as_u64().unwrap() as usize]["path"].clone();
            self.set(owner, item.clone(), "frames", list(&animation["frames"]).iter().map(path).collect());
            self.set(owner, item.clone(), "durations", animation["durations"].clone());
            self.set(owner, item, "loops", animation["loops"].clone());
        }
        for name in list(&art["faultyAnimations"]) {
            self.set(owner, Item::Animation(text(name)), "fault", true.into());
        }
    }

    pub fn set(&mut self, owner: &Owner, item: Item, key: &str, value: Value) {
        self.0.insert(owner.fact(item, key), value);
    }

    pub fn get(&self, owner: &Owner, item: Item, key: &str) -> &Value {
        self.0.get(&owner.fact(item, key)).unwrap_or(&Value::Null)
    }

    /// Gives each fact another subject, or drops it.
    pub fn mapped(&self, map: impl Fn(Fact) -> Option<Fact>) -> Self {
        Self(self.0.iter().filter_map(|(fact, value)| Some((map(fact.clone())?, value.clone()))).collect())
    }

    pub fn atlases(&self) -> BTreeSet<Owner> {
        self.0.keys().filter(|fact| fact.item == Item::Atlas).map(|fact| fact.owner.clone()).collect()
    }

    pub fn sprites(&self, atlas: &Owner) -> BTreeSet<String> {
        let path = |fact: &Fact| if let Item::Sprite(path) = &fact.item { Some(path.clone()) } else { None };
        self.0.keys().filter(|fact| fact.owner == *atlas).filter_map(path).collect()
    }

    pub fn animations(&self, atlas: &Owner) -> BTreeSet<String> {
        let name = |fact: &Fact| if let Item::Animation(name) = &fact.item { Some(name.clone()) } else { None };
        self.0.keys().filter(|fact| fact.owner == *atlas).filter_map(name).collect()
    }

    /// The paths of an animation's frames. One with a fault may have none.
    pub fn frames(&self, atlas: &Owner, name: &str) -> Vec<String> {
        let frames = self.get(atlas, Item::Animation(name.to_owned()), "frames");
        frames.as_array().into_iter().flatten().map(text).collect()
    }

    /// Asserts that these are the `expected` facts, but for those that are free to differ.
    #[track_caller]
    pub fn assert_are(&self, expected: &Self, is_free: &dyn Fn(&Fact) -> bool) {
        for fact in self.0.keys().chain(expected.0.keys()).filter(|fact| !is_free(fact)) {
            let found = self.0.get(fact);
            let wanted = expected.0.get(fact);
            assert!(found.zip(wanted).is_some_and(|(a, b)| is_near(a, b)), "{fact:?} is {found:?}, not {wanted:?}");
        }
    }

    /// Asserts that the JSON file of an atlas tells a game what the editor shows.
    pub fn assert_built(&self, sandbox: &Sandbox, atlas: &Owner, file: &str) {
        let json = sandbox.json(file);
        let entries = list(&json["atlasImages"]);
        let paths = self.sprites(atlas);
        assert_eq!(entries.iter().map(|entry| text(&entry["name"])).collect::<BTreeSet<_>>(), paths, "{file}");
        for entry in entries {
            let shown = |key: &str| self.get(atlas, Item::Sprite(text(&entry["name"])), key);
            if shown("scale") != 1.0 {
                continue;
            }
            let pivot = entry.get("pivotX").map(|x| json!([x, entry["pivotY"]]));
            let borders = entry.get("nineSlice").map(|of| json!([of["left"], of["top"], of["right"], of["bottom"]]));
            assert!(
                is_near(&json!([pivot, borders]), &json!([shown("pivot"), shown("nine-slice")])),
                "{file}: {entry}"
            );
            assert_eq!(entry.get("hitArea").is_some(), shown("hit-area") != "none", "{file}: {entry}");
        }
        let names = json["animations"].as_object().into_iter().flat_map(|animations| animations.keys().cloned());
        assert_eq!(names.collect::<BTreeSet<_>>(), self.animations(atlas), "{file}");
        for name in self.animations(atlas) {
            let frames = self.frames(atlas, &name);
            let settings = &json["animationSettings"][&name];
            let even = json!(vec![1000.0 / settings["fps"].as_f64().unwrap_or(12.0); frames.len()]);
            let built = json!([
                json["animations"][&name],
                settings.get("durations").unwrap_or(&even),
                settings["loop"] != false
            ]);
            let shown = |key: &str| self.get(atlas, Item::Animation(name.clone()), key);
            let shown = json!([frames, shown("durations"), shown("loops")]);
            assert!(is_near(&built, &shown), "{file}: {name} is {built}, not {shown}");
        }
    }
}

/// Whether two values are equal but for the rounding of numbers in a text.
fn is_near(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_near(a, b)),
        _ => a.as_f64().zip(b.as_f64()).map_or(a == b, |(a, b)| (a - b).abs() < 0.05),
    }
}
