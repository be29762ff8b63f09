//! What a thread is called, apart from the ids that change from run to run.

use flameline_model::{Profile, Thread};

/// The threads that `wanted` names: as written, in any letter case, or ids aside. `NAME#2` is the second of them.
pub(crate) fn named(profile: &Profile, wanted: &str) -> Vec<usize> {
    let those = |is_wanted: &dyn Fn(&Thread) -> bool| {
        let found: Vec<_> =
            (0..profile.threads.len()).filter(|&at| is_wanted(&profile.threads[at])).collect();
        (!found.is_empty()).then_some(found)
    };
    let lowercase = wanted.to_lowercase();
    let by_stem = |stem: &str| those(&|thread| stem_of(thread).to_lowercase() == stem);
    let by_ordinal = || {
        let (stem, ordinal) = lowercase.rsplit_once('#')?;
        Some(vec![*by_stem(stem)?.get(ordinal.parse::<usize>().ok()?.checked_sub(1)?)?])
    };
    those(&|thread| thread.name == wanted)
        .or_else(|| those(&|thread| thread.name.to_lowercase() == lowercase))
        .or_else(|| by_stem(&lowercase))
        .or_else(by_ordinal)
        .unwrap_or_default()
}

/// A profile's threads by their names, ids aside.
pub(crate) struct Names {
    pub stems: Vec<String>,
    by_stem: rustc_hash::FxHashMap<String, Vec<usize>>,
}

impl Names {
    pub fn of(profile: &Profile) -> Self {
        let stems: Vec<_> = profile.threads.iter().map(stem_of).collect();
        let mut by_stem = rustc_hash::FxHashMap::<_, Vec<_>>::default();
        stems
            .iter()
            .enumerate()
            .for_each(|(at, stem)| by_stem.entry(stem.to_lowercase()).or_default().push(at));
        Self { stems, by_stem }
    }

    /// Which of the others of that name a thread is, and how many they are.
    pub fn rank(&self, thread: usize) -> (usize, usize) {
        let same_named = &self.by_stem[&self.stems[thread].to_lowercase()];
        (same_named.partition_point(|&other| other < thread), same_named.len())
    }

    /// Among functions of one name, position decides.
    pub fn counterparts(&self, threads: &[usize], other: &Self) -> Option<Vec<usize>> {
        let counterpart = |&thread: &usize| {
            let same_named = other.by_stem.get(&self.stems[thread].to_lowercase())?;
            same_named.get(self.rank(thread).0).or(same_named.last()).copied()
        };
        let mut found: Vec<_> = threads.iter().filter_map(counterpart).collect();
        found.sort_unstable();
        found.dedup();
        (!found.is_empty()).then_some(found)
    }
}

/// A thread's name without its ids: `MainThread` for py-spy's `Process 7 Thread 7 "MainThread"`, and `db` for
/// `db (4711)`. The number in `worker-2` is part of the name.
pub(crate) fn stem_of(thread: &Thread) -> String {
    const LABELS: [&str; 4] = ["thread", "process", "tid", "pid"];
    let bare = |word: &str| word.trim_matches(|letter: char| "()[]<>,:#".contains(letter)).to_lowercase();
    let is_number = |word: &str| {
        let digits = word.strip_prefix("0x");
        !word.is_empty()
            && digits.map_or(word.parse::<u64>().is_ok(), |it| u64::from_str_radix(it, 16).is_ok())
    };
    // A small number counts workers, unless a label or the profile says that it is an id.
    let is_id = |word: &str| {
        let number = word.parse().ok();
        is_number(word) && (word.len() >= 4 || (word.len() > 2 && [thread.tid, thread.pid].contains(&number)))
    };
    let words: Vec<&str> = thread.name.split_whitespace().collect();
    let (mut kept, mut at) = (Vec::new(), 0);
    while let Some(&word) = words.get(at) {
        let (plain, next) = (bare(word), words.get(at + 1).map(|next| bare(next)).unwrap_or_default());
        let is_labelled =
            plain.split_once(['=', ':']).is_some_and(|(label, id)| LABELS.contains(&label) && is_number(id));
        if LABELS.contains(&&*plain) && is_number(&next) {
            at += 1;
        } else if !is_labelled
            && !plain.split('/').all(is_id)
            && (word == plain || !is_number(&plain) || word.starts_with('#'))
        {
            let ending = word.rsplit_once(['-', '/', ':', '_', '#']).filter(|(_, last)| is_id(last));
            kept.push(ending.map_or(word, |(name, _)| name));
        }
        at += 1;
    }
    let stem = kept.join(" ");
    let stem = stem.trim_matches(|letter: char| letter == '"' || letter.is_whitespace());
    if stem.is_empty() { "unnamed".to_owned() } else { stem.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_no_part_of_a_name() {
        for (name, stem) in [
            (r#"Process 17 Thread 0x7F3A "MainThread""#, "MainThread"),
            (r#"Thread 17216 "parser-0""#, "parser-0"),
            (r#"Thread 17216 """#, "unnamed"),
            ("Thread (12)", "unnamed"),
            ("db (47)", "db"),
            ("db tid=47", "db"),
            ("db [pid 4711, tid 4712]", "db"),
            ("app 4711/4712", "app"),
            ("gunicorn-4711", "gunicorn"),
            ("pool-1-thread-12", "pool-1-thread-12"),
            ("Worker 2", "Worker 2"),
            ("GC Thread#0", "GC Thread#0"),
        ] {
            assert_eq!(stem_of(&Thread { name: name.into(), ..Thread::default() }), stem);
        }
    }
}
