//! Sets a key for some sprites, with as few rules as will do.
//!
//! A rule with a wildcard is also meant for art that is added later, so it is changed only by a change of all that it
//! matches.

use serde_json::Value as Json;
use toml_edit::{Item, TableLike};

use super::entries::Entries;
use super::keys::{self, to_json};
use super::matching::{Matchables, Matched, Target};

/// A rule as the config has it before a change, with what it says about the key that is being set.
struct ExistingRule {
    globs: Vec<String>,
    matched: Matched,
    /// The value that it gives the key, if any.
    value: Option<Json>,
    sets_no_other_key: bool,
}

impl ExistingRule {
    /// Whether it only names sprites, without wildcards or alternatives.
    fn is_list_of_names(&self) -> bool {
        !self.globs.iter().any(|glob| glob.contains(['*', '{']))
    }

    /// Whether it sets the key for at least one sprite of the target.
    fn sets_key_for(&self, target: &Target) -> bool {
        self.value.is_some() && !self.matched.is_disjoint(&target.matched)
    }

    /// Whether it names only sprites of the target, so that the change leaves it nothing to decide.
    fn is_replaced_by(&self, target: &Target) -> bool {
        self.is_list_of_names() && self.matched.is_subset(&target.matched)
    }

    /// Whether adding the target's names to it would give them this value, and change nothing else.
    fn can_take(&self, target: &Target, value: &Json) -> bool {
        self.sets_no_other_key
            && self.is_list_of_names()
            && self.value.as_ref() == Some(value)
            && !self.sets_key_for(target)
    }
}

/// Changes the rules so that the target gets this value for the key. Null takes the key out of the target's rules.
pub(super) fn set(entries: &mut Entries, matchables: &Matchables, target: &Target, key: &str, value: &Json) {
    let rules = read_rules(entries, matchables, key);
    // Later rules win, so the new value must not come before the last rule that goes on setting the key for the target.
    let earliest = rules.iter().rposition(|rule| rule.sets_key_for(target) && !rule.is_replaced_by(target));
    let usable = earliest.unwrap_or(0)..rules.len();
    let own_rule = usable.clone().rfind(|&index| rules[index].matched == target.matched);
    let has_wildcard = target.globs.iter().any(|glob| glob.contains('*'));

    if let Some(index) = own_rule {
        keys::set(entries.table(index), key, value);
    } else if !has_wildcard && let Some(index) = usable.clone().rfind(|&index| rules[index].can_take(target, value)) {
        set_globs(entries.table(index), [&rules[index].globs[..], &target.globs].concat());
    } else if !value.is_null() {
        entries.push(&[("match", &globs_as_json(target.globs.clone())), (key, value)]);
    }

    // Going backwards keeps the indexes right when a rule is removed.
    for (index, rule) in rules.iter().enumerate().rev() {
        if own_rule == Some(index) {
            if value.is_null() && rule.sets_no_other_key {
                entries.remove_unless_commented(index);
            }
        } else if rule.sets_key_for(target) && rule.is_list_of_names() {
            remove_target(entries, index, rule, matchables, target, key);
        }
    }
}

/// Whether any rule sets the key for any sprite of the target.
pub(super) fn any_sets(entries: &mut Entries, matchables: &Matchables, target: &Target, key: &str) -> bool {
    read_rules(entries, matchables, key).iter().any(|rule| rule.sets_key_for(target))
}

/// Takes the target out of a rule that no longer decides the key for it, as far as that changes nothing else.
fn remove_target(
    entries: &mut Entries,
    index: usize,
    rule: &ExistingRule,
    matchables: &Matchables,
    target: &Target,
    key: &str,
) {
    let single_globs: Vec<Vec<String>> = rule.globs.iter().map(|glob| vec![glob.clone()]).collect();
    let mut remaining = Vec::new();
    for (glob, matched) in rule.globs.iter().zip(matchables.matched_by(&single_globs)) {
        if matched.is_empty() || !matched.is_subset(&target.matched) {
            remaining.push(glob.clone());
        }
    }
    if remaining.is_empty() {
        let is_removed = rule.sets_no_other_key && entries.remove_unless_commented(index);
        if !is_removed {
            keys::remove(entries.table(index), key);
        }
    } else if rule.sets_no_other_key && remaining.len() < rule.globs.len() {
        set_globs(entries.table(index), remaining);
    }
}

/// Reads each rule of the list, with what it matches and what it says about `key`.
fn read_rules(entries: &mut Entries, matchables: &Matchables, key: &str) -> Vec<ExistingRule> {
    let tables = entries.tables();
    let globs: Vec<Vec<String>> =
        tables.iter().map(|table| globs_from_json(table.get("match").map(to_json).unwrap_or_default())).collect();
    let matched = matchables.matched_by(&globs);
    let mut rules = Vec::new();
    for ((table, globs), matched) in tables.iter().zip(globs).zip(matched) {
        rules.push(ExistingRule {
            globs,
            matched,
            value: table.get(key).map(to_json),
            sets_no_other_key: table.iter().all(|(other, _)| other == key || other == "match"),
        });
    }
    rules
}

/// The globs in the value of a rule's `match`.
fn globs_from_json(value: Json) -> Vec<String> {
    match value {
        Json::Array(items) => items.into_iter().flat_map(globs_from_json).collect(),
        Json::String(glob) => vec![glob],
        other => vec![other.to_string()],
    }
}

/// The value for a rule's `match`: a text for one glob, and a list for several.
fn globs_as_json(mut globs: Vec<String>) -> Json {
    if globs.len() == 1 { globs.remove(0).into() } else { globs.into() }
}

/// Replaces a rule's `match`. A list with comments is edited in place, so that its names keep their lines and comments.
fn set_globs(rule: &mut dyn TableLike, globs: Vec<String>) {
    let list = rule.get_mut("match").and_then(Item::as_array_mut);
    let Some(list) = list.filter(|list| list.to_string().contains('#')) else {
        return keys::set(rule, "match", &globs_as_json(globs));
    };
    list.retain(|old| {
        let is_wanted = old.as_str().is_none_or(|name| globs.iter().any(|glob| glob == name));
        is_wanted || old.to_string().contains('#')
    });
    for glob in globs {
        if !list.iter().any(|old| old.as_str() == Some(&glob)) {
            list.push(glob);
        }
    }
}
