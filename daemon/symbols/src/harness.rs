//! The benchmark harnesses that repeat a function for a fixed time. Slower code then merely gets fewer rounds.

use flameline_model::Identity;

/// Go's is none of them, since `record` fixes its number of rounds.
pub fn is_timed(function: Identity<'_>) -> bool {
    NAME.is_match(function.name) || function.file.is_some_and(|file| FILE.is_match(file))
}

pattern!(
    NAME = r"^<?(?:criterion|divan|test::bench|benchmark::internal)::|^org[./]openjdk[./]jmh[./]runner|_jmhTest\."
);
pattern!(
    FILE = r"(?x)
        [/\\](?:criterion|divan)-\d[^/\\]*[/\\]src[/\\]
        | /library/test/src/bench\.rs$
        | node_modules[/\\](?:tinybench|mitata|benchmark)[/\\]
        | (?:^|[/\\])(?:pytest_benchmark[/\\]fixture|pyperf[/\\]_\w+)\.py$"
);
