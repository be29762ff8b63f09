//! The priced diff, and what is said of it everywhere.

pub(super) mod markdown;
pub(super) mod text;

use std::io::{self, Write};

use flameline_analysis::{Cost, Culprit, Difference, ExcerptLine, Hunk, Mark};
use flameline_blame::{Answer, Blame, Suspect};
use flameline_model::Warning;
use serde::Serialize;

pub use markdown::markdown;
pub use text::text;

use super::json::{CountData, MeasuredChange};
use crate::{format, headline, proof, reasons, words};

const MOST_SUSPECTS: usize = 5;

/// What no hunk explains, its suspects, and why there is no proof. `None` if there is nothing to say of those.
pub fn rest(answer: &Answer) -> Option<String> {
    let sentences = Vec::from_iter([elsewhere(answer), proof::obstacle(answer)].into_iter().flatten());
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn elsewhere(answer: &Answer) -> Option<String> {
    let blame = answer.blame.as_ref().ok()?;
    let (prices, suspects) = (&blame.prices, blame.suspects());
    let culprits: Vec<&Culprit> =
        prices.unexplained.iter().filter(|it| it.difference.rose() == prices.elsewhere.rose()).collect();
    let unsampled = answer.changes().and_then(|it| it.unsampled.as_ref()).map(words::unsampled);
    let listed = (!culprits.is_empty()).then(|| words::list(answer, &culprits, 2));
    let reason = listed.or(unsampled).map(|reason| format!(": {reason}")).unwrap_or_default();
    let mut names: Vec<_> = suspects
        .iter()
        .take(MOST_SUSPECTS)
        .map(|it| format!("`{}`", format::location(&it.path, it.line.map(u64::from)).replace('`', "'")))
        .collect();
    names.extend(
        (suspects.len() > MOST_SUSPECTS).then(|| format!("and {} more", suspects.len() - MOST_SUSPECTS)),
    );
    let suspects = match names.len() {
        0 => String::new(),
        1 => format!(" The suspect is {}.", names[0]),
        _ => format!(" The suspects are {}.", names.join(", ")),
    };
    // Without samples of it, the cost may well be in the edited code.
    let is_unseen = answer.changes().is_some_and(|it| it.is_measured && prices.unexplained.is_empty());
    let place = if is_unseen { "is not traced to an edit" } else { "lies outside the edited code" };
    prices
        .elsewhere
        .stands_out
        .then(|| format!("{} {place}{reason}.{suspects}", words::cost(prices.elsewhere.cost)))
}

/// `+30.2%`, `+212 ms`, `+45 MiB` and `proven`, as far as the hunk has them.
pub fn price(answer: &Answer, hunk: &Hunk) -> Vec<String> {
    let Difference { cost, weights, stands_out } = hunk.difference;
    let of_time = [words::cost(cost), format::delta(weights.delta(), answer.dimension())];
    let standing =
        if stands_out { proof::standing(answer, hunk) } else { hunk.proven_in_memory().map(|_| "proven") };
    let of_time = of_time.into_iter().filter(|_| stands_out);
    of_time.chain(hunk.proven_in_memory().map(proof::memory)).chain(standing.map(String::from)).collect()
}

/// The price with its reason, on one line.
pub fn label(answer: &Answer, hunk: &Hunk) -> String {
    let parts = [price(answer, hunk), reasons::of_hunk(answer, hunk)].concat();
    format!("{} {}", words::arrow(change(hunk).rose()), parts.join(" · "))
}

/// What a hunk costs, what undoing it showed, and why.
pub fn sentence(answer: &Answer, hunk: &Hunk) -> String {
    let of_time = hunk.difference.stands_out.then(|| cost_sentence(answer, hunk));
    let proofs = [
        hunk.proven().map(|it| proof::sentence(answer, it)),
        hunk.proven_in_memory().map(proof::memory_sentence),
    ];
    Vec::from_iter([of_time].into_iter().chain(proofs).flatten().chain(reasons::sentences(answer, hunk)))
        .join(" ")
}

/// The hunks that changed the time, and then those that changed only the peak memory or the allocations.
pub fn shown(answer: &Answer) -> Vec<&Hunk> {
    let of_memory = answer.memory_hunks().into_iter().map(|(hunk, _)| hunk);
    let allocating = answer.allocating_hunks().into_iter().map(|(hunk, _)| hunk);
    let of_memory = of_memory.chain(allocating.filter(|hunk| hunk.proven_in_memory().is_none()));
    answer.hunks().chain(of_memory.filter(|hunk| !hunk.difference.stands_out)).collect()
}

/// What a [shown](shown) hunk changed: the time, or else the peak memory, or else the allocations.
pub fn change(hunk: &Hunk) -> Difference {
    let of_memory = hunk.proven_in_memory().map(|it| it.difference).or(hunk.allocation_change());
    of_memory.filter(|_| !hunk.difference.stands_out).unwrap_or(hunk.difference)
}

/// "This edit costs 30.2% of the baseline's total (+27.0 to +33.4%): +212 ms in `countStops`."
fn cost_sentence(answer: &Answer, hunk: &Hunk) -> String {
    let cost = hunk.difference.cost;
    let (subject, verb) = match (hunk.parts.len(), hunk.difference.rose()) {
        (1, rose) => ("This edit".to_owned(), if rose { "costs" } else { "saves" }),
        (count, rose) => (format!("These {count} edits together"), if rose { "cost" } else { "save" }),
    };
    let interval = cost
        .interval
        .filter(|_| !answer.evidence().is_exact)
        .map(|_| format!(" ({})", words::interval(cost)));
    let function = hunk.function.as_ref().map(|name| format!(" in `{}`", name.replace('`', "'")));
    let delta = format::delta(hunk.difference.weights.delta(), answer.dimension());
    let likely = if answer.is_certain(hunk) || hunk.proven().is_some() { "" } else { "likely " };
    let size = format::share(cost.percent.abs());
    format!(
        "{subject} {likely}{verb} {size} of the baseline's total{}: {delta}{}.",
        interval.unwrap_or_default(),
        function.unwrap_or_default()
    )
}

/// The excerpt as the lines of a diff, with the figures of those whose cost changed or, failing any, of all.
pub fn as_diff(answer: &Answer, hunk: &Hunk) -> Option<String> {
    let has_marked = hunk.excerpt.iter().any(|it| it.is_marked);
    let line = |(it, text): (&ExcerptLine, String)| {
        let figures =
            figures(answer, it).filter(|_| it.is_marked || !has_marked).map(|it| format!("    ◂ {it}"));
        format!("{} {}{}", sign(it.mark), format::shorten(&text, 120), figures.unwrap_or_default())
    };
    (!hunk.excerpt.is_empty())
        .then(|| format::code_block("diff", &Vec::from_iter(unindented(hunk).map(line))))
}

/// `61 → 63 ms`. `None` for a line with next to no weight.
pub fn figures(answer: &Answer, line: &ExcerptLine) -> Option<String> {
    let known = line.weights.map(|weights| format::change(weights, answer.dimension()));
    known.or_else(|| line.is_unknown.then(|| "unknown".to_owned()))
}

/// Each line of the excerpt, with its text less the indentation that they all have.
pub fn unindented(hunk: &Hunk) -> impl Iterator<Item = (&ExcerptLine, String)> {
    let texts = hunk.excerpt.iter().map(|it| it.text.replace('\t', "    "));
    let shared = texts.clone().map(|text| text.len() - text.trim_start_matches(' ').len()).min().unwrap_or(0);
    hunk.excerpt.iter().zip(texts.map(move |text| text[shared..].trim_end().to_owned()))
}

fn sign(mark: Mark) -> char {
    match mark {
        Mark::Same => ' ',
        Mark::Added => '+',
        Mark::Removed => '-',
    }
}

pub fn json(out: &mut dyn Write, answer: &Answer, blame: &Blame) -> io::Result<()> {
    super::json::write(out, &data(answer, blame))
}

/// What `blame --json` prints.
pub fn data<'a>(answer: &'a Answer, blame: &'a Blame) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct Data<'a> {
        cost: Option<Cost>,
        measured: Option<super::json::Timed>,
        cases: Vec<super::cases::CaseRow<'a>>,
        headline: String,
        hunks: Vec<Entry<'a>>,
        elsewhere: Cost,
        suspects: Vec<Suspect>,
        experiments: Option<usize>,
        unproven: Option<String>,
        uncounted: &'a [String],
        warnings: Vec<&'a Warning>,
    }
    #[derive(Serialize)]
    struct Entry<'a> {
        path: &'a str,
        line: u32,
        lines: usize,
        baseline_path: Option<&'a str>,
        baseline_line: u32,
        baseline_lines: usize,
        function: Option<&'a str>,
        cost: Cost,
        cases: Vec<&'a str>,
        proof: Option<Cost>,
        memory_proof: Option<Cost>,
        group: Option<usize>,
        reached: Option<bool>,
        executions: Option<CountData>,
        allocated: Option<MeasuredChange>,
    }
    let hunk = |it: &'a Hunk| Entry {
        path: it.path(),
        line: it.line(),
        lines: it.lines[1].len(),
        baseline_path: it.paths[0].as_deref(),
        baseline_line: it.baseline_line(),
        baseline_lines: it.lines[0].len(),
        function: it.function.as_deref(),
        cost: it.difference.cost,
        cases: it.cases.iter().map(|&at| &*answer.cases()[at].case.name).collect(),
        proof: it.proof.as_ref().map(|proof| proof.difference.cost),
        memory_proof: it.memory_proof.as_ref().map(|proof| proof.difference.cost),
        group: [&it.proof, &it.memory_proof].into_iter().flatten().find_map(|proof| proof.group),
        reached: it.reached,
        executions: it.executions.map(CountData::from),
        allocated: it.allocated.map(MeasuredChange::from),
    };
    Data {
        cost: answer.cost(),
        measured: super::json::measured(answer),
        cases: super::cases::rows(answer),
        headline: headline::of(answer),
        hunks: blame.prices.hunks.iter().map(hunk).collect(),
        elsewhere: blame.prices.elsewhere.cost,
        suspects: blame.suspects(),
        experiments: answer.as_recorded().and_then(|it| Some(it.proofs.as_ref()?.experiments)),
        unproven: proof::obstacle(answer),
        uncounted: answer.reasons().map_or(&[], |it| &it.lacking),
        warnings: answer.warnings.iter().chain(&blame.warnings).collect(),
    }
}
