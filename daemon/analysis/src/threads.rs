//! Which thread of one run is which of another. Their order and their ids change from run to run.

use flameline_model::{Profile, Thread, Warning};

use crate::{Comparison, Run, Side, ThreadChoice};

impl ThreadChoice {
    /// What the choice comes to in each of `profiles`, so that all show the same thread. The earlier ones lead.
    pub fn across(&self, profiles: &[&Profile]) -> Vec<Self> {
        let matched = |leader: &Profile, threads: &[usize]| -> Vec<Option<Vec<usize>>> {
            let names = Names::of(leader);
            profiles.iter().map(|other| names.counterparts(threads, &Names::of(other))).collect()
        };
        match self {
            Self::Default => {
                let leaders = profiles.iter().filter_map(|profile| Some((profile, profile.active_thread?)));
                let mut matches = leaders
                    .filter(|(profile, active)| *active < profile.threads.len())
                    .map(|(profile, active)| matched(profile, &[active]));
                let Some(first) = matches.next() else { return vec![Self::Default; profiles.len()] };
                // A thread that every run has goes before the first run's own.
                let is_whole = |found: &Vec<Option<_>>| found.iter().all(Option::is_some);
                let best = if is_whole(&first) { first } else { matches.find(is_whole).unwrap_or(first) };
                best.into_iter().map(|found| found.map_or(Self::Default, |it| Self::Active(it[0]))).collect()
            }
            Self::Given(wanted) if wanted.parse::<usize>().is_err() => {
                let own: Vec<_> = profiles.iter().map(|profile| named(profile, wanted)).collect();
                let leader = profiles.iter().zip(&own).find(|(_, own)| !own.is_empty());
                let Some((leader, threads)) = leader else { return vec![self.clone(); profiles.len()] };
                let choice = |(own, found): (&Vec<usize>, Option<Vec<usize>>)| {
                    found.filter(|_| own.is_empty()).map_or_else(|| self.clone(), Self::Matched)
                };
                own.iter().zip(matched(leader, threads)).map(choice).collect()
            }
            _ => vec![self.clone(); profiles.len()],
        }
    }
}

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

impl Run {
    /// For each of the profile's threads, a `--thread` value that names it alone, here and in other runs.
    pub fn thread_choices(&self) -> Vec<String> {
        let names = Names::of(&self.profile);
        let choice = |(at, stem): (usize, &String)| {
            let (ordinal, count) = names.rank(at);
            let is_reserved = stem.parse::<usize>().is_ok() || stem.eq_ignore_ascii_case("all");
            if count > 1 || is_reserved { format!("{stem}#{}", ordinal + 1) } else { stem.clone() }
        };
        names.stems.iter().enumerate().map(choice).collect()
    }
}

impl Side {
    /// Which threads the numbers are of, for a report. `None` if no run has more than one.
    pub fn thread(&self) -> Option<String> {
        let run = self.runs().iter().find(|run| run.profile.threads.len() > 1)?;
        let names = || run.threads.iter().map(|&at| stem_of(&run.profile.threads[at]));
        let (first, count, all) = (names().next()?, run.threads.len(), run.profile.threads.len());
        Some(match run.threads[..] {
            [only] => format!("thread {}", run.thread_choices()[only]),
            _ if count == all => format!("all {all} threads"),
            _ if names().all(|name| name == first) => format!("{count} threads named {first}"),
            _ => format!("{count} of {all} threads"),
        })
    }
}

impl Comparison {
    /// Says so if position had to choose, and chose threads of different names.
    pub fn different_threads(&self) -> Option<Warning> {
        let runs = || self.current().runs().iter().chain(self.baseline().into_iter().flat_map(Side::runs));
        let name = |run: &Run| match run.threads[..] {
            [only] => Some(stem_of(&run.profile.threads[only])),
            _ => None,
        };
        let (first, ours) =
            runs().filter(|run| run.profile.threads.len() > 1).find_map(|run| Some((run, name(run)?)))?;
        let (other, theirs) = runs()
            .filter(|run| run.profile.format == first.profile.format)
            .find_map(|run| Some((run, name(run).filter(|name| *name != ours)?)))?;
        let message = format!(
            "thread `{theirs}` of {} is compared with thread `{ours}` of {}; choose one by name with --thread",
            other.label, first.label
        );
        Some(Warning::new("different-threads", message))
    }
}

/// A profile's threads by their names, ids aside.
pub(crate) struct Names {
    stems: Vec<String>,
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

    /// Which of its namesakes a thread is, and how many they are.
    fn rank(&self, thread: usize) -> (usize, usize) {
        let namesakes = &self.by_stem[&self.stems[thread].to_lowercase()];
        (namesakes.partition_point(|&other| other < thread), namesakes.len())
    }

    /// Among namesakes, position decides.
    pub fn counterparts(&self, threads: &[usize], other: &Self) -> Option<Vec<usize>> {
        let counterpart = |&thread: &usize| {
            let namesakes = other.by_stem.get(&self.stems[thread].to_lowercase())?;
            namesakes.get(self.rank(thread).0).or(namesakes.last()).copied()
        };
        let mut found: Vec<_> = threads.iter().filter_map(counterpart).collect();
        found.sort_unstable();
        found.dedup();
        (!found.is_empty()).then_some(found)
    }
}

/// A thread's name without its ids: `MainThread` for py-spy's `Process 7 Thread 7 "MainThread"`, and `db` for
/// `db (4711)`. The number in `worker-2` is part of the name.
fn stem_of(thread: &Thread) -> String {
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
