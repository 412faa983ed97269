//! The threads of one run: a pool for the stages, and plain threads for the atlases.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::model::{Error, ErrorKind, Result, diagnostic};
use crate::support::locks;
use crate::support::parallel::{self, Task};
use crate::support::sorting::Sorting;

/// A thread pool whose threads have ended once it is dropped.
///
/// Rayon alone lets them end some time later, and Wine can crash if the process ends at that moment.
pub(super) struct Workers {
    /// There is none if the caller's own thread does the work.
    pool: Option<ThreadPool>,
    /// Dropped after the pool, which tells them to end.
    _threads: Joined,
}

/// Threads that are waited for when this is dropped.
struct Joined(Vec<JoinHandle<()>>);

impl Workers {
    /// Starts `count` threads, or one for each core if that is 0. For a count of 1 inside a pool, it starts none.
    pub fn start(count: usize) -> Result<Self> {
        let mut threads = Joined(Vec::new());
        if is_single(count) && rayon::current_thread_index().is_some() {
            return Ok(Self { pool: None, _threads: threads });
        }
        let builder = ThreadPoolBuilder::new().num_threads(count.min(256)).spawn_handler(|worker| {
            threads.0.push(thread::Builder::new().spawn(|| worker.run())?);
            Ok(())
        });
        let pool = builder.build().map_err(cannot_start)?;
        Ok(Self { pool: Some(pool), _threads: threads })
    }

    /// Runs `work`, whose parallel steps then use these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => parallel::erased(work, |task| install_task(pool, task)),
            None => work(),
        }
    }

    pub fn count(&self) -> usize {
        self.pool.as_ref().map_or(1, ThreadPool::current_num_threads)
    }
}

/// It is not generic, so that rayon's code for it is compiled once.
fn install_task(pool: &ThreadPool, task: Task) {
    pool.install(task);
}

/// Whether a run with this count of threads has only one. WebAssembly cannot start any.
fn is_single(count: usize) -> bool {
    count == 1 || cfg!(target_family = "wasm")
}

fn cannot_start(cause: ThreadPoolBuildError) -> Error {
    Error::new(ErrorKind::Options, diagnostic!(OutOfResources, "cannot start threads: {cause}; lower --threads"))
}

/// Runs `work` with its parallel steps on `count` threads. With a count of 1, the caller's thread is that one.
pub(crate) fn on_threads<T: Send + 'static>(
    count: usize,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    on_caller_if_one_thread(count, move || Workers::start(count)?.install(work))
}

/// Runs `work`. If `count` is 1, the caller's thread is a pool meanwhile, so that [`Workers::start`] starts no thread.
///
/// Rayon's `use_current_thread` would leave the thread in that pool for good, which would slow the caller's own code.
pub(crate) fn on_caller_if_one_thread<T: Send + 'static>(
    count: usize,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    if !is_single(count) || rayon::current_thread_index().is_some() {
        return work();
    }
    let shared = Arc::new(Mutex::new(None));
    let of_task = Arc::clone(&shared);
    run_as_only_worker(Box::new(move || *locks::lock(&of_task) = Some(panic::catch_unwind(AssertUnwindSafe(work)))))?;
    let result = locks::lock(&shared).take().expect("the work has run");
    result.unwrap_or_else(|cause| panic::resume_unwind(cause))
}

/// Makes a pool whose only worker is the caller's thread, and runs a task in it.
fn run_as_only_worker(task: Box<dyn FnOnce() + Send>) -> Result<()> {
    let mut only_worker = None;
    let builder = ThreadPoolBuilder::new().num_threads(1).spawn_handler(|worker| {
        only_worker = Some(worker);
        Ok(())
    });
    let pool = builder.build().map_err(cannot_start)?;
    pool.spawn(task);
    // The worker of a dropped pool returns once its work is done.
    drop(pool);
    only_worker.expect("the pool has one worker").run();
    Ok(())
}

impl Drop for Joined {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            // A job's panic has gone to whoever waited for the job.
            let _ = thread.join();
        }
    }
}

/// Applies `work` to the items on this many plain threads, and returns the results in order.
///
/// Unlike the threads of a pool, these may wait for a lock or for memory without holding up other work.
pub(super) fn in_parallel<T: Sync, R: Send>(items: &[T], threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next_index = AtomicUsize::new(0);
    let take_items = || {
        let mut results = Vec::new();
        loop {
            let index = next_index.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return results };
            results.push((index, work(item)));
        }
    };
    let mut results = thread::scope(|scope| {
        let others: Vec<_> = (1..threads.min(items.len())).map(|_| scope.spawn(take_items)).collect();
        let mut results = take_items();
        for other in others {
            results.extend(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        results
    });
    results.order_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use std::cell::OnceCell;

    use super::*;

    #[test]
    fn no_thread_outlives_its_run() {
        thread_local!(static HELD: OnceCell<Arc<()>> = const { OnceCell::new() });
        for _ in 0..20 {
            let token = Arc::new(());
            let workers = Workers::start(4).unwrap();
            workers.install(|| rayon::broadcast(|_| HELD.with(|held| held.set(Arc::clone(&token)).unwrap())));
            assert_eq!(Arc::strong_count(&token), 5);
            drop(workers);
            assert_eq!(Arc::strong_count(&token), 1);
        }
    }
}
