//! A project with its editor, and the checks that hold after every step.

use serde_json::{Value, json};

use super::facts::{Fact, Facts, Item, Owner};
use crate::dice::Dice;
use crate::editor::{Server, knight, list, text};
use crate::support::{Sandbox, pattern};

const ART: [&str; 17] = [
    "art/coin.png",
    "art/gem.png",
    "art/hero/idle.png",
    "art/hero/b[1].png",
    "art/hero/run_1.png",
    "art/hero/run_2.png",
    "art/hero/run_3.png",
    "art/foe/idle.png",
    "art/foe/fly/1.png",
    "art/foe/fly/2.png",
    "art/sky/a{b}.png",
    "ui/ok.png",
    "ui/icons/é.png",
    "ui/icons/tick.png",
    "fx/spark_1.png",
    "fx/spark_2.png",
    "stars/moon.png",
];

/// The ways in which people write a config. Each comment is `# note N`.
const CONFIGS: [&str; 4] = [
    "# note 1\ninput-types = ['png', 'aseprite']\n[[rule]]\nmatch = '**/idle' # note 2\npivot = 'bottom-center'\n\n\
     [atlas.world] # note 3\ninput = 'art'\nper-folder = true\n\n[[atlas.world.rule]]\nmatch = [\n  'coin.png', # note 4\n  \
     'hero/run_2.png',\n]\npivot = 'top'\nextrude = 0\n\n# note 5\n[[atlas.world.animation]]\nname = 'foe/flap'\n\
     frames = ['foe/fly/*', 'foe/idle'] # note 6\ndirection = 'pingpong'\n\n[atlas.ui]\ninput = 'ui'\nnine-slice = 1\n",
    "input-types = ['png', 'aseprite']\n[atlas.world]\ninput = 'art'\nper-folder = true\n[atlas.world.folder.hero]\n\
     pivot = 'left' # note 1\n[[atlas.world.folder.hero.rule]]\nmatch = 'hero/run'\nfps = 8\nhit-area = 'outline'\n\
     [atlas.ui]\ninput = ['ui']\n# note 2\n[target.desktop]\n[target.phone]\nextrude = 2 # note 3\n\
     [[target.phone.rule]]\nmatch = ['hero/**', 'ok']\ntrim = false\npivot = 'right'\n",
    "input-types = ['png', 'aseprite'] # note 1\natlas.ui.input = 'ui'\natlas.world = { input = 'art', per-folder = true, \
     rule = [{ match = 'foe/**', nine-slice = 2 }, { match = 'gem', data = { worth = '5' } }] } # note 2\n",
    "# note 1\ninput = ['art', 'ui'] # note 2\ninput-types = ['png', 'aseprite']\nanimation = [\n  # note 3\n  \
     { name = 'shine', frames = ['coin', 'gem'], durations = [100, 300] },\n]\n",
];

