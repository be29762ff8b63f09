//! The threads and value types that a comparison can change to. What would end in an error is not offered.

use std::collections::BTreeMap;

use flameline_model::Dimension;
use rustc_hash::FxHashMap;
use serde::Serialize;
use ts_rs::TS;

use crate::thread_names::Names;
use crate::{Comparison, Run, Selection, Side, ThreadChoice, Which};

const ALL: &str = "all";

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct Offer {
    /// A thread's index, `all`, or a value type.
    pub key: String,
    /// No two in a list are alike.
    pub name: String,
    /// The settings that lead to it. Null is a setting's default.
    pub choices: BTreeMap<&'static str, Option<String>>,
}

/// Some threads of a run.
type Picked<'a> = (&'a Run, Vec<usize>);

/// A side's runs, with their threads by name.
struct Threads<'a> {
    runs: Vec<(&'a Run, Names)>,
    /// For each thread of the first run, the setting that names it.
    choices: Vec<String>,
}

impl Comparison {
    /// The baseline follows a change of the current side's thread, where it has one of that name.
    pub fn thread_offers(&self, which: Which) -> Vec<Offer> {
        let Some(side) = self.side(which).filter(|side| side.runs()[0].profile.threads.len() > 1) else {
            return Vec::new();
        };
        let (own, baseline) = (Threads::of(side), self.baseline().map(Threads::of));
        let offer = |thread: Option<usize>, name: String| {
            let picked = own.like(&own, thread)?;
            let choice = Some(own.choice(thread));
            let with = |others: Vec<Picked>| self.weight_for(&[picked.clone(), others].concat());
            let choices = match (which, &baseline) {
                (Which::Baseline, _) => {
                    let weight = with(selected(self.current()))?;
                    vec![("baseline_thread", choice), ("weight", weight)]
                }
                (_, None) => vec![("thread", choice), ("weight", with(Vec::new())?)],
                (_, Some(baseline)) => {
                    let follows = baseline.like(&own, thread).and_then(with).map(|weight| (None, weight));
                    let stays = || {
                        let present = baseline.present();
                        Some((Some(baseline.choice(present)), with(baseline.like(baseline, present)?)?))
                    };
                    let (baseline_thread, weight) = follows.or_else(stays)?;
                    vec![("thread", choice), ("baseline_thread", baseline_thread), ("weight", weight)]
                }
            };
            let key = thread.map_or(ALL.to_owned(), |index| index.to_string());
            Some(Offer { key, name, choices: choices.into_iter().collect() })
        };
        let names = distinct_names(&side.runs()[0]);
        let all = offer(None, "all threads".to_owned());
        all.into_iter()
            .chain(names.into_iter().enumerate().filter_map(|(at, name)| offer(Some(at), name)))
            .collect()
    }

    /// A value type that the chosen threads lack comes with all threads.
    pub fn value_type_offers(&self) -> Vec<Offer> {
        let chosen: Vec<_> = self.all_runs().map(|(.., run)| (&**run, run.threads.clone())).collect();
        let every: Vec<_> = chosen.iter().map(|&(run, _)| (run, all_of(run))).collect();
        let offer = |name: &str| {
            let weight = match name == self.current().runs()[0].value_type {
                true => self.weight_for(&chosen)?,
                false => Some(name.to_owned()),
            };
            let mut choices = BTreeMap::from([("weight", weight.clone())]);
            if measured(&chosen, weight.as_deref()).is_none() {
                measured(&every, Some(name))?;
                choices.extend([("thread", Some(ALL.to_owned())), ("baseline_thread", None)]);
            }
            Some(Offer { key: name.to_owned(), name: name.to_owned(), choices })
        };
        self.current().runs()[0].profile.value_types().into_iter().filter_map(offer).collect()
    }

    /// The `weight` setting under which these compare. It keeps the present value type if it can.
    fn weight_for(&self, picked: &[Picked]) -> Option<Option<String>> {
        let present = &self.current().runs()[0].value_type;
        match measured(picked, None) {
            Some((name, _)) if name == *present => Some(None),
            _ if measured(picked, Some(present)).is_some() => Some(Some(present.clone())),
            default => default.map(|_| None),
        }
    }
}

impl<'a> Threads<'a> {
    fn of(side: &'a Side) -> Self {
        let runs = side.runs().iter().map(|run| (&**run, Names::of(&run.profile))).collect();
        Self { runs, choices: side.runs()[0].thread_choices() }
    }

    /// In each run, the counterparts of a thread of the `leader`'s first run, or else all threads.
    fn like(&self, leader: &Threads, thread: Option<usize>) -> Option<Vec<Picked<'a>>> {
        let pick = |(run, names): &(&'a Run, Names)| match thread {
            Some(thread) => Some((*run, leader.runs[0].1.counterparts(&[thread], names)?)),
            None => Some((*run, all_of(run))),
        };
        self.runs.iter().map(pick).collect()
    }

    fn present(&self) -> Option<usize> {
        if let [only] = self.runs[0].0.threads[..] { Some(only) } else { None }
    }

    fn choice(&self, thread: Option<usize>) -> String {
        thread.map_or(ALL, |thread| &self.choices[thread]).to_owned()
    }
}

fn selected(side: &Side) -> Vec<Picked<'_>> {
    side.runs().iter().map(|run| (&**run, run.threads.clone())).collect()
}

fn all_of(run: &Run) -> Vec<usize> {
    (0..run.profile.threads.len()).collect()
}

/// The first one's value type, if all can be read and have one dimension.
fn measured(picked: &[Picked], weight: Option<&str>) -> Option<(String, Dimension)> {
    let mut found = picked.iter().map(|(run, threads)| {
        // An error would list the whole profile's value types, for each of perhaps thousands of threads.
        let has = |name| threads.iter().any(|&at| run.profile.threads[at].column(name).is_some());
        let selection =
            Selection { thread: ThreadChoice::Matched(threads.clone()), weight: weight.map(String::from) };
        let selected = weight.is_none_or(has).then(|| selection.resolve("", &run.profile).ok())??;
        Some((selected.value_type, selected.dimension))
    });
    let first = found.next()??;
    found.all(|other| other.is_some_and(|(_, dimension)| dimension == first.1)).then_some(first)
}

/// Functions of one name are numbered.
fn distinct_names(run: &Run) -> Vec<String> {
    let threads = &run.profile.threads;
    let mut counts = FxHashMap::<&str, (usize, usize)>::default();
    threads.iter().for_each(|thread| counts.entry(&thread.name).or_default().0 += 1);
    let name = |(at, thread): (usize, &flameline_model::Thread)| {
        let (count, seen) = counts.get_mut(&*thread.name).expect("every name was counted");
        *seen += 1;
        match (thread.name.is_empty(), *count) {
            (true, _) => format!("thread {at}"),
            (false, 1) => thread.name.clone(),
            (false, _) => format!("{} #{seen}", thread.name),
        }
    };
    threads.iter().enumerate().map(name).collect()
}
