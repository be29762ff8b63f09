//! Each process and worker has a profile, but a run is one file: they are laid end to end.
//!
//! A thread that waits for another adds nothing to the run's length. So the file keeps only as much idle time as
//! there was with no thread busy, and none of the preload's own work.

use std::collections::HashMap;
use std::ops::Range;

use super::profile::{CallFrame, CpuProfile, Node};

/// The script that profiles Node's threads.
pub(crate) const PRELOAD: &str = "flameline-preload.cjs";
/// What that script can run in a thread.
pub(crate) const INSTRUMENTS: &str = "flameline-instruments.cjs";
/// The folder of the scripts that report tests and benchmarks.
pub(crate) const CASES_FOLDER: &str = "flameline-cases";
/// The preload's functions that wait for or write a profile. Its others only pass a call on.
const OWN_WORK: [&str; 4] = ["start", "save", "collect", "beforeKill"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Busy,
    Idle,
    /// In `execSync` or the like. It counts unless a child's own profile stands for that time.
    AwaitingChild,
    Profiling,
}

struct Sample {
    node: usize,
    kind: Kind,
    time: Range<i64>,
}

/// `waiting_ms` is for how long no thread could run, in Node or outside it.
/// Also gives the milliseconds in the profile that are a wait for another program.
pub(super) fn join(mut profiles: Vec<CpuProfile>, waiting_ms: Option<f64>) -> (CpuProfile, f64) {
    profiles.sort_by_key(|profile| profile.start_time);
    let mut tree = Tree::default();
    let mut samples: Vec<Sample> = profiles.iter().flat_map(|profile| tree.add(profile)).collect();
    let union_of = |samples: &[Sample], kinds: &[Kind]| {
        union(
            samples.iter().filter(|sample| kinds.contains(&sample.kind)).map(|it| it.time.clone()).collect(),
        )
    };
    let working = union_of(&samples, &[Kind::Busy, Kind::Idle, Kind::Profiling]);
    let busy = union_of(&samples, &[Kind::Busy]);
    let covers = |spans: &[Range<i64>], time| {
        spans.get(spans.partition_point(|span| span.end <= time)).is_some_and(|span| span.start <= time)
    };
    // A child takes a while to start its profiler, so the whole of a wait goes if any of it is covered.
    for wait in samples.chunk_by_mut(|a, b| a.kind == b.kind).filter(|it| it[0].kind == Kind::AwaitingChild) {
        if wait.iter().any(|sample| covers(&working, sample.time.start)) {
            wait.iter_mut().for_each(|sample| sample.kind = Kind::Profiling);
        }
    }
    samples
        .retain(|it| it.kind != Kind::Profiling && !(it.kind == Kind::Idle && covers(&busy, it.time.start)));

    let length = |time: &Range<i64>| (time.end - time.start) as f64;
    let idle: f64 = samples.iter().filter(|it| it.kind == Kind::Idle).map(|it| length(&it.time)).sum();
    let awaiting: f64 =
        samples.iter().filter(|it| it.kind == Kind::AwaitingChild).map(|it| length(&it.time)).sum();
    let shared: f64 = union_of(&samples, &[Kind::Idle]).iter().map(length).sum();
    let kept = waiting_ms.map_or(shared, |waiting| shared.min(1e3 * waiting)) / idle.max(1.0);

    let start_time = profiles.first().map_or(0, |first| first.start_time);
    let mut whole =
        CpuProfile { nodes: tree.nodes, start_time, end_time: start_time, ..CpuProfile::default() };
    let (mut last_length, mut owed) = (0, 0.0);
    for Sample { node, kind, time } in samples {
        owed += if kind == Kind::Idle { kept } else { 0.0 };
        if kind == Kind::Idle && owed < 0.5 {
            continue;
        }
        owed -= f64::from(kind == Kind::Idle);
        whole.nodes[node].hit_count += 1;
        whole.samples.push(node + 1);
        // A sample lasts until the next.
        whole.time_deltas.push(std::mem::replace(&mut last_length, time.end - time.start));
        whole.end_time += last_length;
    }
    (whole, awaiting / 1e3)
}

/// The threads' call trees as one. A node's id is one more than its index.
#[derive(Default)]
struct Tree {
    nodes: Vec<Node>,
    by_parent: HashMap<(Option<usize>, CallFrame), usize>,
}

