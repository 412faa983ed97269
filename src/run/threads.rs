//! The threads of one run: a pool for the stages, and plain threads for the atlases.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::model::{Error, ErrorKind, Result, diagnostic};

/// A thread pool whose threads have ended once it is dropped.
///
/// Rayon alone lets them end some time later, and Wine can crash if the process ends at that moment.
pub(super) struct Workers {
    pool: ThreadPool,
    /// Dropped after the pool, which tells them to end.
    _threads: Joined,
}

/// Threads that are waited for when this is dropped.
struct Joined(Vec<JoinHandle<()>>);

impl Workers {
    /// Starts `count` threads, or one for each core if that is 0.
    pub fn start(count: usize) -> Result<Self> {
        let mut threads = Joined(Vec::new());
        let builder = ThreadPoolBuilder::new().num_threads(count.min(256)).spawn_handler(|worker| {
            threads.0.push(thread::Builder::new().spawn(|| worker.run())?);
            Ok(())
        });
        match builder.build() {
            Ok(pool) => Ok(Self { pool, _threads: threads }),
            Err(cause) => Err(Error::new(
                ErrorKind::Options,
                diagnostic!(OutOfResources, "cannot start threads: {cause}; lower --threads"),
            )),
        }
    }
}

impl Deref for Workers {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        &self.pool
    }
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
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use std::cell::OnceCell;
    use std::sync::Arc;

    use super::*;

    #[test]
    fn no_thread_outlives_its_run() {
        thread_local!(static HELD: OnceCell<Arc<()>> = const { OnceCell::new() });
        for _ in 0..20 {
            let token = Arc::new(());
            let workers = Workers::start(4).unwrap();
            workers.broadcast(|_| HELD.with(|held| held.set(Arc::clone(&token)).unwrap()));
            assert_eq!(Arc::strong_count(&token), 5);
            drop(workers);
            assert_eq!(Arc::strong_count(&token), 1);
        }
    }
}
