//! Indexes with types of their own, so that one kind cannot be taken for another.

use std::ops::{Index, IndexMut};

/// Declares an id type, which can index slices and vectors.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub usize);

        impl $name {
            /// Each item of a list with its id.
            pub fn of_each<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = (Self, T)> {
                (0..).map(Self).zip(items)
            }
        }

        id!(@index $name, [T]);
        id!(@index $name, Vec<T>);
    };
    (@index $name:ident, $list:ty) => {
        impl<T> Index<$name> for $list {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.0]
            }
        }

        impl<T> IndexMut<$name> for $list {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.0]
            }
        }
    };
}

id! {
    /// A sprite of an atlas, in natural order of the names. It is the same at every scale.
    SpriteId
}

id! {
    /// A tile of an atlas at one scale, in the order of the first sprites that show them.
    TileId
}

id! {
    /// A page of an atlas at one scale, from 0.
    PageId
}
