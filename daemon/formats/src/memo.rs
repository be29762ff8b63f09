//! What a piece of text meant the last time it was seen.

use hashbrown::HashTable;
use twox_hash::XxHash3_128;

/// How many entries a bounded memo keeps. It just fills a table of 2^21 buckets.
const MOST_ENTRIES: usize = 7 << 18;

/// A map from text that keeps only its [`Fingerprint`]. Comparing with a stored text would cost a second
/// cache miss on each look-up, and those misses are most of a reader's time.
#[derive(Clone)]
pub(crate) struct Memo<T>(HashTable<(Fingerprint, T)>);

/// A 128-bit hash. Among a billion texts, the chance that any two share one is below 10^-20.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Fingerprint([u32; 4]);

impl Fingerprint {
    /// That of a sequence of texts, from that of all but the last.
    #[inline]
    pub fn then(self, text: &[u8]) -> Self {
        const ODD: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;
        let earlier = self.0.iter().rev().fold(0, |bits, &word| bits << 32 | u128::from(word));
        let bits = earlier.wrapping_mul(ODD).rotate_left(61) ^ XxHash3_128::oneshot(text);
        Self([0, 32, 64, 96].map(|shift| (bits >> shift) as u32))
    }

    #[inline]
    fn hash(self) -> u64 {
        u64::from(self.0[0]) | u64::from(self.0[1]) << 32
    }
}

impl<Text: AsRef<[u8]> + ?Sized> From<&Text> for Fingerprint {
    #[inline]
    fn from(text: &Text) -> Self {
        Self::default().then(text.as_ref())
    }
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(HashTable::new())
    }
}

impl<T: Copy> Memo<T> {
    #[inline(always)]
    pub fn get(&self, key: impl Into<Fingerprint>) -> Option<T> {
        let key = key.into();
        self.0.find(key.hash(), |entry| entry.0 == key).map(|entry| entry.1)
    }

    /// Brings the keys' entries into the processor's cache. In this tight loop their misses overlap.
    #[inline]
    pub fn prefetch(&self, keys: impl Iterator<Item = Fingerprint>) {
        let mut found = 0_usize;
        for key in keys {
            found += usize::from(self.get(key).is_some());
        }
        std::hint::black_box(found);
    }

    /// A key that is there already keeps its value.
    #[inline]
    pub fn insert(&mut self, key: impl Into<Fingerprint>, value: T) {
        let key = key.into();
        self.0.entry(key.hash(), |entry| entry.0 == key, |entry| entry.0.hash()).or_insert((key, value));
    }

    pub fn replace(&mut self, key: impl Into<Fingerprint>, value: T) {
        let key = key.into();
        self.0.entry(key.hash(), |entry| entry.0 == key, |entry| entry.0.hash()).insert((key, value));
    }

    #[inline]
    pub fn insert_bounded(&mut self, key: impl Into<Fingerprint>, value: T) {
        self.make_room(1);
        self.insert(key, value);
    }

    /// Starts afresh if `count` more entries would be too many, so that a streamed file does not pile up here.
    #[inline]
    pub fn make_room(&mut self, count: usize) {
        if self.0.len() + count > MOST_ENTRIES {
            self.0.clear();
        }
    }
}
