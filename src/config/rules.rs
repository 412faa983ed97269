//! Rules, which give settings to the sprites that match a glob. `rule_table.rs` declares what they can set.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::Xxh3;

use super::place::{Place, at_place};
use super::{Globs, SpriteSettings};
use crate::model::{Code, Diagnostic, diagnostic};
use crate::support::sorting::Sorting;
use crate::support::wording::first_few;

/// Settings for the sprites whose path or name matches a glob. Where two rules set the same thing, the later wins.
///
/// ```
/// use atlasmith::{Packer, Pivot, Rule};
/// let heroes = Rule::new("hero/**").pivot(Pivot::Fraction(0.5, 1.0)).data("team", "blue");
/// let packed = Packer::new("game").input("assets-example").rule(heroes).pack()?;
/// let hero = packed.pages[0].images.iter().find(|image| image.name == "hero/run_1.png").unwrap();
/// assert_eq!((hero.pivot, hero.data["team"].as_str()), (Some((24.0, 48.0)), "blue"));
/// # Ok::<(), atlasmith::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Rule {
    /// The rule applies to a sprite that matches any of these.
    pub(crate) globs: Vec<String>,
    pub(crate) settings: SpriteSettings,
    /// Where the config file states the rule, if it comes from one.
    pub(crate) place: Option<Place>,
    /// Each key that the config gives the rule, besides `match`, with its value as it is written there and its line.
    pub(crate) keys: Vec<(String, String, usize)>,
}

impl Rule {
    /// A rule that sets nothing yet.
    pub fn new(glob: impl Into<String>) -> Self {
        Self { globs: vec![glob.into()], settings: SpriteSettings::default(), place: None, keys: Vec::new() }
    }

    /// The warning about those of its globs that have not matched, if it deserves one. `has_matched` takes the index of
    /// a glob. A wildcard may be meant for later art, so it counts only if the whole rule matches nothing.
    pub(super) fn unused_warning(&self, has_matched: impl Fn(usize) -> bool) -> Option<Diagnostic> {
        let mut unused: Vec<&String> =
            self.globs.iter().enumerate().filter(|&(index, _)| !has_matched(index)).map(|(_, glob)| glob).collect();
        let warning = if unused.len() == self.globs.len() {
            diagnostic!(UnusedRule, "{} matches no sprite", self.label())
        } else {
            unused.retain(|glob| !glob.contains(['*', '?', '{']));
            unused.first()?;
            diagnostic!(
                UnusedRule,
                "no sprite is called {}; correct or remove that name in the rule",
                first_few(&unused)
            )
        };
        Some(at_place(warning.of_sprites(unused), self.place.as_ref()))
    }

    /// How a message names the rule.
    fn label(&self) -> String {
        format!("the rule for `{}`", first_few(&self.globs))
    }
}

/// The rules of a table, in the order in which they apply. Tables share the rules that they inherit, and the work of
/// compiling those, since a config may have thousands of rules and hundreds of tables.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleList(Vec<Arc<RuleGroup>>);

/// The rules that one level of a config states.
#[derive(Debug, Default)]
struct RuleGroup {
    rules: Vec<Rule>,
    compiled: OnceLock<Result<Arc<CompiledGroup>, Diagnostic>>,
}

/// The rules of a group, checked and indexed.
#[derive(Debug)]
struct CompiledGroup {
    rules: Vec<Rule>,
    /// The globs of all rules, numbered on from one rule to the next.
    globs: Globs,
    /// The index of the rule of each glob.
    rule_of_glob: Vec<usize>,
    has_file_keys: bool,
    hash: u128,
}

impl RuleList {
    /// Adds rules that apply after the others.
    pub fn extend(&mut self, rules: impl IntoIterator<Item = Rule>) {
        match self.0.last_mut().and_then(Arc::get_mut) {
            Some(unshared) => {
                unshared.rules.extend(rules);
                unshared.compiled.take();
            }
            None => self.0.push(Arc::new(RuleGroup { rules: rules.into_iter().collect(), ..RuleGroup::default() })),
        }
    }

    /// Adds the rules of another list after these, and shares them with that list.
    pub fn append(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.0.iter().flat_map(|group| &group.rules)
    }
}

impl CompiledGroup {
    fn new(rules: &[Rule]) -> Result<Self, Diagnostic> {
        let mut globs = Globs::default();
        let mut rule_of_glob = Vec::new();
        let mut hasher = Xxh3::new();
        for (index, rule) in rules.iter().enumerate() {
            let in_rule =
                |fault: Diagnostic| fault.with_code(Code::InvalidValue).prefixed(format_args!("{}: ", rule.label()));
            rule.settings.check().map_err(in_rule)?;
            hasher.update(format!("{:?} {:?}", rule.globs, rule.settings).as_bytes());
            for glob in &rule.globs {
                globs.add(glob, rule_of_glob.len()).map_err(in_rule)?;
                rule_of_glob.push(index);
            }
        }
        let has_file_keys = rules.iter().any(|rule| rule.settings.has_file_keys());
        Ok(Self { rules: rules.to_vec(), globs, rule_of_glob, has_file_keys, hash: hasher.digest128() })
    }

    /// The warnings about the rules, given whether the glob of each number has matched.
    fn unused_warnings(&self, has_matched: impl Fn(usize) -> bool) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let mut first_number = 0;
        for rule in &self.rules {
            warnings.extend(rule.unused_warning(|index| has_matched(first_number + index)));
            first_number += rule.globs.len();
        }
        warnings
    }
}

