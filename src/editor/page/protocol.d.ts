// Generated from ../protocol.rs by its test.

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

/**
 * Names an atlas. It stays the same when the atlas is renamed, fails or is shown for another target.
 */
export type AtlasId = {
/**
 * The `NAME` of `[atlas.NAME]`.
 */
table: string,
/**
 * Its subfolder, if it is one of a `per-folder` table.
 */
folder: string | null, };

/**
 * A table of the config that holds settings. With no field set, it is the top of the file.
 */
export type Layer = { target: string | null, table: string | null, folder: string | null, };

/**
 * What the page posts to `action`.
 */
export type Action = { "kind": "start", engine: string, } | { "kind": "edit", base: string, target: string | null, edit: Edit, } | { "kind": "undo", base: string, } | { "kind": "redo", base: string, } | { "kind": "showTarget", name: string, } | { "kind": "buildAll" } | { "kind": "rebuild", atlas: AtlasId, remedy: Remedy, } | { "kind": "keepNames" } | { "kind": "refresh" } | { "kind": "quit" };

/**
 * One thing that the user has done to the project.
 */
export type Edit = { "kind": "setOption", layer: Layer, key: string, value: JsonValue, } | { "kind": "setSprites", atlas: AtlasId, selection: Selection, key: string, value: JsonValue, onlyForTarget: boolean, } | { "kind": "setEach", atlas: AtlasId, key: string, values: Array<SharedValue>, } | { "kind": "slice", atlas: AtlasId, sheets: Array<string>, value: JsonValue, } | { "kind": "split", atlas: AtlasId, sheets: Array<string>, value: string, } | { "kind": "addAnimation", atlas: AtlasId, name: string, frames: Array<string>, } | { "kind": "changeAnimation", atlas: AtlasId, name: string, change: AnimationChange, } | { "kind": "removeAnimation", atlas: AtlasId, name: string, } | { "kind": "addAtlas", name: string, folders: Array<string>, perFolder: boolean, } | { "kind": "renameAtlas", atlas: AtlasId, name: string, } | { "kind": "mergeAtlases", from: AtlasId, into: AtlasId, } | { "kind": "removeAtlas", atlas: AtlasId, } | { "kind": "setFolders", table: string, folders: Array<string>, } | { "kind": "resetFolder", table: string, folder: string, } | { "kind": "addTarget", name: string, inherits: string | null, } | { "kind": "removeTarget", name: string, } | { "kind": "carryOver", renames: Array<Rename>, } | { "kind": "forgetNames", names: Array<string>, };

/**
 * What the user has chosen. Only an animation or a folder includes art that is added later.
 */
export type Selection = { "kind": "sprites", paths: Array<string>, } | { "kind": "animation", name: string, } | { "kind": "folder", path: string, };

/**
 * A value for the sprites with these paths.
 */
export type SharedValue = { paths: Array<string>, value: JsonValue, };

export type AnimationChange = { "kind": "rename", to: string, } | { "kind": "setSpeed", fps: number, } | { "kind": "setLoop", loops: boolean, } | { "kind": "setDuration", frame: Frame, milliseconds: number, } | { "kind": "moveFrame", frame: Frame, to: number, } | { "kind": "removeFrame", frame: Frame, } | { "kind": "insertFrames", after: Frame, paths: Array<string>, };

/**
 * A frame of an animation as the user saw it. A change is refused if another sprite is at that index now.
 */
export type Frame = { index: number, path: string, };

/**
 * A name or a glob in the config, and what it must become to mean the same art after that was renamed.
 */
export type Rename = { from: string, to: string, };

export type Remedy = "replace" | "repack" | "startAfresh";

/**
 * The answer to an action. A refusal has the status 409 and is `{ error: string }` instead.
 */
export type Answer = { state: State,
/**
 * What the user should be told, though nothing has gone wrong.
 */
notice: string | null,
/**
 * The atlas that the action has changed or made, if it is one.
 */
atlas: AtlasId | null, };

/**
 * The project as the config and the files are now, at `state`. `state/REVISION` waits for a later revision.
 */
export type State = { revision: number,
/**
 * The name of the config file.
 */
file: string,
/**
 * The absolute path of its folder.
 */
folder: string, hasConfig: boolean,
/**
 * Whether the config does not load. All else is then as of its last good text, and edits are refused.
 */
isConfigFaulty: boolean,
/**
 * It changes with the config's text, and when art is renamed.
 */
base: string,
/**
 * Whether the figures and the problems come from a finished build of the project as it is now.
 */
isBuilt: boolean, canUndo: boolean, canRedo: boolean,
/**
 * The target that is shown and built, if the config has targets.
 */
target: string | null,
/**
 * The targets. A config without any has one entry without a name, for its totals.
 */
targets: Array<Target>, atlases: Array<AtlasSummary>, problems: Array<Problem>,
/**
 * What was guessed when the editor wrote the first config.
 */
notes: Array<string>,
/**
 * The options that each table of the config sets.
 */
layers: Array<LayerValues>, };

export type Target = { name: string | null, inherits: string | null, budget: Limits,
/**
 * What its last build in this editor cost, unless some atlas failed.
 */
totals: Totals | null,
/**
 * Whether that build was of the project as it is now.
 */
isCurrent: boolean, };

/**
 * In bytes.
 */
export type Limits = { download: number | null, memory: number | null, };

/**
 * In bytes.
 */
export type Totals = { download: number, memory: number, };

export type AtlasSummary = { id: AtlasId, name: string, sprites: number,
/**
 * The folders and files that its table takes art from.
 */
inputs: Array<string>,
/**
 * The folder that its files go to.
 */
output: string,
/**
 * Whether its output holds work of the user's, such as a kept layout, which a new name or folder leaves behind.
 */
hasSharedFiles: boolean,
/**
 * The key of its [`Art`], at `art/KEY`. It changes whenever that may have.
 */
art: string, status: Status,
/**
 * Its last pages. They are older than the art while it is being packed, and when it has failed.
 */
build: Build | null, };

