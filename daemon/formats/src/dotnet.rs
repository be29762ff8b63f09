//! What dotnet-trace and PerfView do alike in their speedscope and Chromium exports.

use flameline_model::{FunctionId, Profile, StackId};

/// How a speedscope file's `exporter` starts.
pub(crate) const EXPORTER: &str = "Microsoft.Diagnostics.Tracing.TraceEvent";

/// One of these ends every stack. It says what the thread was doing, and is no function.
const PSEUDO_LEAVES: [&str; 4] = ["CPU_TIME", "UNMANAGED_CODE_TIME", "BLOCKED_TIME", "AWAIT_TIME"];

/// Mends a file that names no exporter, if it has a pseudo leaf and .NET's way with other frames.
pub(crate) fn mend(profile: &mut Profile) {
    let functions = || (0..profile.functions.len()).map(FunctionId::new);
    let is_dotnet = |function| {
        let name = profile.identity(function).name;
        name.starts_with("Thread (") || name.contains('!') || profile.module(function) == Some("sampleEvent")
    };
    if matches!(profile.format, "speedscope" | "Chrome trace" | "folded")
        && functions().any(|function| is_pseudo(profile, function))
        && functions().any(is_dotnet)
    {
        mend_export(profile);
    }
}

/// Gives the pseudo leaves' time to the methods above them, and selects all threads. The one that the file calls
/// active is only the first that was sampled.
pub(crate) fn mend_export(profile: &mut Profile) {
    let mut threads = std::mem::take(&mut profile.threads);
    for stack in threads.iter_mut().flat_map(|thread| &mut thread.stacks) {
        if *stack != StackId::EMPTY && is_pseudo(profile, profile.leaf_function(*stack)) {
            *stack = profile.stacks[stack.index()].parent;
        }
    }
    (profile.threads, profile.active_thread) = (threads, None);
}

fn is_pseudo(profile: &Profile, function: FunctionId) -> bool {
    let identity = profile.identity(function);
    identity.file.is_none() && PSEUDO_LEAVES.contains(&identity.name)
}
