//! Setting something for some sprites with as few rules as will do. A rule with a wildcard is meant for art to come
//! as well, so it is changed only by a change of all that it matches.

use serde_json::Value as Json;
use toml_edit::TableLike;

use super::document::{self, Entries, to_json};
use super::matching::{Matched, Subjects, Target};

/// A rule as it stands.
struct Rule {
    globs: Vec<String>,
    matched: Matched,
    /// Of the key that is being set.
    value: Option<Json>,
    /// Whether it sets no other.
    is_only: bool,
}

impl Rule {
    fn is_list_of_names(&self) -> bool {
        !self.globs.iter().any(|glob| glob.contains(['*', '{']))
    }
}

/// Null takes the key out of the rules for these sprites.
pub(super) fn set(entries: &mut Entries, subjects: &Subjects, target: &Target, key: &str, value: &Json) {
    let rules = read(entries, subjects, key);
    let overlaps = |rule: &Rule| rule.value.is_some() && !rule.matched.is_disjoint(&target.matched);
    let is_spent = |rule: &Rule| rule.is_list_of_names() && rule.matched.is_subset(&target.matched);
    // Later rules win, so the new value must come after the last that stays in force.
    let start = rules.iter().rposition(|rule| overlaps(rule) && !is_spent(rule)).unwrap_or(0);
    let last = |suits: &dyn Fn(&Rule) -> bool| (start..rules.len()).rev().find(|&at| suits(&rules[at]));
    let own = last(&|rule| rule.matched == target.matched);
    let is_alike = |rule: &Rule| rule.is_only && rule.is_list_of_names() && rule.value.as_ref() == Some(value);
    let are_names = !target.globs.iter().any(|glob| glob.contains('*'));
    let alike = last(&|rule| are_names && is_alike(rule) && !overlaps(rule)).filter(|_| own.is_none());
    match (own, alike) {
        (Some(at), _) => document::set(entries.list().swap_remove(at), key, value),
        (_, Some(at)) => set_globs(entries.list().swap_remove(at), [&rules[at].globs[..], &target.globs].concat()),
        _ if value.is_null() => {}
        _ => entries.push(&[("match", &globs_as_json(target.globs.clone())), (key, value)]),
    }
    for (at, rule) in rules.iter().enumerate().rev() {
        if own == Some(at) && value.is_null() && rule.is_only {
            entries.remove_if_bare(at);
        } else if own != Some(at) && overlaps(rule) && rule.is_list_of_names() {
            withdraw(entries, at, rule, subjects, target, key);
        }
    }
}

/// Whether any rule sets the key for any of the target.
pub(super) fn decide(entries: &mut Entries, subjects: &Subjects, target: &Target, key: &str) -> bool {
    read(entries, subjects, key).iter().any(|rule| rule.value.is_some() && !rule.matched.is_disjoint(&target.matched))
}

/// Takes the target out of a rule that no longer decides for it, as far as that changes nothing else.
fn withdraw(entries: &mut Entries, at: usize, rule: &Rule, subjects: &Subjects, target: &Target, key: &str) {
    let each = subjects.matched_by(&Vec::from_iter(rule.globs.iter().map(|glob| vec![glob.clone()])));
    let stays = |matched: &Matched| matched.is_empty() || !matched.is_subset(&target.matched);
    let rest = Vec::from_iter(
        rule.globs.iter().zip(&each).filter(|(_, matched)| stays(matched)).map(|(glob, _)| glob.clone()),
    );
    if rest.is_empty() {
        if !(rule.is_only && entries.remove_if_bare(at)) {
            document::set(entries.list().swap_remove(at), key, &Json::Null);
        }
    } else if rule.is_only && rest.len() < rule.globs.len() {
        set_globs(entries.list().swap_remove(at), rest);
    }
}

fn read(entries: &mut Entries, subjects: &Subjects, key: &str) -> Vec<Rule> {
    let tables = entries.list();
    let globs = Vec::from_iter(tables.iter().map(|table| words(table.get("match").map(to_json).unwrap_or_default())));
    let matched = subjects.matched_by(&globs);
    let rule = |((table, globs), matched): ((&&mut dyn TableLike, _), _)| Rule {
        globs,
        matched,
        value: table.get(key).map(to_json),
        is_only: table.iter().all(|(other, _)| other == key || other == "match"),
    };
    tables.iter().zip(globs).zip(matched).map(rule).collect()
}

fn words(value: Json) -> Vec<String> {
    match value {
        Json::Array(items) => items.into_iter().flat_map(words).collect(),
        Json::String(word) => vec![word],
        other => vec![other.to_string()],
    }
}

fn globs_as_json(mut globs: Vec<String>) -> Json {
    if globs.len() == 1 { globs.remove(0).into() } else { globs.into() }
}

/// Names that stay keep their lines and their comments.
fn set_globs(rule: &mut dyn TableLike, globs: Vec<String>) {
    let Some(list) =
        rule.get_mut("match").and_then(|item| item.as_array_mut()).filter(|list| list.to_string().contains('#'))
    else {
        return document::set(rule, "match", &globs_as_json(globs));
    };
    list.retain(|old| {
        old.as_str().is_none_or(|name| globs.iter().any(|glob| glob == name)) || old.to_string().contains('#')
    });
    for glob in globs {
        if !list.iter().any(|old| old.as_str() == Some(&glob)) {
            list.push(glob);
        }
    }
}
