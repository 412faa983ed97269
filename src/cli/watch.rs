//! `--watch`: pack again whatever a change touches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::console;
use super::summary::Printer;
use crate::build::batch::{Batch, Outcome, Run};
use crate::config::Plan;
use crate::model::{Error, ErrorKind, Result};
use crate::support::{files, names};

/// An editor's save is several events. It is over when none has come for this long.
const QUIET: Duration = Duration::from_millis(20);
/// Some editors move the old file away before they write the new one, so a file that is gone gets longer.
const QUIET_AFTER_REMOVAL: Duration = Duration::from_millis(400);
const LONGEST_WAIT: Duration = Duration::from_secs(1);

type Events = notify::Result<Event>;

pub(super) fn forever(load: &dyn Fn() -> Result<Batch>, run: Run, printer: Printer) -> Result<ExitCode> {
    let batch = load()?;
    if batch.family.config_file().is_none() {
        // Flags cannot be mended while this runs.
        let verdicts = batch.tables.iter().filter_map(|(_, packer)| Plan::new(packer).err());
        verdicts.into_iter().find(|error| error.kind() == ErrorKind::Options).map_or(Ok(()), Err)?;
    }
    let (sender, events) = mpsc::channel();
    let run = Run { memos: Some(Default::default()), ..run };
    let mut session = Session {
        batch,
        run,
        printer,
        sender,
        watcher: None,
        found: BTreeSet::new(),
        pages: BTreeSet::new(),
        failing: BTreeSet::new(),
        warned: BTreeSet::new(),
    };
    session.watch()?;
    session.pack(None, true)?;
    session.run.force = false;
    if !printer.quiet {
        console::note("watching for changes; stop with Ctrl+C");
    }
    loop {
        let Some(changed) = wait(&events) else {
            session.pack(None, false)?;
            continue;
        };
        let touches = |root: &Path| changed.iter().any(|path| root.starts_with(path));
        if session
            .batch
            .family
            .config_file()
            .is_some_and(|config| spellings(config).iter().any(|config| touches(config)))
        {
            match load() {
                Ok(batch) => session.reload(batch)?,
                Err(error) => {
                    session.fail(&error);
                    console::warning("the last good settings stay in force until the config is mended");
                }
            }
            continue;
        }
        let roots = session.roots();
        // A folder that was deleted or replaced has lost its watch.
        if roots.iter().any(|(_, root)| touches(root) && !root.is_file()) {
            session.watch()?;
        }
        let is_touched = |root: &Path| touches(root) || changed.iter().any(|path| session.may_be_art(path, root));
        let tables: BTreeSet<String> =
            roots.iter().filter(|(_, root)| is_touched(root)).map(|(table, _)| table.clone()).collect();
        if !tables.is_empty() {
            session.pack(Some(tables), false)?;
        }
    }
}

struct Session {
    batch: Batch,
    run: Run,
    printer: Printer,
    sender: Sender<Events>,
    watcher: Option<RecommendedWatcher>,
    /// By table, the inputs that only a run reveals, such as the targets of links.
    found: BTreeSet<(String, PathBuf)>,
    /// The pages written, which are the only outputs that look like art.
    pages: BTreeSet<PathBuf>,
    /// The tables that were in a round that failed, and whose recovery is therefore news.
    failing: BTreeSet<String>,
    warned: BTreeSet<String>,
}

/// Where a path's entry is and, if that is a link, where it leads.
fn spellings(path: &Path) -> BTreeSet<PathBuf> {
    let entry = path.parent().zip(path.file_name()).map(|(parent, leaf)| files::resolve(parent).join(leaf));
    entry.into_iter().chain([files::resolve(path)]).collect()
}

impl Session {
    /// Each table's input folders and files.
    fn roots(&self) -> BTreeSet<(String, PathBuf)> {
        let named =
            self.batch.tables.iter().flat_map(|(table, packer)| {
                packer.named_inputs().flat_map(spellings).map(|path| (table.clone(), path))
            });
        named.chain(self.found.iter().cloned()).collect()
    }

