//! Finding, before any decoding, the names and data that a format cannot hold.

use std::collections::HashMap;

use crate::source::Source;
use crate::source::animation::Sequence;

/// The sprites as they are known before decoding, and what the formats have to say about them.
pub(super) struct Audit<'a> {
    pub sources: &'a [Source],
    pub sequences: &'a [Sequence],
    pub faults: Vec<String>,
    pub warnings: &'a mut Vec<String>,
}

impl<'a> Audit<'a> {
    /// The name of each sprite, and its source.
    pub fn sprites(&self) -> impl Iterator<Item = (&'a str, &'a Source)> + use<'a> {
        self.sources.iter().map(|source| (source.name.as_str(), source))
    }

    /// The name of each animation, and the source of its first frame.
    pub fn animations(&self) -> impl Iterator<Item = (&'a str, &'a Source)> + use<'a> {
        let sources = self.sources;
        self.sequences.iter().map(move |sequence| (sequence.animation.name.as_str(), &sources[sequence.frames[0]]))
    }

    /// Records the cause that `objection` gives for any source.
    pub fn refuse(&mut self, objection: impl Fn(&Source) -> Option<String>) {
        self.faults.extend(self.sources.iter().filter_map(|source| Some(source.fault(&objection(source)?))));
    }

    /// Refuses the names for which `objection` gives a cause.
    pub fn refuse_names(&mut self, format: &str, objection: impl Fn(&str) -> Option<&'static str>) {
        self.refuse(|Source { name, .. }| {
            let (cause, fix) = (objection(name)?, "rename it, or choose another --format");
            Some(format!("the {format} format cannot hold the name {name:?}, since {cause}; {fix}"))
        });
    }

    /// Refuses sprites, and apart from them animations, whose names become the same `what` through `convert`.
    pub fn refuse_clashes(&mut self, what: &str, convert: impl Fn(&str) -> String) {
        let converted = |(name, source)| (convert(name), name, source);
        self.refuse_shared(what, self.sprites().map(converted));
        self.refuse_shared(what, self.animations().map(converted));
    }

    /// Refuses different names that give the same `what`. An item is what a name gives, the name and its source.
    pub fn refuse_shared(&mut self, what: &str, items: impl IntoIterator<Item = (String, &'a str, &'a Source)>) {
        let mut seen = HashMap::new();
        for (converted, name, source) in items {
            // Equal names are a fault of their own.
            if let Some((_, earlier)) =
                seen.insert(converted.clone(), (name, source)).filter(|(other, _)| *other != name)
            {
                let (earlier, later) = (earlier.label(), source.label());
                self.faults.push(format!("{earlier} and {later} both give the {what} `{converted}`; rename one"));
            }
        }
    }
}
