//! A cache of small values that outlives the run, and that any number of runs can use at once.
//!
//! Values that are made together are mostly wanted together again, so they are stored together, in *packs*. A pack is a
//! file that never changes, and its name says all that is needed to choose it: a sample of its keys, its length and its
//! checksum. A run lists the folder once, and then reads only the packs in whose sample it finds a key that it wants. So
//! there is no index to lock or to repair, and the packs of other projects are never opened.
//!
//! A pack of which only a small part is wanted may be overlooked. That costs time and nothing else, as does every failure
//! to read or write.

use std::collections::HashSet;
use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_64;

use super::key_set::{KeyMap, KeySet};
use super::parallel;
use super::sorting::Sorting;
use super::{files, locks};

/// What is stored under a key.
pub(crate) type Value = [u8; 24];

/// The subfolder of the cache folder that holds the packs.
const SUBFOLDER: &str = "blocks";
const EXTENSION: &str = ".atlasmith-pack";

/// The bytes of a key and its value. A pack is a list of such records.
const RECORD_BYTES: usize = size_of::<u128>() + size_of::<Value>();
/// Fewer records than this are quicker to make again than a file is worth.
const FEWEST_RECORDS: usize = 32;
const MOST_RECORDS: usize = 8192;
/// The keys of a pack that its name samples.
const SAMPLES: usize = 8;
/// The hex digits of one sample, which are the end of its key.
const SAMPLE_DIGITS: usize = 12;
/// The hex digits of the number of records.
const LENGTH_DIGITS: usize = 4;
const CHECKSUM_DIGITS: usize = 16;

/// The most that the cache holds. The limit on packs keeps the folder quick to list.
const CAPACITY: Usage = Usage { bytes: 1 << 30, packs: 4096 };

/// One run's access to the cache. It touches the disk only when it is asked for a value.
pub(crate) struct DiskCache {
    folder: PathBuf,
    is_read_only: bool,
    capacity: Usage,
    listing: OnceLock<Mutex<Listing>>,
}

/// The room that some packs take.
#[derive(Clone, Copy, Default)]
struct Usage {
    bytes: u64,
    packs: u64,
}

/// The packs that were in the folder when the run first looked, and those that it has written since.
#[derive(Default)]
struct Listing {
    packs: Vec<Pack>,
    /// For each sample, the index of a pack that has it.
    by_sample: KeyMap<u64, usize>,
    usage: Usage,
}

/// What the name of a pack says.
#[derive(Clone, Copy)]
struct Pack {
    samples: [u64; SAMPLES],
    records: usize,
    checksum: u64,
}

impl DiskCache {
    pub fn new(cache_folder: &Path, is_read_only: bool) -> Self {
        Self { folder: cache_folder.join(SUBFOLDER), is_read_only, capacity: CAPACITY, listing: OnceLock::new() }
    }

    /// Fills the gaps in `values`, which has a place for each of the `keys`, with the values that it finds.
    pub fn fill<T>(&self, keys: &KeySet, values: &mut [Option<T>], parse: impl Fn(&Value) -> T) {
        let mut tried = HashSet::new();
        for (index, pack) in self.packs_that_sample(keys, values) {
            // An earlier pack may have had this key too.
            if values[index].is_some() || !tried.insert(pack.checksum) {
                continue;
            }
            let Some(bytes) = self.read(pack) else { continue };
            // Keys mostly come in the order in which they were stored.
            let mut next = 0;
            for record in bytes.as_chunks::<RECORD_BYTES>().0 {
                let (key, value) = record.split_first_chunk().expect("a record starts with its key");
                if let Some(index) = keys.index_of(u128::from_le_bytes(*key), next) {
                    values[index] = value.as_array().map(&parse);
                    next = index + 1;
                }
            }
        }
    }

    /// Stores the `record` of each item, and drops the oldest packs if the cache is then too full. Items that are likely
    /// to be wanted together should be neighbours.
    pub fn store<T: Sync>(&self, items: &[T], record: impl Fn(&T) -> (u128, Value) + Sync) {
        if self.is_read_only || items.len() < FEWEST_RECORDS || fs::create_dir_all(&self.folder).is_err() {
            return;
        }
        // The folder is listed before the new packs are in it, so that they count once.
        drop(self.listing());
        let pack_count = items.len().div_ceil(MOST_RECORDS);
        let parts = items.chunks(items.len().div_ceil(pack_count));
        let write = |part: &[T]| self.write(&part.iter().map(&record).collect::<Vec<_>>()).ok();
        let written: Vec<Pack> = parallel::flat_map(parts, write);

        let mut listing = self.listing();
        for pack in written {
            listing.add(pack);
        }
        if listing.usage.exceeds(self.capacity) {
            *listing = self.drop_oldest();
        }
    }

    /// The files that the cache in this folder consists of.
    #[cfg(feature = "cli")]
    pub fn files_in(cache_folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(packs_in(&cache_folder.join(SUBFOLDER))?.map(|(_, entry)| entry.path()).collect())
    }

