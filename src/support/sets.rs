//! Disjoint sets of numbers, also known as union-find.

/// A division of the numbers from 0 into sets that can be joined. A set is known by its lowest member.
///
/// The list gives each number a lower one of its set, and the lowest itself.
#[derive(Default)]
pub(crate) struct DisjointSets(Vec<u32>);

impl DisjointSets {
    /// Starts with each number below `count` in a set of its own.
    pub fn with_members(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// Adds the next number as a set of its own, and returns it.
    pub fn add(&mut self) -> usize {
        self.0.push(self.0.len() as u32);
        self.0.len() - 1
    }

    /// The lowest number in the set of `member`. It shortens the way there for later calls.
    pub fn lowest(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    /// Makes one set of the sets that `a` and `b` are in.
    pub fn join(&mut self, a: usize, b: usize) {
        let a = self.lowest(a);
        let b = self.lowest(b);
        self.0[a.max(b)] = a.min(b) as u32;
    }
}
