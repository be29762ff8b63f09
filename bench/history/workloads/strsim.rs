//! Scores a list of words against each other, by four measures.

fn main() {
    let words: Vec<String> =
        (1..=250u64).map(|n| format!("item-{:x}", n.wrapping_mul(0x9e37_79b9_7f4a))).collect();
    let mut sum = 0.0;
    for first in &words {
        for second in &words {
            sum += strsim::levenshtein(first, second) as f64;
            sum += strsim::osa_distance(first, second) as f64;
            sum += strsim::damerau_levenshtein(first, second) as f64;
            sum += strsim::jaro_winkler(first, second);
        }
    }
    println!("{}", sum);
}
