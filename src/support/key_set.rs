//! Quick collections for keys that are hashes already.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::hint::black_box;

/// A map whose keys are hashes, and need no second hashing.
pub(crate) type KeyMap<K, V> = HashMap<K, V, BuildHasherDefault<KeyHasher>>;

/// The hasher of a [`KeyMap`].
#[derive(Default)]
pub(crate) struct KeyHasher(u64);

impl Hasher for KeyHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = u64::from_ne_bytes(*bytes.first_chunk().expect("a key has at least 64 bits"));
    }

    fn finish(&self) -> u64 {
        // The map also needs the top bits, which a key that was cut short lacks.
        self.0.wrapping_mul(0x9E37_79B1_85EB_CA87)
    }
}

/// The mark of a free slot.
const FREE: u32 = u32::MAX;

/// Distinct keys in the order of their insertion. The keys must be hashes, since their bits choose their slots.
///
/// A page has hundreds of thousands of keys. This takes a fraction of the time and the memory of a `HashMap` for them.
pub(crate) struct KeySet {
    keys: Vec<u128>,
    /// The index of a key in its own slot or in the next that was free. There are a power of two, and half stay free.
    slots: Vec<u32>,
}

impl KeySet {
    /// An empty set with room for `capacity` keys. It cannot grow beyond that.
    pub fn with_capacity(capacity: usize) -> Self {
        Self { keys: Vec::with_capacity(capacity), slots: vec![FREE; (2 * capacity).next_power_of_two()] }
    }

    /// Adds each key unless it is there, and appends its index to `indexes`.
    pub fn insert_all(&mut self, keys: &[u128], indexes: &mut Vec<u32>) {
        const BATCH: usize = 64;
        for batch in keys.chunks(BATCH) {
            // This loop has no branches, so the processor fetches all of the batch's slots from memory at once.
            let mask = self.slots.len() - 1;
            black_box(batch.iter().fold(0, |all, &key| all ^ self.slots[key as usize & mask]));
            for &key in batch {
                let slot = self.slot_of(key);
                if self.slots[slot] == FREE {
                    assert!(self.keys.len() < self.slots.len() / 2, "the set is full");
                    self.slots[slot] = self.keys.len() as u32;
                    self.keys.push(key);
                }
                indexes.push(self.slots[slot]);
            }
        }
    }

    /// The index of a key. It is found much sooner if it is the `likely` one.
    pub fn index_of(&self, key: u128, likely: usize) -> Option<usize> {
        if self.keys.get(likely) == Some(&key) {
            return Some(likely);
        }
        let index = self.slots[self.slot_of(key)];
        (index != FREE).then_some(index as usize)
    }

    pub fn as_slice(&self) -> &[u128] {
        &self.keys
    }

    /// The slot that holds a key, or the free one where it would go.
    fn slot_of(&self, key: u128) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = key as usize & mask;
        while self.slots[slot] != FREE && self.keys[self.slots[slot] as usize] != key {
            slot = (slot + 1) & mask;
        }
        slot
    }
}
