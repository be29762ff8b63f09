//! Which thread of one run is which of another. Their order and their ids change from run to run.

use flameline_model::{Profile, Warning};

use crate::thread_names::{Names, named, stem_of};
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
