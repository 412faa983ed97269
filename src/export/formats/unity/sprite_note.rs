//! The note of what a run wrote for one sprite, such as `4 18 10 10 32 32 0.5 0.5 outline border/6_0_0_7`.

use std::collections::BTreeMap;

use super::frame::{EditableField, Numbers, Pair, SpriteFrame};

#[derive(Clone)]
pub(super) struct SpriteNote {
    pub frame: SpriteFrame,
    /// atlasmith's pivot, or else the centre, in fractions of the canvas.
    pub pivot: Pair,
    /// The keys of the fields that atlasmith had a value for.
    pub own_keys: Vec<String>,
    /// By key, the values that the user had set, counted from the canvas.
    pub values_of_user: BTreeMap<String, Numbers>,
}

impl SpriteNote {
    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.split(' ');
        let mut next_pair = || Some([words.next()?.parse().ok()?, words.next()?.parse().ok()?]);
        let frame = SpriteFrame { corner: next_pair()?, size: next_pair()?, canvas: next_pair()? };
        let mut note = Self { frame, pivot: next_pair()?, own_keys: Vec::new(), values_of_user: BTreeMap::new() };
        for word in words {
            if let Some((key, lists)) = word.split_once('/') {
                let numbers = |list: &str| list.split('_').filter_map(|number| number.parse().ok()).collect();
                note.values_of_user.insert(key.to_owned(), lists.split('/').map(numbers).collect());
            } else {
                note.own_keys.push(word.to_owned());
            }
        }
        Some(note)
    }

    pub fn text(&self) -> String {
        let numbers = [self.frame.corner, self.frame.size, self.frame.canvas, self.pivot];
        let mut words: Vec<String> = numbers.as_flattened().iter().map(|&number| (number as f32).to_string()).collect();
        words.extend_from_slice(&self.own_keys);
        for (key, value) in &self.values_of_user {
            let list_text = |list: &Vec<f64>| list.iter().map(f64::to_string).collect::<Vec<_>>().join("_");
            let lists: Vec<String> = value.iter().map(list_text).collect();
            words.push(format!("{key}/{}", lists.join("/")));
        }
        words.join(" ")
    }

    /// Whether the value that the run wrote for this field was atlasmith's.
    pub fn was_own(&self, field: EditableField) -> bool {
        self.own_keys.iter().any(|key| key == field.key())
    }

    /// Whether two notes differ at most in the user's values. An edit in Unity alone is no reason to write the file.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let own_part = |note: &Self| Self { values_of_user: BTreeMap::new(), ..note.clone() }.text();
        own_part(self) == own_part(other)
    }
}
