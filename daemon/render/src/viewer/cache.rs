//! The last few values that were slow to build.

use std::sync::{Arc, Mutex, OnceLock};

/// Enough to go back and forth between the views, and to bound the memory that they hold.
const CAPACITY: usize = 6;

type Slot<V> = Arc<OnceLock<Arc<V>>>;

pub struct Cache<K, V> {
    /// The most recently used is last.
    entries: Mutex<Vec<(K, Slot<V>)>>,
}

impl<K: PartialEq, V> Cache<K, V> {
    /// Requests for one key share one build, and those for other keys do not wait for it.
    pub fn get(&self, key: K, build: impl FnOnce() -> V) -> Arc<V> {
        self.slot(key).get_or_init(|| Arc::new(build())).clone()
    }

    fn slot(&self, key: K) -> Slot<V> {
        let mut entries = self.entries.lock().expect("nothing panics under this lock");
        let known = entries.iter().position(|(known, _)| *known == key);
        let slot = known.map_or_else(Slot::default, |index| entries.remove(index).1);
        if entries.len() == CAPACITY {
            entries.remove(0);
        }
        entries.push((key, slot.clone()));
        slot
    }
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { entries: Mutex::default() }
    }
}
