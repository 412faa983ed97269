//! Reads the files of a commit through the `git` command. It changes neither the work tree nor the index.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::model::{Diagnostic, diagnostic};
use crate::support::{files, limits};

/// One commit of a repository.
pub(super) struct Commit {
    /// The real path of the top of the work tree.
    pub root: PathBuf,
    /// Its files, by their paths from there.
    pub entries: BTreeMap<String, Entry>,
    /// The folder in which Git LFS keeps the files that it has downloaded.
    lfs_objects: PathBuf,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub kind: EntryKind,
    /// The id of its content or, for a submodule, of its commit.
    pub id: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EntryKind {
    File,
    Link,
    Submodule,
}

impl Commit {
    /// Lists a revision of the repository that `folder` is in.
    pub fn open(folder: &Path, revision: &str) -> Result<Self, Diagnostic> {
        let no_repository = |cause| {
            diagnostic!(
                UnreadableRevision,
                "git finds no repository here ({cause}); compare two output folders instead"
            )
        };
        let root = run(folder, &["rev-parse", "--show-toplevel"])?.map_err(no_repository)?;
        let root = files::resolve(Path::new(root.trim_end_matches('\n')));
        let commit =
            run(&root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])?;
        let commit = commit.map_err(|_| {
            diagnostic!(
                UnreadableRevision,
                "git knows no revision `{revision}`; check its name, or fetch it if the clone is shallow"
            )
        })?;
        let listing = run(&root, &["ls-tree", "-r", "-z", commit.trim_end()])?.map_err(failed)?;
        let git_folder =
            root.join(run(&root, &["rev-parse", "--git-common-dir"])?.map_err(failed)?.trim_end_matches('\n'));
        let storage = run(&root, &["config", "lfs.storage"])?.unwrap_or_else(|_| "lfs".to_owned());
        Ok(Self {
            entries: listing.split('\0').filter_map(parse_entry).collect(),
            lfs_objects: git_folder.join(storage.trim_end_matches('\n')).join("objects"),
            root,
        })
    }

    /// Calls `take` with the index and the bytes of each of these contents, in order.
    pub fn read_all(
        &self,
        ids: &[&str],
        mut take: impl FnMut(usize, Vec<u8>) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let mut command = git(&self.root, &["cat-file", "--batch"]);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(cannot_run)?;
        let mut requests = child.stdin.take().expect("it is piped");
        let answers = child.stdout.take().expect("it is piped");
        let result = std::thread::scope(|scope| {
            // Git answers while it is asked, so one thread alone would fill both pipes and stop.
            scope.spawn(move || requests.write_all((ids.join("\n") + "\n").as_bytes()));
            let mut answers = BufReader::new(answers);
            (0..ids.len()).try_for_each(|index| take(index, read_answer(&mut answers).map_err(failed)?))
        });
        let _ = child.wait();
        result
    }

    /// The file that a pointer of Git LFS stands for, or `None` if that has not been downloaded.
    pub fn lfs_content(&self, pointer: &[u8]) -> Option<Vec<u8>> {
        let id = str::from_utf8(pointer).ok()?.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
        let id = Some(id).filter(|id| id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        files::read_bytes(&self.lfs_objects.join(&id[..2]).join(&id[2..4]).join(id), limits::IMAGE_FILE_BYTES).ok()
    }
}

/// Reads a line of `ls-tree`, such as `100644 blob ID\tPATH`.
fn parse_entry(line: &str) -> Option<(String, Entry)> {
    let (facts, path) = line.split_once('\t')?;
    let kind = match facts.split(' ').next()? {
        "120000" => EntryKind::Link,
        "160000" => EntryKind::Submodule,
        _ => EntryKind::File,
    };
    Some((path.to_owned(), Entry { kind, id: facts.rsplit(' ').next()?.to_owned() }))
}

/// Reads one answer of `cat-file`: a line that ends in a length, that many bytes, and a line end.
fn read_answer(answers: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    let length = header.trim_end().rsplit(' ').next().and_then(|length| length.parse::<u64>().ok());
    let length = length.ok_or_else(|| io::Error::other("the content of a file is missing"))?;
    // A file that is past the limit is cut just after that, so that its reader refuses it.
    let mut content = Vec::new();
    answers.take(length.min(limits::IMAGE_FILE_BYTES + 1)).read_to_end(&mut content)?;
    io::copy(&mut answers.take(length - content.len() as u64 + 1), &mut io::sink())?;
    Ok(content)
}

fn git(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(arguments).stdin(Stdio::null());
    command
}

/// Runs git, and returns what it prints or else the first line of its error. It fails if git does not start.
fn run(folder: &Path, arguments: &[&str]) -> Result<Result<String, String>, Diagnostic> {
    let output = git(folder, arguments).output().map_err(cannot_run)?;
    if output.status.success() {
        return Ok(Ok(String::from_utf8_lossy(&output.stdout).into_owned()));
    }
    Ok(Err(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().to_owned()))
}

fn cannot_run(cause: io::Error) -> Diagnostic {
    diagnostic!(UnreadableRevision, "cannot run git: {cause}; install it, or compare two output folders instead")
}

fn failed(cause: impl std::fmt::Display) -> Diagnostic {
    diagnostic!(UnreadableRevision, "git cannot read the revision ({cause}); fetch it in full")
}
