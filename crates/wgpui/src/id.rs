//! Identities that outlive a frame.

use std::hash::{DefaultHasher, Hash, Hasher};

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
    let mut hasher = Buffered { hasher: DefaultHasher::new(), bytes: [0; BUFFER_BYTES], length: 0 };
    value.hash(&mut hasher);
    hasher.finish()
}

const BUFFER_BYTES: usize = 128;

/// A row's data is mostly small fields, and SipHash is several times as fast when it is given many at once.
struct Buffered {
    /// SipHash gives all 64 bits on wasm32 too, where a word-sized hash would collide.
    hasher: DefaultHasher,
    bytes: [u8; BUFFER_BYTES],
    length: usize,
}

impl Buffered {
    #[inline(never)]
    fn flush_with(&mut self, more: &[u8]) {
        self.hasher.write(&self.bytes[..std::mem::take(&mut self.length)]);
        self.hasher.write(more);
    }
}

impl Hasher for Buffered {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        match self.bytes.get_mut(self.length..self.length + bytes.len()) {
            Some(room) => {
                room.copy_from_slice(bytes);
                self.length += bytes.len();
            }
            None => self.flush_with(bytes),
        }
    }

    fn finish(&self) -> u64 {
        let mut hasher = self.hasher.clone();
        hasher.write(&self.bytes[..self.length]);
        hasher.finish()
    }
}

/// A map for keys that are hashes already.
pub(crate) type Map<K, V> = std::collections::HashMap<K, V, FxBuildHasher>;

#[cfg(test)]
mod tests {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    #[test]
    fn buffering_changes_no_hash() {
        for length in 0..400 {
            let value = (7_u8, "a".repeat(length), vec![(length, true); length % 40]);
            assert_eq!(
                super::fingerprint(&value),
                BuildHasherDefault::<DefaultHasher>::new().hash_one(&value)
            );
        }
    }
}
