//! Brings an output folder in line with one atlas: asks for a plan, and carries it out in a safe order.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use super::manifest::SharedEntry;
use super::plan::{Claim, Found, Obstacle, Plan, Situation, plan};
use super::staging::Lock;
use super::survey::survey;
use super::{Entry, Inputs, Manifest, OutputFolder, messages, private_manifest};
use crate::model::{Code, Diagnostic, Error, ErrorKind, File, Result, SharedFile, diagnostic};
use crate::support::files;
use crate::support::names::{self, fold_case};
use crate::support::wording::first_few;

/// Where one atlas goes. Nothing here may run on the thread pool, where waiting for the lock could block its holder.
pub(crate) struct Destination<'a> {
    pub folder: &'a Path,
    pub atlas: &'a str,
    pub known: &'a OutputFolder,
    pub inputs: &'a Inputs<'a>,
    /// Only report what would change.
    pub check: bool,
    /// Also replace the files in the way that the manifest does not vouch for.
    pub force: bool,
    /// Nobody else uses the folder, as with Cargo's `OUT_DIR`.
    pub is_private: bool,
    /// The atlas in the folder is another owner's, and only `force` lets this run have it.
    pub takes_over: bool,
}

/// What a run did to an output folder or, for a check, would do.
#[derive(Default)]
pub(crate) struct Changes {
    pub written: Vec<String>,
    pub removed: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

impl Changes {
    /// Adds the changes in another folder, given the way to it from this one.
    pub fn add(&mut self, other: Self, folder: &str) {
        self.written.extend(other.written.iter().map(|file| format!("{folder}/{file}")));
        self.removed.extend(other.removed.iter().map(|file| format!("{folder}/{file}")));
        self.warnings.extend(other.warnings);
    }
}

/// What the manifests of other atlases in the folder say about names that this atlas could have.
#[derive(Default)]
struct Neighbours<'a> {
    /// The files of the atlases that stay, by their folded names.
    claims: HashMap<String, Claim<'a>>,
    /// The files of the atlases that are gone. Each is deleted only with its own atlas, once the whole run has succeeded.
    surrendered: Vec<Entry>,
    /// The folded names of those among them whose manifest has conflict markers.
    merging: HashSet<String>,
}

