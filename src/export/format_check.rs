//! Finds, before any decoding, the names, data and options that a format cannot hold.

use std::collections::HashMap;

use crate::config::Options;
use crate::model::{Diagnostic, diagnostic, setting};
use crate::source::Source;
use crate::source::animation::Sequence;
use crate::support::names::without_png;

/// The sprites as they are known before decoding, and the errors and warnings that the formats find in them.
pub(super) struct FormatCheck<'a> {
    /// The atlas's name.
    pub atlas: &'a str,
    pub sources: &'a [Source<'a>],
    pub sequences: &'a [Sequence],
    pub options: &'a Options,
    /// The errors that have been found so far.
    pub faults: Vec<Diagnostic>,
    pub warnings: &'a mut Vec<Diagnostic>,
}

/// The name of a sprite or an animation, and what a format makes of it.
pub(super) struct DerivedName<'a> {
    /// What the format makes of the name: a class, an identifier or a path.
    pub derived: String,
    pub name: &'a str,
    /// The source that a message about the name points to.
    pub source: &'a Source<'a>,
}

impl<'a> FormatCheck<'a> {
    /// Applies `derive` to the name of each sprite, without its extension.
    pub fn sprite_names(&self, derive: fn(&str) -> String) -> Vec<DerivedName<'a>> {
        let mut names = Vec::with_capacity(self.sources.len());
        for source in self.sources {
            names.push(DerivedName { derived: derive(source.stem()), name: source.name(), source });
        }
        names
    }

    /// Applies `derive` to the name of each animation. The source is that of its first frame.
    pub fn animation_names(&self, derive: impl Fn(&str) -> String) -> Vec<DerivedName<'a>> {
        let mut names = Vec::with_capacity(self.sequences.len());
        for sequence in self.sequences {
            let name = &sequence.animation.name;
            names.push(DerivedName { derived: derive(name), name, source: &self.sources[sequence.frames[0]] });
        }
        names
    }

    /// Records an error about a source.
    pub fn refuse(&mut self, source: &Source, cause: Diagnostic) {
        self.faults.push(source.locate(cause));
    }

    /// Records an error for each sprite for whose name `unsupported_reason` says why `format` cannot hold it.
    pub fn refuse_names(&mut self, format: &str, unsupported_reason: impl Fn(&str) -> Option<&'static str>) {
        for source in self.sources {
            if let Some(reason) = unsupported_reason(source.name()) {
                self.refuse_name(format, source.name(), source, reason);
            }
        }
    }

    /// As [`Self::refuse_names`], for animations. Those of numbered sprites are named after them, so they are skipped.
    pub fn refuse_animation_names(&mut self, format: &str, unsupported_reason: impl Fn(&str) -> Option<&'static str>) {
        for Sequence { animation, frames, .. } in self.sequences {
            if !animation.is_numbered
                && let Some(reason) = unsupported_reason(&animation.name)
            {
                self.refuse_name(format, &animation.name, &self.sources[frames[0]], reason);
            }
        }
    }

    /// Records the error that `format` cannot hold a name.
    fn refuse_name(&mut self, format: &str, name: &str, source: &Source, reason: &str) {
        let cause = format!("the {format} format cannot hold the name {name:?}, since {reason}");
        self.refuse(
            source,
            diagnostic!(UnsupportedByFormat, "{cause}; rename it, or choose another {}", setting("format")),
        );
    }

    /// Refuses two sprites, or two animations, that give the same identifier. `what` says of which language it is.
    pub fn refuse_identifier_clashes(&mut self, what: &str, identifier: fn(&str) -> String) {
        self.refuse_clashes(what, &self.sprite_names(identifier));
        self.refuse_clashes(what, &self.animation_names(|name| identifier(without_png(name))));
    }

    /// Records an error wherever two different names give the same derived one. `what` says what that is: "CSS class".
    pub fn refuse_clashes(&mut self, what: &str, names: &[DerivedName]) {
        let mut seen = HashMap::with_capacity(names.len());
        for later in names {
            let derived = &later.derived;
            let Some(earlier) = seen.insert(derived, later) else { continue };
            // Equal names are a fault of their own.
            if earlier.name != later.name {
                let mut first = earlier.source.label();
                let mut second = later.source.label();
                if first == second {
                    first = earlier.name.to_owned();
                    second = later.name.to_owned();
                }
                let differ_in_extension =
                    earlier.source.stem() == later.source.stem() && earlier.source.path() != later.source.path();
                let reason = if differ_in_extension { ", since that drops extensions" } else { "" };
                let fault = diagnostic!(
                    DuplicateName,
                    "{first} and {second} both give the {what} `{derived}`{reason}; rename one"
                );
                self.faults.push(fault.of_sprite(later.source.name()));
            }
        }
    }
}
