//! Typed indices into a profile's tables.

/// Defines a `u32` index that cannot be mixed up with another table's.
#[macro_export]
macro_rules! index_type {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// Panics past `u32::MAX` rows, which no input within the size limit reaches.
            #[inline]
            pub fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("a table has at most 2^32 rows"))
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index_type!(
    /// A name or a path.
    StringId
);
index_type!(
    /// What users compare.
    FunctionId
);
index_type!(
    /// A point of execution in a function.
    FrameId
);
index_type!(
    /// A whole call stack.
    StackId
);

index_type!(
    /// All the labels of a sample.
    LabelSetId
);

impl LabelSetId {
    /// The set with no labels.
    pub const EMPTY: Self = Self(0);
}

impl StackId {
    /// The stack with no frames: the parent of every outermost frame, and where unattributed weight goes.
    pub const EMPTY: Self = Self(0);
}
