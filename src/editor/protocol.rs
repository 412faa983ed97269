//! Everything that the page and the server say to each other. A test writes `page/protocol.d.ts` from these types.
//!
//! A user's text is never the key of an object. Paths on the disk are relative to the config's folder.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::Point;

/// Gives each type its JSON form and, in tests, its TypeScript declaration.
macro_rules! messages {
    ($($(#[$attribute:meta])* $keyword:ident $name:ident $body:tt)+) => {
        $(
            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
            #[cfg_attr(test, derive(ts_rs::TS))]
            #[serde(rename_all = "camelCase")]
            $(#[$attribute])*
            pub(super) $keyword $name $body
        )+

        #[cfg(test)]
        fn declarations() -> Vec<String> {
            use ts_rs::TS;
            let config = ts_rs::Config::new().with_large_int("number");
            vec![$(format!("{}export {}\n", $name::docs().unwrap_or_default(), $name::decl(&config))),+]
        }
    };
}

messages! {
    /// Names an atlas. It stays the same when the atlas is renamed, fails or is shown for another target.
    #[derive(Eq, Hash)]
    struct AtlasId {
        /// The `NAME` of `[atlas.NAME]`.
        pub table: String,
        /// Its subfolder, if it is one of a `per-folder` table.
        pub folder: Option<String>,
    }

    /// A table of the config that holds settings. With no field set, it is the top of the file.
    #[derive(Default)]
    struct Layer {
        pub target: Option<String>,
        pub table: Option<String>,
        pub folder: Option<String>,
    }

    /// What the page posts to `action`.
    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    enum Action {
        /// Writes a first config.
        Start { engine: String },
        /// Changes the config. `base` and `target` are those of the state that the user was looking at.
        Edit { base: String, target: Option<String>, edit: Edit },
        Undo { base: String },
        Redo { base: String },
        /// Shows and builds another target.
        ShowTarget { name: String },
        /// Builds every target once.
        BuildAll,
        /// Builds an atlas once more, with the remedy that a problem offers.
        Rebuild { atlas: AtlasId, remedy: Remedy },
        /// Declines the offer to carry the settings of renamed art over.
        KeepNames,
        /// Looks at all files again.
        Refresh,
        /// Finishes the build, answers, and ends.
        Quit,
    }

    /// One thing that the user has done to the project.
    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    enum Edit {
        /// Sets an option in one layer. Null takes it out.
        SetOption { layer: Layer, key: String, value: Value },
        /// Gives sprites a value for a key of a rule, as a config spells it. Null stands for the usual value.
        SetSprites { atlas: AtlasId, selection: Selection, key: String, value: Value, only_for_target: bool },
        /// Gives groups of sprites each their own value for one key, as one step.
        SetEach { atlas: AtlasId, key: String, values: Vec<SharedValue> },
        /// Slices the images with these paths. Null leaves them whole.
        Slice { atlas: AtlasId, sheets: Vec<String>, value: Value },
        /// Splits the layered files with these paths. The value is that of the key `split`.
        Split { atlas: AtlasId, sheets: Vec<String>, value: String },
        /// Makes an animation of the sprites with these paths.
        AddAnimation { atlas: AtlasId, name: String, frames: Vec<String> },
        ChangeAnimation { atlas: AtlasId, name: String, change: AnimationChange },
        /// Deletes an animation, even a faulty one. Its sprites stay, with their settings.
        RemoveAnimation { atlas: AtlasId, name: String },
        AddAtlas { name: String, folders: Vec<String>, per_folder: bool },
        RenameAtlas { atlas: AtlasId, name: String },
        /// Moves the sprites of `from` to `into`, with their settings and animations.
        MergeAtlases { from: AtlasId, into: AtlasId },
        /// Stops making an atlas. Its art stays.
        RemoveAtlas { atlas: AtlasId },
        /// Chooses the folders that a table takes its art from.
        SetFolders { table: String, folders: Vec<String> },
        /// Removes the options of a subfolder. One that was merged gets its own atlas again.
        ResetFolder { table: String, folder: String },
        AddTarget { name: String, inherits: Option<String> },
        RemoveTarget { name: String },
        /// Gives renamed art its settings again. `renames` are those of the problem that offers it.
        CarryOver { renames: Vec<Rename> },
        /// Takes names that match nothing out of the config.
        ForgetNames { names: Vec<String> },
    }

    /// What the user has chosen. Only an animation or a folder includes art that is added later.
    #[serde(tag = "kind")]
    enum Selection {
        Sprites { paths: Vec<String> },
        Animation { name: String },
        /// A folder as the paths of the sprites have it, without a final slash. The empty path stands for all sprites.
        Folder { path: String },
    }

    /// A value for the sprites with these paths.
    struct SharedValue {
        pub paths: Vec<String>,
        pub value: Value,
    }

    #[serde(tag = "kind")]
    enum AnimationChange {
        Rename { to: String },
        /// Sets the mean frames per second. Frames of different lengths keep their proportions.
        SetSpeed { fps: f64 },
        SetLoop { loops: bool },
        SetDuration { frame: Frame, milliseconds: f64 },
        /// Takes a frame out, and puts it back so that its index is `to`.
        MoveFrame { frame: Frame, to: usize },
        RemoveFrame { frame: Frame },
        /// Inserts the sprites with these paths after a frame. They last as long as that one.
        InsertFrames { after: Frame, paths: Vec<String> },
    }

    /// A frame of an animation as the user saw it. A change is refused if another sprite is at that index now.
    struct Frame {
        pub index: usize,
        pub path: String,
    }

    /// A name or a glob in the config, and what it must become to mean the same art after that was renamed.
    #[derive(Eq, PartialOrd, Ord)]
    struct Rename {
        pub from: String,
        pub to: String,
    }

    #[derive(Copy)]
    enum Remedy {
        Replace,
        Repack,
        StartAfresh,
    }

    /// The answer to an action. A refusal has the status 409 and is `{ error: string }` instead.
    struct Answer {
        pub state: State,
        /// What the user should be told, though nothing has gone wrong.
        pub notice: Option<String>,
        /// The atlas that the action has changed or made, if it is one.
        pub atlas: Option<AtlasId>,
    }

    /// The project as the config and the files are now, at `state`. `state/REVISION` waits for a later revision.
    struct State {
        pub revision: u64,
        /// The name of the config file.
        pub file: String,
        /// The absolute path of its folder.
        pub folder: String,
        pub has_config: bool,
        /// Whether the config does not load. All else is then as of its last good text, and edits are refused.
        pub is_config_faulty: bool,
        /// It changes with the config's text, and when art is renamed.
        pub base: String,
        /// Whether the figures and the problems come from a finished build of the project as it is now.
        pub is_built: bool,
        pub can_undo: bool,
        pub can_redo: bool,
        /// The target that is shown and built, if the config has targets.
        pub target: Option<String>,
        /// The targets. A config without any has one entry without a name, for its totals.
        pub targets: Vec<Target>,
        pub atlases: Vec<AtlasSummary>,
        pub problems: Vec<Problem>,
        /// What was guessed when the editor wrote the first config.
        pub notes: Vec<String>,
        /// The options that each table of the config sets.
        pub layers: Vec<LayerValues>,
    }

    struct Target {
        pub name: Option<String>,
        pub inherits: Option<String>,
        pub budget: Limits,
        /// What its last build in this editor cost, unless some atlas failed.
        pub totals: Option<Totals>,
        /// Whether that build was of the project as it is now.
        pub is_current: bool,
    }

    /// In bytes.
    #[derive(Default)]
    struct Limits {
        pub download: Option<u64>,
        pub memory: Option<u64>,
    }

    /// In bytes.
    #[derive(Copy)]
    struct Totals {
        pub download: u64,
        pub memory: u64,
    }

    struct AtlasSummary {
        pub id: AtlasId,
        pub name: String,
        pub sprites: usize,
        /// The folders and files that its table takes art from.
        pub inputs: Vec<String>,
        /// The folder that its files go to.
        pub output: String,
        /// Whether its output holds work of the user's, such as a kept layout, which a new name or folder leaves behind.
        pub has_shared_files: bool,
        /// The key of its [`Art`], at `art/KEY`. It changes whenever that may have.
        pub art: String,
        pub status: Status,
        /// Its last pages. They are older than the art while it is being packed, and when it has failed.
        pub build: Option<Build>,
    }

    #[derive(Copy)]
    enum Status {
        Packing,
        Built,
        Failed,
    }

    struct Build {
        /// `atlas/KEY/SCALE_INDEX` has the viewer's data, with `pixels`. Its pages are at `page/PIXELS/INDEX/VERSION`.
        pub key: String,
        pub duplicates: usize,
        pub scales: Vec<ScaleFigures>,
        /// The names of its pages and data files in the output folder.
        pub files: Vec<String>,
        /// A sentence on how its engine loads it, if it has an engine.
        pub advice: Option<String>,
        /// The lines that load it, if its engine needs any.
        pub code: Option<String>,
    }

    /// What a game loads at one scale, in the first image format and with the maps.
    struct ScaleFigures {
        pub scale: f64,
        pub pages: usize,
        pub fill: f64,
        pub memory: u64,
        pub bytes: u64,
    }

    /// An error or a warning. What it concerns is in fields, so that the page never has to read its text.
    #[derive(Default)]
    struct Problem {
        pub is_error: bool,
        pub code: String,
        pub text: String,
        /// The target, if it is not the one that is shown.
        pub target: Option<String>,
        pub atlases: Vec<AtlasId>,
        /// Each is a sprite's name, its path, or the path of the sheet that it is cut from.
        pub sprites: Vec<String>,
        /// The keys of the options that it concerns.
        pub options: Vec<String>,
        /// The path of the sheet in its first atlas that it concerns. Slicing that may mend it.
        pub sheet: Option<String>,
        /// What its text offers as a button, for its first atlas.
        pub remedy: Option<Remedy>,
        /// The names in the config that it says match nothing.
        pub dead_names: Vec<String>,
        /// What it offers to carry over.
        pub renames: Vec<Rename>,
    }

    /// What would make an atlas cheaper. `savings` is a list of these for the shown target.
    struct Saving {
        pub atlas: AtlasId,
        /// As `audit --json` has it.
        pub finding: Value,
        /// The edit that applies its fix, if a rule can.
        pub edit: Option<Edit>,
    }

    struct LayerValues {
        pub layer: Layer,
        /// The key of each option that the layer sets, with its value.
        pub values: Vec<(String, Value)>,
    }

    /// The sprites and animations of an atlas as the config and the files are now, whether or not it builds.
    struct Art {
        pub sprites: Vec<Sprite>,
        pub animations: Vec<Animation>,
        /// The names of the animations that are written by hand and have a fault. They can only be removed.
        pub faulty_animations: Vec<String>,
        pub sheets: Vec<Sheet>,
        /// The layers that decide its options. A later one wins.
        pub layers: Vec<Layer>,
        /// The key and the value of each option that its engine has decided.
        pub implied: Vec<(String, String)>,
        /// The key of each exception, with the value that a sprite has without one.
        pub usual: Vec<(String, Value)>,
    }

    /// A sprite before it is scaled, with its settings in pixels of that size.
    struct Sprite {
        /// What edits call it.
        pub path: String,
        /// What the data files and the viewer call it.
        pub name: String,
        pub size: [u32; 2],
        pub pivot: Option<[f64; 2]>,
        /// Left, top, right and bottom.
        pub nine_slice: Option<[u32; 4]>,
        pub hit_area: HitArea,
        /// The other keys of rules whose values differ from the usual ones.
        pub exceptions: Vec<(String, Value)>,
        /// The index of its file among the sheets, if that can be sliced or split.
        pub sheet: Option<usize>,
    }

    /// The kind that is traced, such as `none` or `outline`, or else the points of each part.
    #[serde(untagged)]
    enum HitArea {
        Traced(String),
        Parts(Vec<Vec<Point>>),
    }

    struct Animation {
        pub name: String,
        /// Indexes of sprites, in the order in which they show.
        pub frames: Vec<usize>,
        /// The milliseconds of each frame.
        pub durations: Vec<f64>,
        pub fps: f64,
        pub loops: bool,
        /// Whether the config lists its frames. Otherwise they follow the art.
        pub is_by_hand: bool,
    }

    /// An image that can be sliced or split.
    struct Sheet {
        /// `sheet/ID` has the file as it is now, as a PNG.
        pub id: String,
        pub path: String,
        pub slice: Option<Slicing>,
        pub can_be_sliced: bool,
        /// The value of `split`, if it is of a type that has layers.
        pub split: Option<String>,
        /// The path of each layer and group from the bottom up, and whether it is visible in the file.
        pub layers: Vec<(String, bool)>,
        pub slices: Vec<String>,
    }

    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    enum Slicing {
        Islands,
        Grid { cell: Option<[u32; 2]>, count: [Option<u32>; 2], margin: [u32; 2], spacing: [u32; 2], by_columns: bool },
    }

    /// What never changes, at `catalog`.
    struct Catalog {
        /// The word and the label of each engine.
        pub engines: Vec<(String, String)>,
        pub options: Vec<Control>,
        /// The keys of rules that have no tool of their own.
        pub exceptions: Vec<Control>,
    }

    /// What the page needs to make the control for a key.
    struct Control {
        pub key: String,
        /// The heading that it stands under.
        pub group: String,
        pub help: String,
        pub hint: String,
        pub default: String,
        pub shape: Shape,
        pub choices: Vec<String>,
    }

    #[derive(Copy)]
    enum Shape {
        Switch,
        Single,
        List,
    }

    /// The subfolders of a folder, at `folders/PATH` with the path percent-encoded. `new-folders` is a list of
    /// [`Folder`] too: those beside the inputs that hold art which no atlas takes.
    struct Folders {
        pub path: String,
        pub parent: Option<String>,
        pub folders: Vec<Folder>,
    }

    struct Folder {
        pub path: String,
        pub name: String,
        /// How many images it and its subfolders hold. In a very large tree, it counts only some.
        pub images: usize,
        /// The names of the atlases that take art from it.
        pub atlases: Vec<String>,
    }
}

#[cfg(test)]
mod tests {
    use ts_rs::TS;

    /// `ATLASMITH_BLESS=1 cargo test --lib protocol` writes the file anew.
    #[test]
    fn the_page_has_the_types_of_the_server() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/editor/page/protocol.d.ts");
        let json_value = format!("export {}\n", serde_json::Value::decl(&ts_rs::Config::new()));
        let heading = "// Generated from ../protocol.rs by its test.\n".to_owned();
        let text = [vec![heading, json_value], super::declarations()].concat().join("\n");
        let text: String = text.lines().map(|line| line.trim_end().to_owned() + "\n").collect();
        if std::env::var_os("ATLASMITH_BLESS").is_some() {
            std::fs::write(path, &text).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap().replace("\r\n", "\n"), text);
    }
}