pub struct World {
    pub dice: Dice,
    pub diary: Vec<String>,
    // The server stops before its folder is removed.
    pub server: Server,
    pub sandbox: Sandbox,
    /// The state after the last step, once it was built.
    pub state: Value,
    pub facts: Facts,
    /// How many comments the config must have.
    pub comments: usize,
    /// The texts that undo must lead to, with the next one last.
    pub earlier_texts: Vec<String>,
    /// The file that is cut short, with its whole content.
    pub broken_art: Option<(String, Vec<u8>)>,
    names_given: usize,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let sandbox = Sandbox::new();
        for (n, path) in (0..).zip(ART) {
            sandbox.png(path, &pattern(8, 8, n));
        }
        let config = CONFIGS[seed as usize % CONFIGS.len()];
        sandbox.write("ui/knight.aseprite", knight()).write("atlasmith.toml", config);
        let server = Server::of(&sandbox);
        let state = server.built();
        assert_eq!(state["problems"], json!([]));
        Self {
            dice: Dice(seed),
            diary: Vec::new(),
            facts: Facts::read(&server, &state),
            server,
            sandbox,
            state,
            comments: config.matches("# note").count(),
            earlier_texts: Vec::new(),
            broken_art: None,
            names_given: 0,
        }
    }

    pub fn config(&self) -> String {
        self.sandbox.text("atlasmith.toml")
    }

    /// A word that no atlas, animation, file or target has had.
    pub fn new_name(&mut self) -> String {
        self.names_given += 1;
        format!("n{}x", self.names_given)
    }

    pub fn some_atlas(&mut self) -> Owner {
        self.dice.pick(self.facts.atlases()).unwrap()
    }

    /// Up to three sprites of an atlas, perhaps one of them twice.
    pub fn some_sprites(&mut self, atlas: &Owner) -> Vec<String> {
        (0..=self.dice.below(3)).filter_map(|_| self.dice.pick(self.facts.sprites(atlas))).collect()
    }

    /// Reads the state and the facts anew.
    pub fn look(&mut self) {
        self.state = self.server.built();
        self.facts = Facts::read(&self.server, &self.state);
    }

    /// As [`Self::look`], after files have changed.
    pub fn look_at_files(&mut self) {
        self.server.refresh();
        self.look();
    }

    /// Makes an edit, and returns whether it was saved. It may be refused only with one of the `reasons`.
    ///
    /// If it is saved, the facts must be the `expected` ones, but for those that are free to differ.
    pub fn edit(&mut self, edit: Value, expected: &Facts, is_free: &dyn Fn(&Fact) -> bool, reasons: &[&str]) -> bool {
        self.diary.push(edit.to_string());
        let before = self.config();
        if let Err(refusal) = self.server.try_edit(edit) {
            self.diary.push(format!("  refused: {refusal}"));
            assert!(reasons.iter().any(|reason| refusal.contains(reason)), "refused: {refusal}");
            assert_eq!(self.config(), before);
            return false;
        }
        if self.config() != before {
            self.earlier_texts.push(before);
        }
        self.look();
        self.facts.assert_are(expected, is_free);
        true
    }

    pub fn show_target(&mut self, name: &Value) {
        self.server.act(&json!({ "kind": "showTarget", "name": name })).unwrap();
        self.look();
        assert_eq!(self.state["target"], *name);
    }

    /// The facts of each target that is not shown.
    pub fn facts_of_other_targets(&mut self) -> Vec<Facts> {
        let shown = self.state["target"].clone();
        let names: Vec<Value> = list(&self.state["targets"]).iter().map(|target| target["name"].clone()).collect();
        let mut all = Vec::new();
        for name in names.iter().filter(|&name| *name != shown) {
            self.show_target(name);
            all.push(self.facts.clone());
        }
        if !all.is_empty() {
            self.show_target(&shown);
        }
        all
    }

    /// Asserts that the sprites of the targets that are not shown are as they were, once `map` has changed those facts.
    pub fn assert_sprites_of_other_targets(&mut self, before: &[Facts], map: impl Fn(Fact) -> Option<Fact>) {
        for (now, before) in self.facts_of_other_targets().iter().zip(before) {
            now.mapped(&map).assert_are(&before.mapped(&map), &|fact| !matches!(fact.item, Item::Sprite(_)));
        }
    }

    /// Asserts that every comment is there, and that the output holds what the editor shows.
    pub fn check(&self) {
        let config = self.config();
        for number in 1..=self.comments {
            assert_eq!(config.matches(&format!("# note {number}\n")).count(), 1, "note {number}");
        }
        let problems = list(&self.state["problems"]);
        for atlas in list(&self.state["atlases"]) {
            if atlas["status"] == "built" {
                let file = format!("{}/{}.json", text(&atlas["output"]), text(&atlas["name"]));
                self.facts.assert_built(&self.sandbox, &Owner::of(&atlas["id"]), &file);
            } else {
                let is_its_error = |one: &Value| one["isError"] == true && list(&one["atlases"]).contains(&atlas["id"]);
                assert!(problems.iter().any(is_its_error), "{} has no error in {problems:?}", atlas["name"]);
            }
        }
    }
}