    fn listing(&self) -> MutexGuard<'_, Listing> {
        let list = || Listing::of(packs_in(&self.folder).into_iter().flatten().map(|(pack, _)| pack));
        locks::lock(self.listing.get_or_init(|| Mutex::new(list())))
    }

    /// The index of each key that has no value yet and is among the samples of a pack, with that pack.
    fn packs_that_sample<T>(&self, keys: &KeySet, values: &[Option<T>]) -> Vec<(usize, Pack)> {
        let listing = self.listing();
        let mut found = Vec::new();
        for (index, &key) in keys.as_slice().iter().enumerate() {
            if values[index].is_none()
                && let Some(&pack) = listing.by_sample.get(&sample_of(key))
            {
                found.push((index, listing.packs[pack]));
            }
        }
        found
    }

    /// Reads a pack and marks it as used now. Returns `None` if it is gone, damaged or still being written.
    fn read(&self, pack: Pack) -> Option<Vec<u8>> {
        let path = self.folder.join(pack.file_name());
        let bytes = files::read_bytes(&path, pack.bytes()).ok().filter(|bytes| xxh3_64(bytes) == pack.checksum)?;
        if !self.is_read_only {
            let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
        }
        Some(bytes)
    }

    /// Writes one pack. It needs no staging, since a reader ignores it until its checksum is right.
    fn write(&self, records: &[(u128, Value)]) -> io::Result<Pack> {
        let mut bytes = Vec::with_capacity(records.len() * RECORD_BYTES);
        for (key, value) in records {
            bytes.extend_from_slice(&key.to_le_bytes());
            bytes.extend_from_slice(value);
        }
        let sample = |number: usize| sample_of(records[records.len() * (2 * number + 1) / (2 * SAMPLES)].0);
        let pack = Pack { samples: std::array::from_fn(sample), records: records.len(), checksum: xxh3_64(&bytes) };

        let path = self.folder.join(pack.file_name());
        // A file of this name is a damaged copy, or one that another run has just made.
        let _ = fs::remove_file(&path);
        let written = File::create_new(&path)?.write_all(&bytes);
        if written.is_err() {
            let _ = fs::remove_file(&path);
        }
        written.map(|()| pack)
    }

    /// Deletes the packs that have gone unused for longest, and lists the others. It frees a quarter of the cache, so
    /// that few runs have to do this.
    fn drop_oldest(&self) -> Listing {
        let room = Usage { bytes: self.capacity.bytes / 4 * 3, packs: self.capacity.packs / 4 * 3 };
        let mut packs: Vec<(Pack, DirEntry)> = packs_in(&self.folder).into_iter().flatten().collect();
        packs.order_by_cached_key(|(_, entry)| entry.metadata().and_then(|metadata| metadata.modified()).ok());
        let mut kept = Vec::new();
        let mut usage = Usage::default();
        for (pack, entry) in packs.into_iter().rev() {
            usage.add(pack);
            if usage.exceeds(room) {
                let _ = fs::remove_file(entry.path());
            } else {
                kept.push(pack);
            }
        }
        Listing::of(kept)
    }
}

/// The packs in a folder. Any other file there is someone else's.
fn packs_in(folder: &Path) -> io::Result<impl Iterator<Item = (Pack, DirEntry)> + use<>> {
    let files = fs::read_dir(folder)?.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    Ok(files.filter_map(|entry| Some((Pack::parse(entry.file_name().to_str()?)?, entry))))
}

/// The part of a key that a name has room for.
fn sample_of(key: u128) -> u64 {
    key as u64 & ((1 << (4 * SAMPLE_DIGITS)) - 1)
}

impl Usage {
    fn add(&mut self, pack: Pack) {
        self.bytes += pack.bytes();
        self.packs += 1;
    }

    fn exceeds(self, limit: Self) -> bool {
        self.bytes > limit.bytes || self.packs > limit.packs
    }
}

impl Listing {
    fn of(packs: impl IntoIterator<Item = Pack>) -> Self {
        let mut listing = Self::default();
        for pack in packs {
            listing.add(pack);
        }
        listing
    }

    fn add(&mut self, pack: Pack) {
        self.by_sample.extend(pack.samples.map(|sample| (sample, self.packs.len())));
        self.usage.add(pack);
        self.packs.push(pack);
    }
}

impl Pack {
    fn bytes(self) -> u64 {
        (self.records * RECORD_BYTES) as u64
    }

    fn file_name(self) -> String {
        let Self { samples, records, checksum } = self;
        let samples = samples.map(|sample| format!("{sample:0SAMPLE_DIGITS$x}")).concat();
        format!("{samples}{records:0LENGTH_DIGITS$x}{checksum:0CHECKSUM_DIGITS$x}{EXTENSION}")
    }