impl Tree {
    fn add(&mut self, profile: &CpuProfile) -> Vec<Sample> {
        let (mut parents, mut places) = (HashMap::new(), HashMap::<usize, (usize, Kind)>::new());
        for node in &profile.nodes {
            parents.extend(node.children.iter().map(|&child| (child, node.id)));
            let parent = parents.get(&node.id).and_then(|parent| places.get(parent)).copied();
            let CallFrame { function_name: name, url, .. } = &node.call_frame;
            let place = match parent {
                Some(ours @ (_, Kind::Profiling)) => ours,
                Some((parent, _)) if url.ends_with(PRELOAD) && OWN_WORK.contains(&&**name) => {
                    (parent, Kind::Profiling)
                }
                Some(parent) if url.ends_with(PRELOAD) || url.contains(CASES_FOLDER) => parent,
                _ => {
                    let kind = match (&**name, &**url) {
                        ("(idle)", "") => Kind::Idle,
                        ("spawnSync", "node:internal/child_process") => Kind::AwaitingChild,
                        _ => parent.map_or(Kind::Busy, |(_, kind)| kind),
                    };
                    (self.place(parent.map(|(parent, _)| parent), node), kind)
                }
            };
            places.insert(node.id, place);
        }
        let mut now = profile.start_time;
        let mut starts: Vec<_> = (profile.time_deltas.iter().zip(&profile.samples))
            .filter_map(|(delta, node)| {
                now += delta;
                Some((now, *places.get(node)?))
            })
            .collect();
        starts.sort_by_key(|&(start, _)| start);
        let ends = starts.iter().skip(1).map(|&(start, _)| start).chain([profile.end_time]);
        let sample = |(&(start, (node, kind)), end): (&(i64, _), i64)| Sample {
            node,
            kind,
            time: start..end.max(start),
        };
        starts.iter().zip(ends).map(sample).collect()
    }

    fn place(&mut self, parent: Option<usize>, node: &Node) -> usize {
        // Each thread numbers its scripts anew.
        let call_frame = CallFrame { script_id: "0".into(), ..node.call_frame.clone() };
        let place = *self.by_parent.entry((parent, call_frame.clone())).or_insert_with(|| {
            let id = self.nodes.len() + 1;
            parent.into_iter().for_each(|parent| self.nodes[parent].children.push(id));
            self.nodes.push(Node {
                id,
                call_frame,
                hit_count: 0,
                children: Vec::new(),
                position_ticks: Vec::new(),
            });
            id - 1
        });
        self.nodes[place].position_ticks.extend(&node.position_ticks);
        place
    }
}

/// In order, and none overlapping.
fn union(mut spans: Vec<Range<i64>>) -> Vec<Range<i64>> {
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        kept.end = if touches { kept.end.max(next.end) } else { kept.end };
        touches
    });
    spans
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each sample lasts 1 ms, and is a call from the root.
    fn thread(start_ms: i64, samples: &[&str]) -> CpuProfile {
        let node = |id: usize, name: &str, children: Vec<usize>| {
            let url = if name == "spawnSync" { "node:internal/child_process" } else { "" };
            let frame = json!({ "functionName": name, "scriptId": "1", "url": url, "lineNumber": 0, "columnNumber": 0 });
            json!({ "id": id, "callFrame": frame, "children": children })
        };
        let ids: Vec<_> = (2..samples.len() + 2).collect();
        let leaves = ids.iter().zip(samples).map(|(&id, name)| node(id, name, Vec::new()));
        let nodes: Vec<_> = [node(1, "(root)", ids.clone())].into_iter().chain(leaves).collect();
        let deltas: Vec<_> = (0..samples.len()).map(|at| 1000 * at.min(1)).collect();
        let [start, end] = [start_ms, start_ms + samples.len() as i64].map(|time| 1000 * time);
        let text = json!({ "nodes": nodes, "startTime": start, "endTime": end, "samples": ids, "timeDeltas": deltas });
        serde_json::from_value(text).unwrap()
    }

    fn names(profile: &CpuProfile) -> Vec<&str> {
        assert_eq!(profile.end_time - profile.start_time, 1000 * profile.samples.len() as i64);
        profile.samples.iter().map(|id| &*profile.nodes[id - 1].call_frame.function_name).collect()
    }

    #[test]
    fn only_time_with_no_thread_busy_stays_idle() {
        const IDLE: &str = "(idle)";
        let threads = || vec![thread(0, &["a", IDLE, IDLE, IDLE, IDLE]), thread(1, &["b", "a", IDLE, IDLE])];
        let joined = join(threads(), None).0;
        assert_eq!(names(&joined), ["a", IDLE, "b", "a", IDLE]);
        assert_eq!(joined.nodes.len(), 4);
        assert_eq!(names(&join(threads(), Some(0.0)).0), ["a", "b", "a"]);
    }

    #[test]
    fn a_wait_for_a_profiled_child_is_not_counted_twice() {
        let parent = thread(0, &["spawnSync", "spawnSync", "a", "spawnSync"]);
        let (joined, awaiting_ms) = join(vec![parent, thread(1, &["b"])], None);
        assert_eq!((names(&joined), awaiting_ms), (vec!["a", "spawnSync", "b"], 1.0));
    }
}