impl Destination<'_> {
    /// The manifest that the cache may trust, given the one in the folder.
    pub fn manifest_for_cache(&self, in_folder: Manifest) -> Option<Manifest> {
        if in_folder.is_damaged {
            return None;
        }
        if !in_folder.is_from_other_build {
            return Some(in_folder);
        }
        Some(private_manifest::read(self.folder, self.atlas, &in_folder).unwrap_or(in_folder))
    }

    /// Writes the files that differ, and deletes those that the atlas no longer has. The files are added to `manifest`.
    pub fn update(&self, outputs: &[File], shared: &[SharedFile], mut manifest: Manifest) -> Result<Changes> {
        manifest.files = outputs.iter().map(Entry::of).collect();
        manifest.shared = shared.iter().map(SharedEntry::of).collect();
        let files: Vec<&File> = outputs.iter().chain(shared.iter().map(|shared| &shared.file)).collect();
        self.refuse_impossible_names(&files)?;

        let lock = self.lock()?;
        let old = Manifest::read(self.folder, self.atlas).unwrap_or_default();
        let (mut plan, disk) = self.plan(&old, &manifest);
        let manifest_file = manifest.to_file(self.atlas);
        let leaves_manifest = self.leaves_manifest(&old, &manifest, &manifest_file);
        if !leaves_manifest {
            plan.obstacles.extend(self.obstacle_to_manifest());
        }
        let mut changes = self.changes(plan)?;
        let to_write: HashSet<&String> = changes.written.iter().collect();
        let changed: Vec<&File> = files.into_iter().filter(|file| to_write.contains(&file.path)).collect();

        if let Some(lock) = lock {
            if !leaves_manifest {
                let interim = interim_manifest(&old, manifest, &changes, &disk).to_file(self.atlas);
                self.commit(&lock, &changed, &changes.removed, Some([&interim, &manifest_file]))?;
            } else if !changed.is_empty() {
                self.commit(&lock, &changed, &[], None)?;
            }
            if leaves_manifest && old.is_from_other_build {
                private_manifest::write(self.folder, self.atlas, &manifest_file);
            }
        }
        if !leaves_manifest {
            changes.written.push(manifest_file.path);
        }
        Ok(changes)
    }

    /// Fails if [`Self::update`] would, and otherwise returns its warnings. It changes nothing.
    pub fn rehearse(&self, outputs: &[File], shared: &[SharedFile]) -> Result<Vec<Diagnostic>> {
        let shared = shared.iter().map(SharedEntry::of).collect();
        let new = Manifest { files: outputs.iter().map(Entry::of).collect(), shared, ..Manifest::default() };
        self.refuse_impossible_names(&outputs.iter().collect::<Vec<_>>())?;
        let (plan, _) = self.plan(&Manifest::read(self.folder, self.atlas).unwrap_or_default(), &new);
        Ok(self.changes(plan)?.warnings)
    }

    /// Deletes an atlas that no longer exists. `new_folders` are those that an atlas of its name goes to now.
    pub fn remove(&self, new_folders: &[String]) -> Result<Changes> {
        let lock = self.lock()?;
        let old = Manifest::read(self.folder, self.atlas).unwrap_or_default();
        let (mut plan, _) = self.plan(&old, &Manifest::default());
        let name = Manifest::file_name(self.atlas);
        // Where case is ignored, an atlas that was renamed only in case has the very same manifest.
        let is_reused = self.known.planned.iter().any(|new| self.are_one_file(&name, &Manifest::file_name(new)));
        if self.folder.join(&name).is_file() && !is_reused {
            plan.obstacles.extend(self.obstacle_to_manifest());
            plan.delete.push(name);
        }
        let mut changes = self.changes(plan)?;
        if !is_reused {
            changes.warnings.extend(self.warnings_of_staying_files(&old, new_folders));
        }
        if let Some(lock) = lock {
            self.commit(&lock, &[], &changes.removed, None)?;
        }
        Ok(changes)
    }

    /// The warnings for the files of a gone atlas that hold work: one for each layout, and one for all others.
    fn warnings_of_staying_files(&self, old: &Manifest, new_folders: &[String]) -> Vec<Diagnostic> {
        let fix = match new_folders {
            [] => "if the atlas has a new name or folder, move this file over the new one".to_owned(),
            [folder] => format!("to keep them, move this file over the new one in {folder},"),
            _ => format!("to keep them, move this file over the new one in one of {},", first_few(new_folders)),
        };
        let warning = |entry: &Entry, work: &str| {
            let file = self.folder.join(&entry.path);
            let cause = format!("it stays with {work}, though its atlas is gone from this folder");
            file.is_file().then(|| diagnostic!(FileStays, "{cause}; {fix} and build again").in_file(&file))
        };
        let layouts = old.shared.iter().map(|shared| &shared.entry).chain(&old.files).filter(|entry| entry.is_layout());
        let mut warnings: Vec<_> = layouts.filter_map(|entry| warning(entry, "the places of the sprites")).collect();
        let mut others =
            old.shared.iter().filter(|shared| !shared.entry.is_layout() && !self.is_still_only_ours(shared));
        warnings.extend(others.find_map(|shared| warning(&shared.entry, "its ids and settings")));
        warnings
    }

    /// The plan for going from the `old` manifest to the `new` one, and what it found on the disk.
    fn plan(&self, old: &Manifest, new: &Manifest) -> (Plan, HashMap<String, Found>) {
        let Neighbours { claims, surrendered, mut merging } = self.neighbours();
        merging.extend(names_in_conflict(old));
        let shared: Vec<Entry> = new.shared.iter().map(|shared| shared.entry.clone()).collect();
        let only_ours = old.shared.iter().filter(|shared| self.is_still_only_ours(shared)).map(|shared| &shared.entry);
        let listed: Vec<Entry> = old.files.iter().chain(only_ours).cloned().collect();
        let paths = listed.iter().chain(&new.files).chain(&shared).map(|entry| entry.path.as_str());
        let disk = survey(self.folder, paths, self.inputs);
        let situation = Situation {
            listed: &listed,
            merging: &merging,
            surrendered: &surrendered,
            claims: &claims,
            outputs: &new.files,
            shared: &shared,
            disk: &disk,
            force: self.force || self.is_private,
            takes_over: self.takes_over,
            is_check: self.check,
        };
        (plan(&situation), disk)
    }

    /// Whether a shared file holds no work of the user's, so that it may be deleted like any output.
    fn is_still_only_ours(&self, shared: &SharedEntry) -> bool {
        shared.is_only_ours() && shared.entry.is_intact(self.folder)
    }

    fn neighbours(&self) -> Neighbours<'_> {
        let mut neighbours = Neighbours::default();
        for atlas in self.known.neighbours(self.atlas) {
            // Where case is ignored, the manifest of a name that differs only in case is this atlas's own.
            let is_own = self.are_one_file(&Manifest::file_name(atlas), &Manifest::file_name(self.atlas));
            let Some(manifest) = Manifest::read(self.folder, atlas) else { continue };
            if !self.known.gone.contains(atlas) {
                let present = manifest.files.iter().filter(|entry| self.folder.join(&entry.path).exists());
                neighbours
                    .claims
                    .extend(present.map(|entry| (fold_case(&entry.path), Claim { atlas, digest: entry.digest })));
            } else if !is_own && !self.known.gone.contains(self.atlas) {
                neighbours.merging.extend(names_in_conflict(&manifest));
                neighbours.surrendered.extend(manifest.files);
            }
        }
        neighbours
    }

    /// Whether the manifest in the folder can stay as it is.
    fn leaves_manifest(&self, old: &Manifest, new: &Manifest, new_file: &File) -> bool {
        if self.check {
            // A check asks whether the outputs are right, and not which build or which owner wrote them.
            return !old.is_damaged && old.outputs().eq(new.outputs());
        }
        if old.is_from_other_build && !old.is_damaged && !self.is_private {
            return old.has_same_files_and_owner(new);
        }
        Entry::of(new_file).is_intact(self.folder)
    }

    fn obstacle_to_manifest(&self) -> Option<(String, Obstacle)> {
        let name = Manifest::file_name(self.atlas);
        let metadata = fs::metadata(self.folder.join(&name)).ok()?;
        (metadata.permissions().readonly() && !self.check).then_some((name, Obstacle::ReadOnly))
    }

    /// The plan as a report, or its obstacles as an error. To a check, a file that only needs `--force` is stale.
    fn changes(&self, plan: Plan) -> Result<Changes> {
        let mut changes = Changes { written: plan.write, removed: plan.delete, warnings: Vec::new() };
        let mut faults = Vec::new();
        for (path, obstacle) in plan.obstacles {
            let fault = messages::of_obstacle(&obstacle).in_file(&self.folder.join(&path));
            match obstacle {
                Obstacle::Unlisted | Obstacle::Changed if self.check => {
                    changes.warnings.push(fault.with_code(Code::NeedsForce));
                    changes.written.push(path);
                }
                _ => faults.push(fault),
            }
        }
        for (path, why) in plan.spare {
            changes.warnings.push(messages::of_spared(why).in_file(&self.folder.join(path)));
        }
        Error::unless_empty(ErrorKind::Output, faults).map(|()| changes)
    }

    /// Writes and deletes all of these files or none. Of the two `manifests`, the first stands while that goes on.
    fn commit(&self, lock: &Lock, write: &[&File], delete: &[String], manifests: Option<[&File; 2]>) -> Result<()> {
        let mut staging = lock.staging(self.atlas)?;
        let interim_manifest = manifests.map(|[interim, _]| staging.stage(interim)).transpose()?;
        let staged: Vec<_> = write.iter().map(|file| staging.stage(file)).collect::<Result<_>>()?;
        let final_manifest = manifests.map(|[_, last]| staging.stage(last)).transpose()?;
        // Nothing is deleted until the new files are in place, except where the old and the new name may be one file.
        let arriving: HashSet<String> = write.iter().map(|file| fold_case(&file.path)).collect();
        let (namesakes, others): (Vec<_>, Vec<_>) = delete.iter().partition(|path| arriving.contains(&fold_case(path)));

        if let Some(manifest) = interim_manifest {
            staging.install(manifest)?;
        }
        for path in namesakes {
            staging.withdraw(path)?;
        }
        for file in staged {
            staging.install(file)?;
        }
        for path in others {
            staging.withdraw(path)?;
        }
        if let Some(manifest) = final_manifest {
            staging.install(manifest)?;
        }
        staging.keep();
        Ok(())
    }

    fn lock(&self) -> Result<Option<Lock<'_>>> {
        if self.check { Ok(None) } else { Lock::take(self.folder).map(Some) }
    }

    /// Whether two names that differ at most in case lead to one file on this system.
    fn are_one_file(&self, a: &str, b: &str) -> bool {
        fold_case(a) == fold_case(b) && files::resolve(&self.folder.join(a)) == files::resolve(&self.folder.join(b))
    }

    /// This comes before any look at the files, since on Windows reading `con.png` would wait for the keyboard.
    fn refuse_impossible_names(&self, files: &[&File]) -> Result<()> {
        let mut faults = Vec::new();
        for File { path, .. } in files {
            if let Some(cause) = path.split('/').find_map(names::reason_system_refuses) {
                faults.push(
                    diagnostic!(InvalidName, "cannot write, since {cause}; choose another name")
                        .in_file(&self.folder.join(path)),
                );
            }
        }
        Error::unless_empty(ErrorKind::Output, faults)
    }
}

/// The folded names of all files in a manifest that has conflict markers, and none of any other.
fn names_in_conflict(manifest: &Manifest) -> impl Iterator<Item = String> {
    manifest.files.iter().filter(|_| manifest.has_conflict).map(|entry| fold_case(&entry.path))
}

/// The manifest that stands while files are being replaced. It lists the old and the new content of each, so that the
/// next run can account for every file if this one is killed half way.
fn interim_manifest(old: &Manifest, new: Manifest, changes: &Changes, disk: &HashMap<String, Found>) -> Manifest {
    let mut files = new.files;
    let shared: HashSet<&String> = new.shared.iter().map(|shared| &shared.entry.path).collect();
    for path in changes.written.iter().chain(&changes.removed).filter(|path| !shared.contains(path)) {
        if let Some(Found::File(file)) = disk.get(path) {
            files.extend(file.digests.first().map(|&digest| Entry { path: path.clone(), digest }));
        }
    }
    let only_ours = new.shared.iter().filter(|shared| shared.is_only_ours());
    let shared = old.shared.iter().chain(only_ours).cloned().collect();
    Manifest { owner: new.owner, summary: new.summary, files, shared, ..Manifest::default() }
}
