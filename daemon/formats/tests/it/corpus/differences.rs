//! Where Flameline departs from the manifest. `docs/formats.md` explains each rule.
//!
//! The answers were worked out from the files by separate scripts, in the manifest's units, or in milliseconds
//! where it has none.

use super::manifest::Answer;

pub const REFUSALS: &[(&str, &str)] = &[
    ("speedscope/speedscope-incomplete-trace.json", "events must balance"),
    ("firefox/firefox-devtools-processed-3.json", "version 24"),
];

pub const DIFFERENCES: &[(&str, Answer)] = &[
    // The 20,770 µs on Hermes's `[root]` are idle time, of speedscope's 34,096.
    ("chrome-trace/speedscope-multi-thread-with-samples.json", (13326.0, "function1", 13326.0)),
    // The last sample lasts until the end. speedscope gives it no time.
    ("cpuprofile/speedscope-Chrome-65-simple.cpuprofile", (34345.0 + 1972.0, "d", 33285.0 + 1972.0)),
    (
        "cpuprofile/speedscope-Chrome-65-sucrase.cpuprofile",
        (22002043.0 + 1863.0, "(garbage collector)", 3444353.0 + 1863.0),
    ),
    ("cpuprofile/speedscope-node-10.11.0-example.cpuprofile", (44777.0 + 1143.0, "d", 33202.0 + 1143.0)),
    // Seven deltas are negative, and the samples are put in order of time.
    ("chrome-trace/speedscope-Chrome-116-Trace-20230603T221323.json", (34642.0, "(program)", 9459.0)),
    // speedscope hides a frame in `native dummy.js`.
    ("chrome-trace/speedscope-Chrome-69-simple.json", (43568.0 + 178.0, "gamma", 20018.0)),
    // The manifest has the second of two V8 profiles, which is empty. This is the first.
    ("chrome-trace/speedscope-Chrome-141-no-arg-data.json", (55862.0, "(program)", 53210.0)),
    // An event's args are no part of its name.
    ("chrome-trace/speedscope-simple-partial.json", (14.0, "gamma", 5.0)),
    ("chrome-trace/firefox-devtools-chrome-tracing.json.gz", (1888.0, "SequenceManager::DoIdleWork", 1794.0)),
    // Every frame counts, and a sample weighs one interval. speedscope keeps only the page's JavaScript.
    ("firefox/speedscope-Firefox-59-firefox.json", (10161.0, "XRE_InitChildProcess", 9013.0)),
    ("firefox/speedscope-Firefox-61-recursion.json", (15.0, "gamma", 10.0)),
    // The manifest has no answer. OTLP was decoded with OpenTelemetry's Python bindings.
    ("firefox/firefox-devtools-gecko-2.json", (18.0, "0xf84 in firefox@F1D957D3", 4.0)),
    ("firefox/firefox-devtools-argument-values.json", (18.0, "mousedown", 2.0)),
    ("otlp/sig-profiling-profile.otlp", (9450.0, "int java.util.Random.next(int)", 5800.0)),
    ("otlp/sig-profiling-k8s.otlp", (8250.0, "_raw_spin_unlock_irqrestore", 800.0)),
];