    /// Reads a name that [`Self::file_name`] has made.
    fn parse(file_name: &str) -> Option<Self> {
        let mut rest = file_name.strip_suffix(EXTENSION)?;
        let mut take = |digits: usize| {
            let number;
            (number, rest) = rest.split_at_checked(digits)?;
            u64::from_str_radix(number, 16).ok()
        };
        let mut samples = [0; SAMPLES];
        for sample in &mut samples {
            *sample = take(SAMPLE_DIGITS)?;
        }
        let records = take(LENGTH_DIGITS)? as usize;
        let checksum = take(CHECKSUM_DIGITS)?;
        rest.is_empty().then_some(Self { samples, records, checksum })
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;
    use std::time::Duration;

    use xxhash_rust::xxh3::xxh3_128;

    use super::*;

    fn record(number: &u32) -> (u128, Value) {
        let mut value = [7; _];
        value[..4].copy_from_slice(&number.to_le_bytes());
        (xxh3_128(&number.to_le_bytes()), value)
    }

    fn store(cache: &DiskCache, numbers: Range<u32>) {
        cache.store(&numbers.collect::<Vec<_>>(), record);
    }

    /// How many of the numbers the cache has. It asserts that their values are right.
    fn count_found(cache: &DiskCache, numbers: Range<u32>) -> usize {
        let mut keys = KeySet::with_capacity(numbers.len());
        keys.insert_all(&numbers.clone().map(|number| record(&number).0).collect::<Vec<_>>(), &mut Vec::new());
        let mut values = vec![None; numbers.len()];
        cache.fill(&keys, &mut values, |value| *value);
        for (number, value) in numbers.zip(&values) {
            assert!(value.is_none_or(|value| value == record(&number).1), "{number}");
        }
        values.iter().flatten().count()
    }

    fn paths(folder: &Path) -> Vec<PathBuf> {
        fs::read_dir(folder.join(SUBFOLDER)).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    #[test]
    fn this_run_and_later_ones_find_what_is_stored() {
        let folder = tempfile::tempdir().unwrap();
        let first = DiskCache::new(folder.path(), false);
        store(&first, 0..20_000);
        store(&first, 20_000..20_100);
        for cache in [&first, &DiskCache::new(folder.path(), true)] {
            assert_eq!(count_found(cache, 0..30_000), 20_100);
            assert_eq!(count_found(cache, 3_000..4_000), 1_000, "an eighth of a pack has a sample");
            assert_eq!(count_found(cache, 40_000..41_000), 0);
        }
    }

    #[test]
    fn a_damaged_pack_gives_nothing_and_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let run = || DiskCache::new(folder.path(), false);
        store(&run(), 0..40);
        let path = &paths(folder.path())[0];
        let whole = fs::read(path).unwrap();
        let mut versions = vec![Vec::new(), whole[..RECORD_BYTES].to_vec(), whole.repeat(2), vec![0; whole.len()]];
        for at in (0..whole.len()).step_by(7) {
            versions.push(whole.clone());
            versions.last_mut().unwrap()[at] ^= 1 << (at % 8);
        }
        for damaged in versions {
            fs::write(path, damaged).unwrap();
            assert_eq!(count_found(&run(), 0..40), 0);
        }
        store(&run(), 0..40);
        assert_eq!(count_found(&run(), 0..40), 40);
    }

    #[test]
    fn a_full_cache_drops_the_packs_that_went_unused_longest_and_no_other_file() {
        let eight_packs = 8 * 100 * RECORD_BYTES as u64;
        for capacity in [Usage { packs: 8, ..CAPACITY }, Usage { bytes: eight_packs, ..CAPACITY }] {
            let folder = tempfile::tempdir().unwrap();
            let run = || DiskCache { capacity, ..DiskCache::new(folder.path(), false) };
            let numbers = |pack: u32| pack * 100..(pack + 1) * 100;
            let notes = folder.path().join(SUBFOLDER).join("notes.txt");
            for pack in 0..8 {
                store(&run(), numbers(pack));
                fs::write(&notes, "mine").unwrap();
                // An hour passes.
                for path in paths(folder.path()) {
                    let file = File::options().write(true).open(path).unwrap();
                    let modified = file.metadata().unwrap().modified().unwrap();
                    file.set_modified(modified - Duration::from_secs(3600)).unwrap();
                }
            }
            assert_eq!(count_found(&run(), numbers(0)), 100);
            store(&run(), numbers(8));
            let kept: Vec<u32> = (0..9).filter(|&pack| count_found(&run(), numbers(pack)) == 100).collect();
            assert_eq!(kept, [0, 4, 5, 6, 7, 8]);
            assert!(notes.is_file());
        }
    }

    #[test]
    fn runs_that_store_read_and_drop_at_once_get_only_right_values() {
        let folder = tempfile::tempdir().unwrap();
        let run = || DiskCache { capacity: Usage { packs: 8, ..CAPACITY }, ..DiskCache::new(folder.path(), false) };
        let work = |thread: u32| {
            for round in 0..40 {
                let start = (round + thread) % 12 * 500;
                let cache = run();
                count_found(&cache, start..start + 1_000);
                store(&cache, start..start + 500);
            }
        };
        std::thread::scope(|scope| {
            for thread in 0..4 {
                scope.spawn(move || work(thread));
            }
        });
        store(&run(), 9_000..9_100);
        assert!(paths(folder.path()).len() <= 8);
    }
}
