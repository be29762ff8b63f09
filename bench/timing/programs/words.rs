//! Counts and ranks made-up words. The study sets ROUNDS.

use std::collections::HashMap;

const ROUNDS: u32 = 100;

fn rank(mut seed: u32) -> u32 {
    let mut counts = HashMap::new();
    for _ in 0..20_000 {
        seed = (seed * 75 + 74) % 65_537;
        *counts.entry(format!("w{}", seed % 1500)).or_insert(0) += 1;
    }
    let mut values: Vec<u32> = counts.into_values().collect();
    values.sort_unstable();
    values[values.len() - 1]
}

fn main() {
    println!("{}", (0..ROUNDS).map(rank).sum::<u32>());
}
