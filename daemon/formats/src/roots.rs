//! The frames that stand for a process or a thread. Their ids change with every run, so they are left out of the
//! names, and roots that differ in nothing else are one function.

use std::collections::hash_map::Entry;

use flameline_model::{FunctionId, Profile, StackId};
use rustc_hash::{FxHashMap, FxHashSet};

/// Lower numbers after a dash are more likely part of a name, as in `sha-256`.
const LEAST_PID: u64 = 300;

pub(crate) fn drop_ids(profile: &mut Profile) {
    let fileless = (0..profile.functions.len()).map(FunctionId::new).filter(|&function| {
        profile.functions[function.index()].file.is_none_or(|file| profile.strings.get(file).is_empty())
    });
    let names = fileless.map(|function| (function, profile.identity(function).name));
    let mut renamed: Vec<_> = names.filter_map(|(function, name)| Some((function, marked(name)?))).collect();
    if profile.format == "folded" {
        renamed.extend(by_position(profile));
    }
    if !renamed.is_empty() {
        rename(profile, renamed);
    }
}

/// The new name of a root that its spelling gives away.
fn marked(name: &str) -> Option<String> {
    match name.as_bytes().first()? {
        // py-spy: `process 12:"python app.py"`.
        b'p' => {
            let (pid, command) = name.strip_prefix("process ")?.split_once(':')?;
            is_id(pid).then(|| format!("process {command}"))
        }
        // py-spy: `thread (12): MainThread`. dotnet-trace: `Thread (12)`.
        b't' | b'T' if name.get(1..)?.starts_with("hread (") => {
            let (tid, rest) = name["thread (".len()..].split_once(')')?;
            is_id(tid).then(|| format!("{}{rest}", &name[.."thread".len()]))
        }
        // async-profiler: `[main tid=12]`.
        b'[' => {
            let (thread, tid) = name[1..].strip_suffix(']')?.rsplit_once("tid=")?;
            let thread = if thread.is_empty() { "thread" } else { thread.strip_suffix(' ')? };
            is_id(tid).then(|| format!("[{thread}]"))
        }
        // dotnet-trace: `Process64 app (12) Args: …`, and with no name, `Process64 Process(12) (12) Args: `.
        b'P' => {
            let (kind, rest) = name
                .split_once(' ')
                .filter(|(kind, _)| matches!(*kind, "Process" | "Process32" | "Process64"))?;
            let (process, pid) = rest.split(" Args:").next()?.strip_suffix(')')?.rsplit_once(" (")?;
            let is_unnamed = process.starts_with("Process(");
            is_id(pid).then(|| if is_unnamed { kind.to_owned() } else { format!("{kind} {process}") })
        }
        _ => None,
    }
}

/// The new names of roots that anywhere else in a stack would be ordinary names.
fn by_position(profile: &Profile) -> Vec<(FunctionId, String)> {
    let function = |stack: StackId| profile.leaf_function(stack);
    let name = |stack| profile.identity(function(stack)).name;
    let children = |is_parent: &dyn Fn(StackId) -> bool| -> Vec<StackId> {
        (1..profile.stacks.len())
            .filter(|&row| is_parent(profile.stacks[row].parent))
            .map(StackId::new)
            .collect()
    };
    let roots = children(&|parent| parent == StackId::EMPTY);

    // stackcollapse-perf: `COMMAND-PID/TID`, or on every root, `COMMAND-PID`.
    let with_pid = |root| {
        name(root).rsplit_once('-').filter(|(_, pid)| pid.parse().is_ok_and(|pid: u64| pid >= LEAST_PID))
    };
    let with_tid = |root| {
        let (command, ids) = name(root).rsplit_once('-')?;
        ids.split_once('/').filter(|&(pid, tid)| (pid == "?" || is_id(pid)) && is_id(tid)).map(|_| command)
    };
    let have_pids = roots.iter().all(|&root| with_pid(root).is_some());
    let command = |root| if have_pids { with_pid(root).map(|(command, _)| command) } else { with_tid(root) };
    let mut renamed: Vec<_> =
        roots.iter().filter_map(|&root| Some((function(root), command(root)?.to_owned()))).collect();

    // Austin: `P12;T0:34`.
    let processes: FxHashSet<_> =
        roots.into_iter().filter(|&root| name(root).strip_prefix('P').is_some_and(is_id)).collect();
    if !processes.is_empty() {
        let is_hexadecimal = |id: &str| u64::from_str_radix(id.trim_start_matches("0x"), 16).is_ok();
        let is_thread = |&stack: &StackId| {
            name(stack).strip_prefix('T').is_some_and(|ids| ids.split(':').all(is_hexadecimal))
        };
        for thread in children(&|parent| processes.contains(&parent)).into_iter().filter(is_thread) {
            renamed.push((function(profile.stacks[thread.index()].parent), "process".into()));
            renamed.push((function(thread), "thread".into()));
        }
    }
    renamed
}

fn is_id(text: &str) -> bool {
    text.strip_prefix("0x")
        .map_or_else(|| text.parse::<u64>(), |digits| u64::from_str_radix(digits, 16))
        .is_ok()
}

/// Where two functions come to be the same, the later one's frames go to the earlier one.
fn rename(profile: &mut Profile, renamed: Vec<(FunctionId, String)>) {
    let mut new_names: FxHashMap<_, _> =
        renamed.into_iter().map(|(function, name)| (function, profile.strings.intern(&name))).collect();
    let wanted: FxHashSet<_> = new_names.values().copied().collect();
    let (mut by_identity, mut functions) = (FxHashMap::default(), Vec::new());
    let mut new_ids = Vec::with_capacity(profile.functions.len());
    for (index, mut function) in profile.functions.drain(..).enumerate() {
        function.name = new_names.remove(&FunctionId::new(index)).unwrap_or(function.name);
        let next = FunctionId::new(functions.len());
        if wanted.contains(&function.name) {
            match by_identity.entry((function.name, function.file, function.line, function.col)) {
                Entry::Occupied(earlier) => {
                    new_ids.push(*earlier.get());
                    continue;
                }
                Entry::Vacant(first) => _ = first.insert(next),
            }
        }
        new_ids.push(next);
        functions.push(function);
    }
    profile.functions = functions;
    let in_totals = profile.exact_totals.iter_mut().flat_map(|totals| {
        let edges = totals.edges.iter_mut().flat_map(|edge| [&mut edge.caller, &mut edge.callee]);
        totals.functions.iter_mut().map(|total| &mut total.function).chain(edges)
    });
    let in_frames = profile.frames.iter_mut().map(|frame| &mut frame.function);
    for function in
        in_frames.chain(profile.line_ticks.iter_mut().map(|ticks| &mut ticks.function)).chain(in_totals)
    {
        *function = new_ids[function.index()];
    }
}
