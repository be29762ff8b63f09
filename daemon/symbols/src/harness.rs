//! The benchmark harnesses that repeat a function for a fixed time. Slower code then merely gets fewer rounds.

use flameline_model::Identity;

/// With `has_rounds`, the recorder has fixed the rounds of the harnesses that it knows. It always fixes Go's.
pub fn is_timed(function: Identity<'_>, has_rounds: bool) -> bool {
    let is_in = |name: &regex::Regex, file: &regex::Regex| {
        name.is_match(function.name) || function.file.is_some_and(|path| file.is_match(path))
    };
    is_in(&NAME, &FILE) || (!has_rounds && is_in(&KNOWN_NAME, &KNOWN_FILE))
}

pattern!(
    NAME = r"^<?(?:criterion|test::bench|benchmark::internal)::|^org[./]openjdk[./]jmh[./]runner|_jmhTest\."
);
pattern!(
    FILE = r"(?x)
        [/\\]criterion-\d[^/\\]*[/\\]src[/\\]
        | /library/test/src/bench\.rs$
        | node_modules[/\\](?:mitata|benchmark)[/\\]
        | (?:^|[/\\])pyperf[/\\]_\w+\.py$"
);
pattern!(KNOWN_NAME = r"^<?divan::");
pattern!(
    KNOWN_FILE = r"(?x)
        [/\\]divan-\d[^/\\]*[/\\]src[/\\]
        | node_modules[/\\]tinybench[/\\]
        | (?:^|[/\\])pytest_benchmark[/\\]fixture\.py$"
);