/// The rules of a table, checked and ready to be applied. It records which of them have matched.
pub(crate) struct RuleSet {
    /// Whether any rule changes how a file is read, as `slice` and `layers` do.
    pub has_file_keys: bool,
    /// Whether `own-page` has no effect, because the engine needs pages of one size.
    pub ignores_own_page: bool,
    /// Each group, and for each of its globs whether that has matched so far.
    groups: Vec<(Arc<CompiledGroup>, Vec<AtomicBool>)>,
}

impl RuleSet {
    /// Fails if a rule has a value that is out of range, or an invalid glob.
    pub fn new(list: &RuleList) -> Result<Self, Diagnostic> {
        let mut groups = Vec::new();
        for group in &list.0 {
            let compiled = group.compiled.get_or_init(|| CompiledGroup::new(&group.rules).map(Arc::new)).clone()?;
            let has_matched = compiled.rule_of_glob.iter().map(|_| AtomicBool::new(false)).collect();
            groups.push((compiled, has_matched));
        }
        Ok(Self { has_file_keys: groups.iter().any(|(group, _)| group.has_file_keys), ignores_own_page: false, groups })
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// Hashes that together cover all that the rules say.
    pub fn hashes(&self) -> impl Iterator<Item = u128> {
        self.groups.iter().map(|(group, _)| group.hash)
    }

    /// Overrides `settings` with each rule that matches any of a sprite's `names`, in the order of the rules.
    pub fn apply(&self, names: &[&str], settings: &mut SpriteSettings) {
        self.for_each_match(names, |rule| settings.override_with(&rule.settings));
        if self.ignores_own_page {
            settings.own_page = None;
        }
    }

    /// Calls `visit` with each rule that matches any of a sprite's `names`, in the order of the rules.
    pub fn for_each_match<'a>(&'a self, names: &[&str], mut visit: impl FnMut(&'a Rule)) {
        for (group, has_matched) in &self.groups {
            let mut indexes = Vec::new();
            for name in names {
                group.globs.find(name, &mut indexes);
            }
            for index in &mut indexes {
                has_matched[*index].store(true, Ordering::Relaxed);
                *index = group.rule_of_glob[*index];
            }
            indexes.order();
            indexes.dedup();
            for index in indexes {
                visit(&group.rules[index]);
            }
        }
    }

    /// The warnings about the globs of `sets` that have matched in none of `all_sets` so far. A rule that is inherited
    /// gets only one.
    pub fn unused_warnings<'a>(
        sets: impl Iterator<Item = &'a Self>,
        all_sets: impl Iterator<Item = &'a Self>,
    ) -> Vec<Diagnostic> {
        let mut used = HashSet::new();
        for (group, has_matched) in all_sets.flat_map(|set| &set.groups) {
            let numbers = (0..has_matched.len()).filter(|&number| has_matched[number].load(Ordering::Relaxed));
            used.extend(numbers.map(|number| (Arc::as_ptr(group), number)));
        }
        let mut seen = HashSet::new();
        let groups = sets.flat_map(|set| &set.groups).filter(|(group, _)| seen.insert(Arc::as_ptr(group)));
        groups
            .flat_map(|(group, _)| group.unused_warnings(|number| used.contains(&(Arc::as_ptr(group), number))))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule_set(rules: &[Rule]) -> Result<RuleSet, Diagnostic> {
        let mut list = RuleList::default();
        list.extend(rules.to_vec());
        RuleSet::new(&list)
    }

    fn settings_of(rules: &RuleSet, names: &[&str]) -> SpriteSettings {
        let mut settings = SpriteSettings::default();
        rules.apply(names, &mut settings);
        settings
    }

    #[test]
    fn a_later_rule_overrides_only_what_it_sets() {
        let first = Rule::new("hero/a.png").extrude(1).trim(false).mesh(true).piece_cost(5);
        let rules = rule_set(&[first, Rule::new("hero").extrude(2).mesh(false)]).unwrap();
        let expected = Rule::new("").extrude(2).trim(false).mesh(false).piece_cost(5);
        assert_eq!(settings_of(&rules, &["hero/a.png"]), expected.settings);
    }

    #[test]
    fn rules_apply_in_their_own_order_whichever_name_they_match() {
        let rules = rule_set(&[Rule::new("a").extrude(1), Rule::new("b").extrude(2)]).unwrap();
        assert_eq!(settings_of(&rules, &["a", "b"]).extrude, Some(2));
        assert_eq!(settings_of(&rules, &["b", "a"]).extrude, Some(2));
    }

    #[test]
    fn data_is_merged_key_by_key() {
        let first = Rule::new("*").data("team", "red").data("hp", "3");
        let rules = rule_set(&[first, Rule::new("*").data("team", "blue")]).unwrap();
        let data = settings_of(&rules, &["a"]).data;
        assert_eq!(data, [("hp".into(), "3".into()), ("team".into(), "blue".into())].into());
    }

    #[test]
    fn the_set_knows_which_rules_have_matched() {
        let rules = rule_set(&[Rule::new("a"), Rule::new("b")]).unwrap();
        settings_of(&rules, &["b"]);
        let unused: Vec<String> = RuleSet::unused_warnings([&rules].into_iter(), [&rules].into_iter())
            .iter()
            .map(Diagnostic::message)
            .collect();
        assert_eq!(unused, ["the rule for `a` matches no sprite"]);
    }

    #[test]
    fn a_value_out_of_range_names_its_rule() {
        let Err(fault) = rule_set(&[Rule::new("a").extrude(4000)]) else { panic!("the rule was accepted") };
        assert_eq!(fault.code(), "invalid-value");
        assert_eq!(fault.message(), "the rule for `a`: expected 0 to 1024, found 4000");
    }
}