    /// A file is watched through its folder, since an editor may save by replacing it.
    fn watch(&mut self) -> Result<()> {
        let config = self.batch.family.config_file().into_iter().flat_map(spellings);
        let mut folders = BTreeMap::new();
        for root in self.roots().into_iter().map(|(_, root)| root).chain(config) {
            if let Some(parent) = root.ancestors().skip(1).find(|parent| parent.is_dir()) {
                folders.entry(parent.to_owned()).or_insert(RecursiveMode::NonRecursive);
            }
            if root.is_dir() {
                folders.insert(root, RecursiveMode::Recursive);
            }
        }
        let fault = |cause| {
            Error::new(
                ErrorKind::Input,
                format!("cannot watch the inputs: {cause}; check the system's limit on watches"),
            )
        };
        let mut watcher = notify::recommended_watcher(self.sender.clone()).map_err(fault)?;
        let mut covering: Option<PathBuf> = None;
        for (folder, mode) in folders {
            if !covering.as_ref().is_some_and(|covering| folder.starts_with(covering)) {
                match watcher.watch(&folder, mode) {
                    Err(cause) if matches!(cause.kind, notify::ErrorKind::MaxFilesWatch) => return Err(fault(cause)),
                    Err(cause) => console::warning(format_args!("cannot watch {}: {cause}", folder.display())),
                    Ok(()) => covering = (mode == RecursiveMode::Recursive).then_some(folder),
                }
            }
        }
        self.watcher = Some(watcher);
        Ok(())
    }

    /// Whether a change at `path` can alter the sprites in the folder `root`.
    fn may_be_art(&self, path: &Path, root: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(root) else { return false };
        let is_hidden = inside.iter().any(|part| part.to_string_lossy().starts_with('.'));
        let is_other_file = path.is_file() && names::strip_png(&path.to_string_lossy()).is_none();
        !is_hidden && !is_other_file && !self.pages.contains(path)
    }

    fn reload(&mut self, batch: Batch) -> Result<()> {
        // The scales may have changed, and atlases may be gone.
        self.run.memos = Some(Default::default());
        self.batch = batch;
        self.watch()?;
        self.pack(None, true)
    }

    fn fail(&self, error: &Error) {
        console::error(error);
        self.printer.abort(error);
    }

    /// Packs these tables, or all. Unless `always_tell`, a round that changes nothing says nothing.
    fn pack(&mut self, tables: Option<BTreeSet<String>>, always_tell: bool) -> Result<()> {
        let start = Instant::now();
        let mut batch = self.batch.clone();
        let tables = tables.unwrap_or_else(|| batch.tables.iter().map(|(table, _)| table.clone()).collect());
        let was_failing = !self.failing.is_disjoint(&tables);
        self.failing.extend(tables.clone());
        if batch.only.is_empty() {
            batch.only.extend(tables.clone());
        }
        let mut outcome: Outcome = match super::run_with_progress(&batch, &self.run, self.printer.quiet) {
            Ok(outcome) => outcome,
            Err(error) => {
                self.fail(&error);
                return Ok(());
            }
        };
        for atlas in &outcome.report.atlases {
            let folder = files::resolve(&atlas.output);
            self.pages.extend(atlas.pages.iter().map(|page| folder.join(&page.file)));
        }
        if always_tell || was_failing || !outcome.failures.is_empty() || !outcome.report.is_up_to_date() {
            if !always_tell && !outcome.report.is_up_to_date() {
                outcome.report.atlases.retain(|atlas| !atlas.is_up_to_date());
            }
            // A warning is news once, and again only after a change of the config.
            outcome
                .report
                .warnings
                .retain(|warning| self.warned.insert(warning.clone()) || always_tell || self.printer.json);
            self.printer.outcome(&outcome, start.elapsed())?;
        }
        self.failing.retain(|table| !outcome.failures.is_empty() || !tables.contains(table));
        let known = self.found.len();
        self.found.extend(outcome.other_inputs);
        if self.found.len() > known { self.watch() } else { Ok(()) }
    }
}

/// Blocks until something has changed and the changes have settled. Returns none if events were lost.
fn wait(events: &Receiver<Events>) -> Option<BTreeSet<PathBuf>> {
    let (mut changed, mut some_gone, mut some_there) = (BTreeSet::new(), false, false);
    let mut deadlines: Option<(Instant, Instant)> = None;
    loop {
        let event = match deadlines {
            None => events.recv().ok(),
            Some((quiet, last)) => {
                quiet.min(last).checked_duration_since(Instant::now()).and_then(|left| events.recv_timeout(left).ok())
            }
        };
        match event {
            None => return Some(changed),
            Some(Ok(event)) if event.need_rescan() => return None,
            // Reading the inputs is an event too.
            Some(Ok(Event { kind: EventKind::Access(_), .. })) => {}
            Some(Ok(event)) => {
                for sprite in event.paths.iter().filter(|path| names::strip_png(&path.to_string_lossy()).is_some()) {
                    (some_gone, some_there) = if sprite.exists() { (some_gone, true) } else { (true, some_there) };
                }
                let quiet = if some_gone && !some_there { QUIET_AFTER_REMOVAL } else { QUIET };
                changed.extend(event.paths);
                deadlines =
                    Some((Instant::now() + quiet, deadlines.map_or(Instant::now() + LONGEST_WAIT, |(_, last)| last)));
            }
            Some(Err(_)) => return None,
        }
    }
}
