//! What the build and the page's requests share.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::xxh3_64;

use super::history::History;
use super::view::View;
use crate::decode;
use crate::model::{Diagnostic, Error, Result};
use crate::run::live::{Change, LiveBuild, Waker};
use crate::run::{AtlasConfig, Outcome};
use crate::support::names::natural_order;

/// A request for news is answered after this long even if there is none.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// A page that is open asks for news far more often than this.
const ABANDONED: Duration = Duration::from_secs(600);
/// For the answer to reach the page.
const LAST_WORDS: Duration = Duration::from_millis(200);

pub(super) struct Session {
    file: PathBuf,
    history: Mutex<History>,
    shared: Mutex<Shared>,
    news: Condvar,
    bell: OnceLock<Waker>,
}

struct Shared {
    snapshot: Snapshot,
    last_request: Instant,
    end: Option<ExitCode>,
}

/// The last build.
#[derive(Clone, Default)]
pub(super) struct Snapshot {
    /// It counts everything that a page should hear of.
    pub revision: u64,
    /// The stamp of the config that was last read.
    pub config: Option<u64>,
    pub is_building: bool,
    pub views: Vec<Arc<View>>,
    pub problems: Vec<Problem>,
    /// While there are any, the last good config stays in force.
    pub config_faults: Vec<Problem>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Problem {
    pub is_error: bool,
    pub atlas: Option<String>,
    pub fault: Diagnostic,
    /// If it is about a whole image, which slicing may mend.
    pub sheet: Option<SheetPlace>,
}

#[derive(Clone, PartialEq)]
pub(super) struct SheetPlace {
    pub table: String,
    pub subfolder: Option<String>,
    /// Inside its input folder.
    pub path: String,
    pub file: PathBuf,
}

pub(super) fn id_of_sheet(table: &str, path: &str) -> String {
    format!("{:x}", xxh3_64(format!("{table}\0{path}").as_bytes()))
}

impl Snapshot {
    /// Only the build's own inputs are found.
    pub fn sheet(&self, id: &str) -> Option<SheetPlace> {
        for view in &self.views {
            if let Some(sheet) = view.sheets.iter().find(|sheet| id_of_sheet(&view.table, &sheet.path) == id) {
                let (table, subfolder) = (view.table.clone(), view.subfolder.clone());
                return Some(SheetPlace { table, subfolder, path: sheet.path.clone(), file: sheet.file.clone() });
            }
        }
        let mut faulty = self.problems.iter().filter_map(|problem| problem.sheet.as_ref());
        faulty.find(|sheet| id_of_sheet(&sheet.table, &sheet.path) == id).cloned()
    }
}

/// Ends the session if its thread ends.
pub(super) struct End<'a>(&'a Session);

impl Drop for End<'_> {
    fn drop(&mut self) {
        self.0.end(ExitCode::FAILURE);
    }
}

impl Session {
    pub fn new(file: PathBuf) -> Self {
        let shared = Mutex::new(Shared { snapshot: Snapshot::default(), last_request: Instant::now(), end: None });
        Self { file, history: Mutex::default(), shared, news: Condvar::new(), bell: OnceLock::new() }
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Whoever holds it may change the file.
    pub fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// With `after`, it waits a while for a revision other than that.
    pub fn snapshot(&self, after: Option<u64>) -> Snapshot {
        let mut shared = self.shared();
        shared.last_request = Instant::now();
        let waited = self.news.wait_timeout_while(shared, LONGEST_WAIT, |now| Some(now.snapshot.revision) == after);
        waited.unwrap_or_else(PoisonError::into_inner).0.snapshot.clone()
    }

    fn update(&self, change: impl FnOnce(&mut Snapshot)) {
        let snapshot = &mut self.shared().snapshot;
        change(snapshot);
        snapshot.revision += 1;
        self.news.notify_all();
    }

    pub fn listen(&self, bell: Waker) {
        self.bell.get_or_init(|| bell);
    }

    /// The page has changed the file.
    pub fn note_save(&self) {
        self.bell.get().into_iter().for_each(Waker::wake);
        self.update(|_| {});
    }

    pub fn note_config_fault(&self, config: u64, error: &Error) {
        let faults = problems_of(error, None, &[]);
        self.update(|snapshot| (snapshot.config, snapshot.config_faults) = (Some(config), faults));
    }

    pub fn note_start(&self, change: &Change) {
        match change {
            Change::Settings => self.update(|now| (now.is_building, now.config_faults) = (true, Vec::new())),
            Change::Art(_) => self.update(|now| now.is_building = true),
            Change::Recheck => {}
        }
    }

    pub fn note_build(&self, config: u64, live: &LiveBuild, mut views: Vec<Arc<View>>, result: Result<Outcome>) {
        let mut problems = Vec::new();
        match result {
            Ok(Outcome { report, failures, .. }) => {
                problems
                    .extend(failures.iter().flat_map(|one| problems_of(&one.error, Some(&one.name), live.configs())));
                let warning = |fault: Diagnostic| Problem {
                    is_error: false,
                    atlas: fault.atlas().map(str::to_owned),
                    fault,
                    sheet: None,
                };
                problems.extend(report.diagnostics.into_iter().map(warning));
            }
            Err(error) => problems = problems_of(&error, None, live.configs()),
        }
        views.sort_by(|a, b| natural_order(&a.name, &b.name).then_with(|| a.table.cmp(&b.table)));
        self.update(|now| {
            (now.config, now.is_building, now.views, now.problems) = (Some(config), false, views, problems)
        });
    }

    pub fn end(&self, code: ExitCode) {
        self.shared().end = Some(code);
        self.news.notify_all();
    }

    pub fn end_when_dropped(&self) -> End<'_> {
        End(self)
    }

    /// A build that is cut off leaves whole files, and the next one mends the rest.
    pub fn wait_for_the_end(&self, ends_with_its_page: bool) -> ExitCode {
        let mut shared = self.shared();
        while shared.end.is_none() && !(ends_with_its_page && shared.last_request.elapsed() > ABANDONED) {
            shared = self.news.wait_timeout(shared, LONGEST_WAIT).unwrap_or_else(PoisonError::into_inner).0;
        }
        let code = shared.end.unwrap_or(ExitCode::SUCCESS);
        drop(shared);
        // The answer reads the history, so it comes before the wait for a change that is being written.
        std::thread::sleep(LAST_WORDS);
        drop(self.history());
        code
    }
}

fn problems_of(error: &Error, atlas: Option<&str>, tables: &[AtlasConfig]) -> Vec<Problem> {
    let problem = |fault: &Diagnostic| Problem {
        is_error: true,
        atlas: atlas.map(str::to_owned),
        fault: fault.clone(),
        sheet: sheet_of(fault, tables),
    };
    error.diagnostics().iter().map(problem).collect()
}

fn sheet_of(fault: &Diagnostic, tables: &[AtlasConfig]) -> Option<SheetPlace> {
    let (file, path) = (fault.file()?.to_owned(), fault.sprite()?.to_owned());
    let table = tables.iter().find(|table| table.settings.inputs.iter().any(|input| file.starts_with(input)))?;
    let is_whole_image = decode::type_of(&path).is_some() && file.ends_with(path.rsplit('/').next()?);
    is_whole_image.then(|| SheetPlace { table: table.name.clone(), subfolder: None, path, file })
}
