//! What the timed runs of a recording show, in words.

use flameline_analysis::{Changes, Comparison, ConfidenceInterval, Difference, Measured, Weights, Which};
use flameline_model::{Dimension, Work};

use crate::format;

/// An interval that reaches further than this, in per cent, is too wide to be called no change.
const WIDEST_UNCHANGED: f64 = 5.0;

/// "12.4% slower (11.6 to 13.1%): 2.1 → 2.36 s. Peak memory 84 → 131 MiB", with no full stop. A sentence that
/// `no_edit` ran takes the place of "No change".
pub(crate) fn whole(
    comparison: &Comparison,
    measured: &Measured,
    changes: &Changes,
    no_edit: Option<String>,
) -> String {
    let Difference { cost, weights, stands_out } = measured.as_benchmarks().unwrap_or(measured.whole());
    let [more, less] =
        if measured.work == Work::Window { ["more CPU time", "less CPU time"] } else { ["slower", "faster"] };
    let size =
        |percent: f64| format!("{}% {}", number(percent.abs()), if percent > 0.0 { more } else { less });
    let time = match cost.interval {
        Some(ConfidenceInterval { low, high }) if stands_out => {
            let [least, most] = [low.abs().min(high.abs()), low.abs().max(high.abs())].map(number);
            let window = if measured.work == Work::Window { ", in a run of fixed length" } else { "" };
            let what = match measured.as_benchmarks().map(|_| measured.benchmarks().count()) {
                None => format!(": {}{window}", milliseconds(weights)),
                Some(1) => format!(": {} a round", milliseconds(weights)),
                Some(count) => format!(", as the geometric mean of {count} benchmarks"),
            };
            format!("{} ({least} to {most}%){what}", size(cost.percent))
        }
        Some(ConfidenceInterval { low, high }) => {
            let has_other_memory =
                has_other_memory(measured) || comparison.allocated().is_some_and(|it| it.stands_out);
            let verdict = match () {
                _ if high.max(-low) > WIDEST_UNCHANGED => "The total is too noisy to tell",
                _ if measured.cases.iter().any(|case| case.change().is_some()) => "No change overall",
                _ if changes.culprits.is_empty() && !has_other_memory => "No change",
                _ if changes.culprits.is_empty() => "No change in time",
                _ => "No change overall",
            };
            let lead = no_edit.map_or(format!("{verdict}:"), |it| format!("{it}. The rest is"));
            format!("{lead} between {} and {}", size(low), size(high))
        }
        None => format!("Too few runs to tell: {} so far", milliseconds(weights)),
    };
    let memory = measured.peak_memory.filter(|_| has_other_memory(measured));
    let memory = memory.map(|it| format!("Peak memory {}", format::change(it.weights, Dimension::Bytes)));
    let exit = (measured.exit_code != 0).then(|| format!("Both sides exit with {}", measured.exit_code));
    let caveat = measured.blind_spot.as_deref().map(|sentence| format::printable(sentence).into_owned());
    [Some(time), cores(measured), memory, exit, caveat].into_iter().flatten().collect::<Vec<_>>().join(". ")
}

/// Where wall time and CPU time part: "About the same CPU time, on 1.0 cores instead of 1.9".
fn cores(measured: &Measured) -> Option<String> {
    let (cores, cpu) = (measured.cores?, measured.cpu?);
    let time = match (cpu.stands_out, cpu.rose()) {
        _ if measured.work == Work::Window => return None,
        (true, rose) => format!("{}% {}", number(cpu.cost.percent.abs()), if rose { "more" } else { "less" }),
        _ if measured.wall.stands_out && cpu.cost.percent.abs() <= WIDEST_UNCHANGED => {
            "About the same".to_owned()
        }
        _ => return None,
    };
    Some(format!("{time} CPU time, on {:.1} cores instead of {:.1}", cores.current, cores.baseline))
}

/// One side's figures: "2.1 s wall time · 2.05 s CPU time · 84 MiB peak memory".
pub(crate) fn side(measured: &Measured, side: Which) -> String {
    let figures =
        figures(measured).map(|(name, it, unit)| format!("{} {name}", format::weight(it.of(side), unit)));
    figures.collect::<Vec<_>>().join(" · ")
}

/// Both sides' figures: "Measured: wall time 2.1 → 2.36 s, CPU time 2.05 → 2.31 s, peak memory 84 → 85 MiB."
pub fn totals(measured: &Measured) -> String {
    let figures = figures(measured).map(|(name, it, unit)| format!("{name} {}", format::change(it, unit)));
    format!("Measured: {}.", figures.collect::<Vec<_>>().join(", "))
}

/// "12 timed pairs of runs, on shared cores"
pub(crate) fn evidence(measured: &Measured) -> String {
    let how = if measured.at_once { "with both sides at once" } else { "in turns" };
    format!("{} of runs, {how}", format::count(measured.pairs, "timed pair"))
}

/// The estimate so far, for a line of progress: "+12.4% (+9.1 to +15.8%)".
pub fn so_far(whole: &Difference) -> String {
    let interval = whole.cost.interval.map(|interval| format!(" ({}%)", format::bounds(interval)));
    format!("{}{}", format::percent_change(whole.cost.percent), interval.unwrap_or_default())
}

fn figures(measured: &Measured) -> impl Iterator<Item = (&'static str, Weights, Dimension)> {
    let figures = [
        ("wall time", Some(measured.wall), Dimension::Milliseconds),
        ("CPU time", measured.cpu, Dimension::Milliseconds),
        ("peak memory", measured.peak_memory, Dimension::Bytes),
    ];
    figures.into_iter().filter_map(|(name, difference, unit)| Some((name, difference?.weights, unit)))
}

fn has_other_memory(measured: &Measured) -> bool {
    measured.peak_memory.is_some_and(|memory| memory.stands_out)
}

fn milliseconds(weights: Weights) -> String {
    format::change(weights, Dimension::Milliseconds)
}

/// With a decimal under 100.
fn number(value: f64) -> String {
    format!("{value:.*}", usize::from(value < 99.95))
}
