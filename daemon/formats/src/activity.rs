//! The names under which profilers show a runtime's own work and its waits.
//!
//! The names outlive a conversion, so they are looked for in every format.

use flameline_model::{Activity, Profile};

/// Tags the functions that their reader has not.
pub(crate) fn tag(profile: &mut Profile) {
    for function in &mut profile.functions {
        function.activity = function.activity.or_else(|| of(profile.strings.get(function.name)));
    }
}

fn of(name: &str) -> Option<Activity> {
    match name {
        // V8.
        "(garbage collector)"
        // async-profiler and the JVM's own threads.
        | "GC_active" | "[GC_active]" | "GC Thread" | "[gc]"
        // Vernier and stackprof.
        | "(garbage collection)" | "(marking)" | "(sweeping)"
        // Go.
        | "runtime.gcBgMarkWorker" | "runtime.gcAssistAlloc" | "runtime.bgsweep" | "runtime.bgscavenge"
        | "runtime._GC"
        // Austin.
        | ":GC:" => Some(Activity::GarbageCollection),
        // Hermes adds the generation.
        _ if name == "[GC]" || name.starts_with("[GC ") && name.contains(" Gen") => Some(Activity::GarbageCollection),
        "(program)" => Some(Activity::Engine),
        "(idle)" | "(waiting)" => Some(Activity::Waiting),
        _ => None,
    }
}
