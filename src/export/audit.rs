//! Finding, before any decoding, the names and data that a format cannot hold.

use std::collections::HashMap;

use crate::config::Options;
use crate::model::{Diagnostic, fault};
use crate::source::Source;
use crate::source::animation::Sequence;

/// The sprites as they are known before decoding, and what the formats have to say about them.
pub(super) struct Audit<'a> {
    /// The atlas's name.
    pub atlas: &'a str,
    pub sources: &'a [Source<'a>],
    pub sequences: &'a [Sequence],
    pub options: &'a Options,
    pub faults: Vec<Diagnostic>,
    pub warnings: &'a mut Vec<Diagnostic>,
}

/// A name, and what a format makes of it: a class, an identifier or a path.
pub(super) struct DerivedName<'a> {
    pub derived: String,
    pub name: &'a str,
    /// What a message points to.
    pub source: &'a Source<'a>,
}

impl<'a> Audit<'a> {
    /// What `derive` makes of the name of each sprite, without its extension.
    pub fn sprite_names(&self, derive: fn(&str) -> String) -> Vec<DerivedName<'a>> {
        let mut names = Vec::with_capacity(self.sources.len());
        for source in self.sources {
            names.push(DerivedName { derived: derive(source.stem()), name: source.name(), source });
        }
        names
    }

    /// What `derive` makes of the name of each animation. The source is that of its first frame.
    pub fn animation_names(&self, derive: fn(&str) -> String) -> Vec<DerivedName<'a>> {
        let mut names = Vec::with_capacity(self.sequences.len());
        for sequence in self.sequences {
            let name = &sequence.animation.name;
            names.push(DerivedName { derived: derive(name), name, source: &self.sources[sequence.frames[0]] });
        }
        names
    }

    pub fn refuse(&mut self, source: &Source, cause: Diagnostic) {
        self.faults.push(source.fault(cause));
    }

    /// Refuses the names for which `objection` gives a cause.
    pub fn refuse_names(&mut self, format: &str, objection: impl Fn(&str) -> Option<&'static str>) {
        for source in self.sources {
            self.refuse_name(format, source.name(), source, objection(source.name()));
        }
    }

    /// The same for animations. Those of numbered sprites are named after them, and need no second look.
    pub fn refuse_animation_names(&mut self, format: &str, objection: impl Fn(&str) -> Option<&'static str>) {
        for Sequence { animation, frames, .. } in self.sequences.iter().filter(|one| !one.animation.is_numbered) {
            self.refuse_name(format, &animation.name, &self.sources[frames[0]], objection(&animation.name));
        }
    }

    fn refuse_name(&mut self, format: &str, name: &str, source: &Source, objection: Option<&str>) {
        if let Some(cause) = objection {
            let fix = "rename it, or choose another --format";
            self.refuse(source, fault!("the {format} format cannot hold the name {name:?}, since {cause}; {fix}"));
        }
    }

    /// Refuses different names that give the same `what`.
    pub fn refuse_clashes(&mut self, what: &str, names: &[DerivedName]) {
        let mut seen = HashMap::with_capacity(names.len());
        for later in names {
            let derived = &later.derived;
            let Some(earlier) = seen.insert(derived, later) else { continue };
            // Equal names are a fault of their own.
            if earlier.name != later.name {
                let (first, second) = (earlier.source.label(), later.source.label());
                let (first, second) =
                    if first == second { (earlier.name.to_owned(), later.name.to_owned()) } else { (first, second) };
                let fault = fault!("{first} and {second} both give the {what} `{derived}`; rename one");
                self.faults.push(fault.of_sprite(later.source.name()));
            }
        }
    }
}
