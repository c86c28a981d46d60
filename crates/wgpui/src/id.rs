//! Identities that outlive a frame.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// Names an element across frames, so that focus, scroll positions and caches survive inserts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u64);

impl Id {
    /// The id that `key` stands for, wherever in the tree it is used.
    pub fn new(key: impl Hash) -> Self {
        Self(fingerprint(key))
    }

    /// The id of this element's child `key`.
    pub fn child(self, key: impl Hash) -> Self {
        Self::new((self, key))
    }
}

/// A hash of `value` for telling whether it changed. It differs between platforms: never store it.
pub fn fingerprint(value: impl Hash) -> u64 {
    // SipHash gives all 64 bits on wasm32 too, where a word-sized hash would collide.
    std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new().hash_one(value)
}

/// A map for keys that are hashes already.
pub(crate) type Map<K, V> = std::collections::HashMap<K, V, FxBuildHasher>;
