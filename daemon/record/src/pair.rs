//! One timed run of each of two sides: in turns, or at once on the same cores.

use std::hash::{BuildHasher, RandomState};
use std::thread;

use crate::error::Error;
use crate::process::Output;
use crate::recorder::Runs;
use crate::run::Companion;
use crate::timing::{self, InStep, Order, Timed};

/// The side that starts first alternates with `number`, which counts the pairs of this kind. `turn` counts all. With
/// `cores`, they run at once. An error comes with its side.
pub(crate) fn time(
    sides: [&Runs; 2],
    number: usize,
    turn: usize,
    cores: Option<usize>,
) -> Result<[Timed; 2], (usize, Error)> {
    // Each core has both orders before the next gets its turn.
    let all = timing::cores();
    let chosen = all.iter().copied().cycle().skip(number / 2).take(cores.unwrap_or(0).min(all.len()));
    // Pairs in turns run just as the user would run them, since they are the check on the others.
    let layout = cores.map(|_| RandomState::new().hash_one(number));
    let order = Order { cores: chosen.collect(), layout, is_traced: false };
    let time = |side: usize, companion: &mut dyn Companion| {
        sides[side].time(turn, &order, Output::Hidden, companion).map_err(|cause| (side, cause))
    };
    let [first, second] = [number % 2, 1 - number % 2];
    let mut timed = match cores {
        None => [time(first, &mut ())?, time(second, &mut ())?],
        Some(_) => thread::scope(|scope| {
            let [own, other] = InStep::pair(if sides[0].has_benchmarks { &order.cores } else { &[] });
            let threads = [(first, own), (second, other)]
                .map(|(side, mut in_step)| scope.spawn(move || time(side, &mut in_step)));
            let [first, second] =
                threads.map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            Ok([first?, second?])
        })?,
    };
    timed.rotate_left(first);
    Ok(timed)
}
