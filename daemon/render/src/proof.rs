//! What undoing hunks showed, in words. Only these sentences claim a proof; what a profile suggests is "likely".

use flameline_analysis::{Comparison, Hunk, Proof};
use flameline_blame::Answer;
use flameline_model::Dimension;

use crate::{format, words};

/// "46 of the 48%", for a part of the rise that was to be explained.
pub(crate) fn of_rise(answer: &Answer, part: f64) -> String {
    let is_of_cases = answer.hunks().filter_map(Hunk::proven).any(|proof| proof.is_of_cases);
    match answer.whole().filter(|_| !is_of_cases) {
        Some(whole) => of_percent(whole.cost.percent, part),
        None => of_slowdown(part),
    }
}

fn of_percent(whole: f64, part: f64) -> String {
    let [taken, whole] = [part * whole, whole].map(words::number);
    // The two figures come from different runs, and a little more than all would puzzle.
    if taken == whole || (1.0..1.3).contains(&part) {
        format!("all of the {whole}%")
    } else if part < 1.0 {
        format!("{taken} of the {whole}%")
    } else {
        format!("{taken}%, more than the whole {whole}%")
    }
}

fn of_slowdown(part: f64) -> String {
    if part >= 0.995 { "all of the slowdown".into() } else { format!("{:.0}% of the slowdown", 100.0 * part) }
}

/// "Undoing this edit takes back 46 of the 48%."
pub(crate) fn sentence(answer: &Answer, proof: &Proof) -> String {
    let effect = match proof.difference.rose() {
        true => format!("takes back {}", of_rise(answer, proof.part)),
        false => format!(
            "adds {}, so its gain hides a part of the loss",
            format::share(-proof.difference.cost.percent)
        ),
    };
    format!("{} {effect}.{}", undoing(proof), remarks(proof))
}

/// "Undoing this edit takes back 45 MiB of peak memory."
pub fn memory_sentence(proof: &Proof) -> String {
    let [amount, verb] =
        [memory(proof), (if proof.difference.rose() { "takes back" } else { "adds" }).into()];
    format!(
        "{} {verb} {} of peak memory.{}",
        undoing(proof),
        amount.trim_start_matches(['+', '-', '−']),
        remarks(proof)
    )
}

/// `+45 MiB`
pub fn memory(proof: &Proof) -> String {
    format::delta(proof.difference.weights.delta(), Dimension::Bytes)
}

/// The word that stands beside a hunk's price.
pub fn standing(answer: &Answer, hunk: &Hunk) -> Option<&'static str> {
    match hunk.proven() {
        Some(proof) if proof.is_guess => Some("proven as a group"),
        Some(proof) if proof.partners > 0 => Some("proven together"),
        Some(_) => Some("proven"),
        None => (!answer.is_certain(hunk)).then_some("likely"),
    }
}

/// The headline's sentence for files with no hunks.
pub(crate) fn of_files(answer: &Answer) -> Option<String> {
    let file = answer.blame.as_ref().ok()?.prices.files.iter().find(|file| file.proof.difference.rose())?;
    let part =
        if file.proof.is_of_cases { of_slowdown(file.proof.part) } else { of_rise(answer, file.proof.part) };
    Some(format!("Undoing the change to {} takes back {part}", plain(&file.path)))
}

/// The headline's sentence for peak memory.
pub(crate) fn of_memory(answer: &Answer) -> Option<String> {
    let (hunk, proof) = answer.memory_hunks().into_iter().find(|(_, proof)| proof.difference.rose())?;
    let place = plain(&format!("{}:{}", hunk.path(), hunk.main_line()));
    Some(format!("The edit at {place} adds {} of peak memory", memory(proof).trim_start_matches('+')))
}

/// Why a rise has no proof.
pub(crate) fn obstacle(comparison: &Comparison) -> Option<String> {
    Some(plain(comparison.as_recorded()?.proofs.as_ref()?.obstacle.as_ref()?) + ".")
}

fn undoing(proof: &Proof) -> String {
    match proof.along {
        0 => "Undoing this edit".to_owned(),
        1 => "Undoing this edit, and one that must go with it,".to_owned(),
        along => format!("Undoing this edit, and {along} that must go with it,"),
    }
}

fn remarks(proof: &Proof) -> String {
    let partners = match proof.partners {
        0 => String::new(),
        count => format!(" It is slow only together with {}.", format::count(count, "other edit")),
    };
    partners + if proof.is_guess { " Nothing shows which of them holds the cost." } else { "" }
}

/// Backticks would make a function of it.
pub(crate) fn plain(text: &str) -> String {
    format::printable(text).replace('`', "'")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_that_rounds_to_the_whole_is_all_of_it() {
        assert_eq!(
            [0.5, 0.999, 1.1, 1.5].map(|part| of_percent(48.0, part)),
            ["24 of the 48%", "all of the 48%", "all of the 48%", "72%, more than the whole 48%"]
        );
    }
}
