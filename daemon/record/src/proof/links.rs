//! Which edits probably need each other: those that share a name which the change brought or took away.

use std::collections::{HashMap, HashSet};

use flameline_source::words;

use super::edits::{Edits, Set};

/// For each edit, the others that it is linked with.
pub(super) fn find(edits: &Edits) -> Vec<Set> {
    let mut links = vec![Set::new(); edits.len()];
    for side in 0..2 {
        let on_other_side: HashSet<&str> = edits.texts(1 - side).flat_map(words).collect();
        let is_name = |word: &&str| !word.starts_with(|first: char| first.is_ascii_digit());
        let mut users = HashMap::<&str, Set>::new();
        for (at, edit) in edits.all.iter().enumerate() {
            for word in words(&edit.texts[side]).filter(is_name).filter(|word| !on_other_side.contains(word))
            {
                users.entry(word).or_default().insert(at);
            }
        }
        // Each is linked with the first, and so with all through it.
        for users in users.into_values() {
            let first = *users.first().expect("a word has a user");
            for other in users.into_iter().skip(1) {
                links[first].insert(other);
                links[other].insert(first);
            }
        }
    }
    links
}
