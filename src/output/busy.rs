//! Waits for others: for a program that has a file open, which Windows then lets nobody replace, and for another run.

use std::fs::File;
use std::io;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// How long a step is tried again. That is enough for a virus scanner, or for a game that loads a page.
const RETRY_TIME: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(10);

/// The error numbers of Windows for a file that is in use.
const ACCESS_DENIED: i32 = 5;
const SHARING_VIOLATION: i32 = 32;
const LOCK_VIOLATION: i32 = 33;
const USER_MAPPED_FILE: i32 = 1224;

/// Runs `step`, and tries again for a while if its file is in use. If the file stays in use, the error has the kind `ResourceBusy`.
pub(super) fn with_retry<T>(mut step: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let start = Instant::now();
    loop {
        match step() {
            Err(cause) if may_be_in_use(&cause) && start.elapsed() < RETRY_TIME => sleep(PAUSE),
            Err(cause) if may_be_in_use(&cause) => return Err(io::Error::new(io::ErrorKind::ResourceBusy, cause)),
            outcome => return outcome,
        }
    }
}

/// Whether the error could mean that a file is in use. Windows gives the same error for a missing permission.
fn may_be_in_use(cause: &io::Error) -> bool {
    cfg!(windows)
        && matches!(cause.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION | LOCK_VIOLATION | USER_MAPPED_FILE))
}

/// Locks a folder, after waiting for any other run. The system lets go of the handle when the process ends, however it ends.
#[cfg(not(windows))]
pub(super) fn lock_folder(folder: &Path) -> io::Result<File> {
    let handle = File::open(folder)?;
    // Some network file systems have no locks, which is no reason to write nothing.
    let _ = handle.lock();
    Ok(handle)
}

/// The same for Windows, which cannot lock a folder. A file that is open to nobody else stands in, and goes away with its handle.
#[cfg(windows)]
pub(super) fn lock_folder(folder: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const DELETE_ON_CLOSE: u32 = 0x0400_0000;
    let mut options = File::options();
    options.write(true).create(true).share_mode(0).custom_flags(DELETE_ON_CLOSE);
    // While the last holder's file is being deleted, access is denied.
    let try_to_open = || match options.open(folder.join(".atlasmith-lock")) {
        Err(cause) if cause.raw_os_error() == Some(SHARING_VIOLATION) => Ok(None),
        outcome => outcome.map(Some),
    };
    loop {
        match with_retry(try_to_open)? {
            Some(handle) => return Ok(handle),
            None => sleep(PAUSE),
        }
    }
}
