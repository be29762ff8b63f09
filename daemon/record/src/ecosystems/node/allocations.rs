//! Node's allocations, from V8's sampling heap profiler.
//!
//! V8 charges what an inlined function allocates to its caller. With inlining turned off the stacks are right, but the
//! bytes are not, since inlining spares many small objects. So the bytes come from runs as the user has them, and one
//! run with no inlining shows which callees they belong to.

use std::collections::HashMap;
use std::fs;

use flameline_model::{Identity, StackId};
use serde::{Deserialize, Serialize};

use super::source_maps::{Cache, Script};
use super::{Mode, run_in};
use crate::ecosystems::v8::{CASES_FOLDER, CallFrame, CpuProfile, INSTRUMENTS, Node, PRELOAD};
use crate::error::{At, Error};
use crate::instrument::{Allocations, Call, Instrument};
use crate::run::Run;

/// The mean number of bytes between two samples.
const INTERVAL: u32 = 16384;

pub(super) struct Sampler;

/// What the preload writes for one thread. A node's `hit_count` is the bytes that it allocated itself.
#[derive(Deserialize)]
struct Saved {
    /// `None` before Node 20, which forgets what has been collected.
    profile: Option<CpuProfile>,
    scripts: HashMap<String, Script>,
}

/// A function's name, URL, line and column.
type Function = (String, String, i64, i64);

/// The calls of all threads. Each comes after its caller.
#[derive(Default, Serialize, Deserialize)]
struct Tree(Vec<Branch>);

#[derive(Serialize, Deserialize)]
struct Branch {
    caller: Option<usize>,
    function: Function,
    bytes: f64,
}

impl Instrument<Allocations> for Sampler {
    fn measure(&self, run: &Run) -> Result<Allocations, Error> {
        let (mut allocations, kept) = (Allocations::default(), run.side.scratch().join("not-inlined.json"));
        if run.turn == 0 {
            fs::write(
                &kept,
                serde_json::to_vec(&sample(run, Mode::AllocationsByCallee, &mut allocations)?).at(&kept)?,
            )
            .at(&kept)?;
        }
        let mut by_callee: Tree = serde_json::from_slice(&fs::read(&kept).at(&kept)?).at(&kept)?;
        let mut real = sample(run, Mode::Allocations, &mut allocations)?;
        fit(&mut by_callee, &mut real);
        for Tree(branches) in [by_callee, real] {
            let mut stacks = Vec::new();
            for Branch { caller, function: (name, url, line, _), bytes } in &branches {
                let (name, file) = (
                    if name.is_empty() { "(anonymous)" } else { name },
                    Some(&**url).filter(|it| !it.is_empty()),
                );
                let function = Identity {
                    name,
                    file,
                    line: u64::try_from(line + 1).ok().filter(|&it| it > 0),
                    col: None,
                };
                stacks.push(
                    allocations
                        .call(caller.map_or(StackId::EMPTY, |at| stacks[at]), Call { function, line: None }),
                );
                allocations.add(stacks[stacks.len() - 1], *bytes, bytes / f64::from(INTERVAL));
            }
        }
        Ok(allocations)
    }
}

fn sample(run: &Run, mode: Mode, allocations: &mut Allocations) -> Result<Tree, Error> {
    let (threads, mut tree, mut maps) =
        (run_in::<Saved>(run, mode, &INTERVAL.to_string())?, Tree::default(), Cache::default());
    if threads.is_partial {
        return Err(Error::Profiler("a Node process was killed before it could save its samples".into()));
    }
    allocations.times = threads.times;
    for Saved { profile, scripts } in threads.saved {
        let mut profile = profile.ok_or_else(|| Error::Profiler("that needs Node 20 or later".into()))?;
        maps.apply(&mut profile, &scripts);
        let mut callers = HashMap::new();
        for Node { id, call_frame, hit_count, children, .. } in profile.nodes {
            let CallFrame { function_name, url, line_number, column_number, .. } = call_frame;
            let mut place = callers.get(&id).copied().flatten();
            if function_name != "(root)"
                && ![PRELOAD, INSTRUMENTS, CASES_FOLDER].iter().any(|it| url.contains(it))
            {
                let function = (function_name, url, line_number, column_number);
                tree.0.push(Branch { caller: place, function, bytes: hit_count as f64 });
                place = Some(tree.0.len() - 1);
            }
            callers.extend(children.into_iter().map(|child| (child, place)));
        }
    }
    Ok(tree)
}

