//! async-profiler's settings, which say what its samples stand for. It writes them into its first chunk only, and
//! with `jfrsync` its chunks follow the JDK's, whose period is not theirs.

use super::chunk::Chunk;

const CPU_INTERVAL_NS: f64 = 10e6;
const WALL_INTERVAL_NS: f64 = 50e6;

pub(super) const WALL_SAMPLE: &str = "profiler.WallClockSample";

#[derive(Default)]
pub(super) struct Settings {
    /// Such as `cpu`, `wall` or `cache-misses`.
    event: String,
    /// In nanoseconds, where the event is a time. 0 is the default.
    interval: f64,
    /// The interval of wall-clock samples that are taken beside the event's.
    wall: Option<f64>,
}

pub(super) fn wrote(chunk: &Chunk) -> bool {
    ["profiler.Log", "profiler.types.LogLevel", WALL_SAMPLE]
        .iter()
        .any(|name| chunk.types.id_of(name).is_some())
}

impl Settings {
    pub fn set(&mut self, name: &str, value: &str) {
        let number = || value.parse::<u64>().ok().map(|number| number as f64);
        match name {
            "event" => value.clone_into(&mut self.event),
            "interval" => self.interval = number().unwrap_or(0.0),
            "wall" => self.wall = number(),
            _ => {}
        }
    }

    /// Whether a `jdk.ExecutionSample` in this thread state is a wall-clock sample, as in older releases and with
    /// `nobatch`. Beside those, CPU samples have the default state.
    pub fn is_wall(&self, state: &str) -> bool {
        self.event == "wall" || self.wall.is_some() && state != "STATE_DEFAULT"
    }

    pub fn wall_nanoseconds(&self) -> f64 {
        Some(self.wall.unwrap_or(self.interval))
            .filter(|&interval| interval > 0.0)
            .unwrap_or(WALL_INTERVAL_NS)
    }

    /// `None` where the event is no time, as cache misses are.
    pub fn cpu_nanoseconds(&self) -> Option<f64> {
        matches!(&*self.event, "cpu" | "itimer" | "ctimer" | "cpu-clock" | "task-clock")
            .then_some(if self.interval > 0.0 { self.interval } else { CPU_INTERVAL_NS })
    }
}
