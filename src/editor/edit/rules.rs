//! Sets a key for some sprites in one list of rules, with as few rules as will do.
//!
//! A rule that names more than paths is also meant for art that is added later. So it is changed only if the user has
//! selected that very animation or folder.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::matching::{Matchables, Matched, Subject};
use crate::editor::document::{Entries, keys};

/// A rule as the config has it before a change, with what it says about the key that is being set.
struct ExistingRule {
    /// Each glob, with what it matches.
    globs: Vec<(String, Matched)>,
    /// Whether each glob is the path of one sprite.
    is_list_of_names: bool,
    /// The value that it gives the key, if any.
    value: Option<Json>,
    sets_no_other_key: bool,
}

impl ExistingRule {
    /// Whether it sets the key for at least one sprite of the subject.
    fn sets_key_for(&self, subject: &Subject) -> bool {
        self.value.is_some() && self.globs.iter().any(|(_, matched)| !matched.is_disjoint(&subject.matched))
    }

    /// Whether it is the rule for this very subject.
    fn is_for(&self, subject: &Subject) -> bool {
        let own: BTreeSet<&String> = self.globs.iter().map(|(glob, _)| glob).collect();
        own == subject.globs.iter().collect()
    }

    /// The globs that stay when the subject's sprites are taken out of it.
    fn without(&self, subject: &Subject) -> Vec<String> {
        let stays = |matched: &Matched| matched.is_empty() || !matched.is_subset(&subject.matched);
        self.globs.iter().filter(|(_, matched)| stays(matched)).map(|(glob, _)| glob.clone()).collect()
    }

    /// Whether the subject can be taken out of it, so that it no longer sets the key for those sprites.
    fn can_give_up(&self, subject: &Subject) -> bool {
        self.is_for(subject) || (self.is_list_of_names && (self.sets_no_other_key || self.without(subject).is_empty()))
    }

    /// Whether adding the subject's names to it would give them this value, and change nothing else.
    fn can_take(&self, subject: &Subject, value: &Json) -> bool {
        self.sets_no_other_key && self.is_list_of_names && !subject.is_wide && self.value.as_ref() == Some(value)
    }
}

/// Changes the rules so that the subject gets this value for the key. Null takes the key out of the subject's rules.
pub(super) fn set(entries: &mut Entries, matchables: &Matchables, subject: &Subject, key: &str, value: &Json) {
    let rules = read_rules(entries, matchables, key);
    // Later rules win, so the value must come after the last rule that goes on setting the key for the subject.
    let last_rival = rules.iter().rposition(|rule| rule.sets_key_for(subject) && !rule.can_give_up(subject));
    let usable = last_rival.map_or(0, |index| index + 1)..rules.len();
    let mut holder = None;
    if !value.is_null() {
        holder = usable.clone().rfind(|&index| rules[index].is_for(subject));
        holder = holder.or_else(|| usable.clone().rfind(|&index| rules[index].can_take(subject, value)));
        match holder {
            Some(index) if rules[index].is_for(subject) => keys::set(entries.table(index), key, value),
            Some(index) => {
                let globs = [rules[index].without(subject), subject.globs.clone()].concat();
                keys::set_texts(entries.table(index), "match", globs);
            }
            None => {
                let globs =
                    if let [glob] = &subject.globs[..] { glob.as_str().into() } else { subject.globs.clone().into() };
                entries.push(&[("match", globs), (key, value.clone())]);
            }
        }
    }

    // Going backwards keeps the indexes right when a rule is removed.
    for (index, rule) in rules.iter().enumerate().rev() {
        if holder == Some(index) || !rule.sets_key_for(subject) || !rule.can_give_up(subject) {
            continue;
        }
        let remaining = rule.without(subject);
        if !remaining.is_empty() && !rule.is_for(subject) {
            keys::set_texts(entries.table(index), "match", remaining);
        } else if !(rule.sets_no_other_key && entries.remove_unless_commented(index)) {
            entries.table(index).remove(key);
        }
    }
}

/// Reads each rule of the list, with what it matches and what it says about `key`.
fn read_rules(entries: &mut Entries, matchables: &Matchables, key: &str) -> Vec<ExistingRule> {
    let tables = entries.tables();
    let globs_of_rules: Vec<Vec<String>> = tables.iter().map(|table| keys::texts(table.get("match"))).collect();
    let mut all_matched = matchables.matched_by_each(globs_of_rules.iter().flatten()).into_iter();
    let mut rules = Vec::new();
    for (table, globs) in tables.iter().zip(globs_of_rules) {
        let globs: Vec<(String, Matched)> = globs.into_iter().zip(&mut all_matched).collect();
        rules.push(ExistingRule {
            is_list_of_names: globs.iter().all(|(glob, matched)| matchables.is_plain_name(glob, matched)),
            globs,
            value: table.get(key).map(keys::to_json),
            sets_no_other_key: table.iter().all(|(other, _)| other == key || other == "match"),
        });
    }
    rules
}
