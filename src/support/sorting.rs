//! Stable sorts that share one copy of the algorithm.
//!
//! Each direct use of the standard library's sorts compiles it again, and a game waits for that in its first build.
//! Here a comparison costs an indirect call, so the hot loops of packing and compression sort directly.

use std::cmp::Ordering;

/// The sorts of a slice. Each keeps equal items in their order.
pub(crate) trait Sorting<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    /// As [`Self::order_by_key`], for a key that is slow to make. It makes each once.
    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Sorting<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let order = sorted_indexes(self.len(), &|a, b| compare(&self[a], &self[b]));
        permute(order, &mut |a, b| self.swap(a, b));
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        permute(sorted_indexes(keys.len(), &|a, b| keys[a].cmp(&keys[b])), &mut |a, b| self.swap(a, b));
    }
}

/// The items in ascending order, each once.
pub(crate) fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.order();
    items.dedup();
    items
}

/// Each key in ascending order, with its values in the order in which they come.
pub(crate) fn grouped<K: Ord, V>(mut pairs: Vec<(K, V)>) -> Vec<(K, Vec<V>)> {
    pairs.order_by(|a, b| a.0.cmp(&b.0));
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.last_mut() {
            Some((last, values)) if *last == key => values.push(value),
            _ => groups.push((key, vec![value])),
        }
    }
    groups
}

fn sorted_indexes(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Brings the item at `order[place]` to each `place`, by following each cycle with swaps.
fn permute(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        while order[place] != start {
            let source = std::mem::replace(&mut order[place], place);
            swap(place, source);
            place = source;
        }
        order[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorts_equal_those_of_the_standard_library() {
        for count in 0..200_u32 {
            let items =
                Vec::from_iter((0..count).map(|index| ((index + count).wrapping_mul(0x9E37_79B1) >> 27, index)));
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            let mut plain = items.clone();
            plain.order_by_key(|item| item.0);
            let mut cached = items.clone();
            cached.order_by_cached_key(|item| item.0);
            assert_eq!([&plain, &cached], [&expected; 2]);

            let groups = grouped(items.clone());
            assert_eq!(Vec::from_iter(groups.iter().map(|group| group.0)), distinct(items.iter().map(|item| item.0)));
            let ungrouped =
                groups.into_iter().flat_map(|(key, values)| values.into_iter().map(move |value| (key, value)));
            assert_eq!(Vec::from_iter(ungrouped), expected);
        }
    }
}