export type Status = "packing" | "built" | "failed";

export type Build = {
/**
 * `atlas/KEY/SCALE_INDEX` has the viewer's data, with `pixels`. Its pages are at `page/PIXELS/INDEX/VERSION`.
 */
key: string, duplicates: number, scales: Array<ScaleFigures>,
/**
 * The names of its pages and data files in the output folder.
 */
files: Array<string>,
/**
 * A sentence on how its engine loads it, if it has an engine.
 */
advice: string | null,
/**
 * The lines that load it, if its engine needs any.
 */
code: string | null, };

/**
 * What a game loads at one scale, in the first image format and with the maps.
 */
export type ScaleFigures = { scale: number, pages: number, fill: number, memory: number, bytes: number, };

/**
 * An error or a warning. What it concerns is in fields, so that the page never has to read its text.
 */
export type Problem = { isError: boolean, code: string, text: string,
/**
 * The target, if it is not the one that is shown.
 */
target: string | null, atlases: Array<AtlasId>,
/**
 * Each is a sprite's name, its path, or the path of the sheet that it is cut from.
 */
sprites: Array<string>,
/**
 * The keys of the options that it concerns.
 */
options: Array<string>,
/**
 * The path of the sheet in its first atlas that it concerns. Slicing that may mend it.
 */
sheet: string | null,
/**
 * What its text offers as a button, for its first atlas.
 */
remedy: Remedy | null,
/**
 * The names in the config that it says match nothing.
 */
deadNames: Array<string>,
/**
 * What it offers to carry over.
 */
renames: Array<Rename>, };

/**
 * What would make an atlas cheaper. `savings` is a list of these for the shown target.
 */
export type Saving = { atlas: AtlasId,
/**
 * As `audit --json` has it.
 */
finding: JsonValue,
/**
 * The edit that applies its fix, if a rule can.
 */
edit: Edit | null, };

export type LayerValues = { layer: Layer,
/**
 * The key of each option that the layer sets, with its value.
 */
values: Array<[string, JsonValue]>, };

/**
 * The sprites and animations of an atlas as the config and the files are now, whether or not it builds.
 */
export type Art = { sprites: Array<Sprite>, animations: Array<Animation>,
/**
 * The names of the animations that are written by hand and have a fault. They can only be removed.
 */
faultyAnimations: Array<string>, sheets: Array<Sheet>,
/**
 * The layers that decide its options. A later one wins.
 */
layers: Array<Layer>,
/**
 * The key and the value of each option that its engine has decided.
 */
implied: Array<[string, string]>,
/**
 * The key of each exception, with the value that a sprite has without one.
 */
usual: Array<[string, JsonValue]>, };

/**
 * A sprite before it is scaled, with its settings in pixels of that size.
 */
export type Sprite = {
/**
 * What edits call it.
 */
path: string,
/**
 * What the data files and the viewer call it.
 */
name: string, size: [number, number], pivot: [number, number] | null,
/**
 * Left, top, right and bottom.
 */
nineSlice: [number, number, number, number] | null, hitArea: HitArea,
/**
 * The other keys of rules whose values differ from the usual ones.
 */
exceptions: Array<[string, JsonValue]>,
/**
 * The index of its file among the sheets, if that can be sliced or split.
 */
sheet: number | null, };

/**
 * The kind that is traced, such as `none` or `outline`, or else the points of each part.
 */
export type HitArea = string | Array<Array<[number, number]>>;

export type Animation = { name: string,
/**
 * Indexes of sprites, in the order in which they show.
 */
frames: Array<number>,
/**
 * The milliseconds of each frame.
 */
durations: Array<number>, fps: number, loops: boolean,
/**
 * Whether the config lists its frames. Otherwise they follow the art.
 */
isByHand: boolean, };

/**
 * An image that can be sliced or split.
 */
export type Sheet = {
/**
 * `sheet/ID` has the file as it is now, as a PNG.
 */
id: string, path: string, slice: Slicing | null, canBeSliced: boolean,
/**
 * The value of `split`, if it is of a type that has layers.
 */
split: string | null,
/**
 * The path of each layer and group from the bottom up, and whether it is visible in the file.
 */
layers: Array<[string, boolean]>, slices: Array<string>, };

export type Slicing = { "kind": "islands" } | { "kind": "grid", cell: [number, number] | null, count: [number | null, number | null], margin: [number, number], spacing: [number, number], byColumns: boolean, };

/**
 * What never changes, at `catalog`.
 */
export type Catalog = {
/**
 * The word and the label of each engine.
 */
engines: Array<[string, string]>, options: Array<Control>,
/**
 * The keys of rules that have no tool of their own.
 */
exceptions: Array<Control>, };

/**
 * What the page needs to make the control for a key.
 */
export type Control = { key: string,
/**
 * The heading that it stands under.
 */
group: string, help: string, hint: string, default: string, shape: Shape, choices: Array<string>, };

export type Shape = "switch" | "single" | "list";

/**
 * The subfolders of a folder, at `folders/PATH` with the path percent-encoded. `new-folders` is a list of
 * [`Folder`] too: those beside the inputs that hold art which no atlas takes.
 */
export type Folders = { path: string, parent: string | null, folders: Array<Folder>, };

export type Folder = { path: string, name: string,
/**
 * How many images it and its subfolders hold. In a very large tree, it counts only some.
 */
images: number,
/**
 * The names of the atlases that take art from it.
 */
atlases: Array<string>, };