impl Tree {
    fn by_function(&self) -> HashMap<Function, f64> {
        let mut sums = HashMap::new();
        self.0.iter().for_each(|it| *sums.entry(it.function.clone()).or_default() += it.bytes);
        sums
    }
}

/// Shares the `real` bytes out between the two trees, so that together they have just those.
///
/// A function that really allocates more than it does with no inlining has a surplus, which is its inlined callees'. A
/// callee that falls short takes what it lacks from its callers' surplus, the nearest first. What it cannot find there
/// was never allocated. A surplus that nobody takes stays in the real tree.
fn fit(by_callee: &mut Tree, real: &mut Tree) {
    let (of_callees, of_real) = (by_callee.by_function(), real.by_function());
    let of = |sums: &HashMap<Function, f64>, function: &Function| sums.get(function).copied().unwrap_or(0.0);
    let mut surplus: HashMap<_, f64> =
        of_real.iter().map(|(it, bytes)| (it, (bytes - of(&of_callees, it)).max(0.0))).collect();
    // Each is a branch, the caller that it asks next, and the bytes that it lacks.
    let mut claims = Vec::new();
    for (at, branch) in by_callee.0.iter_mut().enumerate().filter(|(_, it)| it.bytes > 0.0) {
        let kept = branch.bytes * (of(&of_real, &branch.function) / of_callees[&branch.function]).min(1.0);
        claims.extend(branch.caller.map(|caller| (at, caller, branch.bytes - kept)));
        branch.bytes = kept;
    }
    while !claims.is_empty() {
        let mut asked = HashMap::<_, f64>::new();
        claims.iter().for_each(|&(_, caller, lack)| {
            *asked.entry(by_callee.0[caller].function.clone()).or_default() += lack
        });
        for (function, sum) in &mut asked {
            let given = surplus
                .get_mut(function)
                .map_or(0.0, |left| std::mem::replace(left, (*left - *sum).max(0.0)).min(*sum));
            *sum = if *sum > 0.0 { given / *sum } else { 1.0 };
        }
        claims.retain_mut(|(at, caller, lack)| {
            let granted = *lack * asked[&by_callee.0[*caller].function];
            by_callee.0[*at].bytes += granted;
            *lack -= granted;
            by_callee.0[*caller].caller.filter(|_| *lack >= 1.0).map(|next| *caller = next).is_some()
        });
    }
    for branch in real.0.iter_mut().filter(|it| it.bytes > 0.0) {
        branch.bytes *= surplus[&branch.function] / of_real[&branch.function];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each function calls the next.
    fn chain(functions: &[(&str, f64)]) -> Tree {
        let branch = |(at, &(name, bytes)): (usize, &(&str, f64))| Branch {
            caller: at.checked_sub(1),
            function: (name.into(), String::new(), 0, 0),
            bytes,
        };
        Tree(functions.iter().enumerate().map(branch).collect())
    }

    fn fitted(by_callee: &[(&str, f64)], real: &[(&str, f64)]) -> [Vec<f64>; 2] {
        let (mut by_callee, mut real) = (chain(by_callee), chain(real));
        fit(&mut by_callee, &mut real);
        [by_callee, real].map(|tree| tree.0.iter().map(|it| it.bytes).collect())
    }

    #[test]
    fn an_inlined_function_gets_its_bytes_back() {
        let by_callee = [("main", 10.0), ("middle", 0.0), ("helper", 1000.0)];
        assert_eq!(
            fitted(&by_callee, &[("main", 950.0), ("helper", 100.0)]),
            [vec![10.0, 0.0, 1000.0], vec![40.0, 0.0]]
        );
    }

    #[test]
    fn what_inlining_spares_is_not_allocated() {
        assert_eq!(
            fitted(&[("main", 10.0), ("pair", 1000.0)], &[("main", 10.0), ("pair", 50.0)]),
            [vec![10.0, 50.0], vec![0.0, 0.0]]
        );
    }
}
