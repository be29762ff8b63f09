//! The public files, against their manifest.

use flameline_model::{Profile, Thread, Unit, nearly_equal};

use super::differences::{DIFFERENCES, REFUSALS};
use super::{corpus, rows};
use crate::invariants;
use crate::support::*;

/// A total, the heaviest function by self weight, and that weight.
pub type Answer<'a> = (f64, &'a str, f64);

#[test]
#[ignore = "needs the corpus"]
fn each_public_file_agrees_with_its_peer_or_differs_for_a_stated_reason() {
    let folder = corpus().join("public");
    let manifest = std::fs::read_to_string(folder.join("manifest.tsv")).unwrap();
    let entries: Vec<Vec<&str>> = manifest.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert_eq!(
        entries.len() + 2,
        files_under(&folder).len(),
        "the manifest lists all but itself and the README"
    );
    let check = |entry: &Vec<&str>| {
        let [file, _, _, _, _, _, total, unit, name, weight, _, note] = entry[..] else {
            panic!("{entry:?}")
        };
        let peer = total.parse().ok().map(|total| (total, name, weight.parse().unwrap()));
        let bytes = std::fs::read(folder.join(file)).unwrap();
        check(file, &bytes, peer, unit, note).err().map(|finding| format!("{file}: {finding}"))
    };
    assert_eq!(entries.iter().filter_map(check).collect::<Vec<_>>().join("\n"), "");
}

fn check(file: &str, bytes: &[u8], peer: Option<Answer>, unit: &str, note: &str) -> Result<(), String> {
    let refusal = REFUSALS.iter().find(|(refused, _)| *refused == file).map(|&(_, rule)| rule);
    let profiles = try_read(bytes).inspect(invariants::check).map_err(|error| error.to_string());
    let profile = profiles.and_then(|profiles| {
        let fault = profiles.current.threads.iter().find_map(|thread| thread.fault.clone());
        fault.map_or(Ok(profiles.current), Err)
    });
    match (profile, refusal) {
        (Err(message), Some(rule)) if message.contains(rule) => Ok(()),
        (Err(message), _) => Err(message),
        (Ok(_), Some(rule)) => Err(format!("it opens, but breaks the rule `{rule}`")),
        (Ok(profile), None) => match DIFFERENCES.iter().find(|(other, _)| *other == file) {
            Some(&(_, ours)) => agrees(&profile, ours, unit, note),
            None => agrees(&profile, peer.ok_or("no peer has an answer")?, unit, note),
        },
    }
}

fn agrees(profile: &Profile, expected: Answer, unit: &str, note: &str) -> Result<(), String> {
    let threads = threads_named(profile, note);
    let default = profile.default_value_type.as_deref().unwrap_or(&threads[0].columns[0].value_type);
    let value_type = note.strip_prefix("sample type ").unwrap_or(default);
    let own_unit = threads[0].column(value_type).unwrap().unit;
    let scale = match unit {
        "microseconds" => own_unit.convert(1.0) / Unit::Microseconds.convert(1.0),
        "" => own_unit.convert(1.0),
        _ => 1.0,
    };
    let mut own = vec![0.0; profile.functions.len()];
    for (stack, weight) in rows(threads, value_type) {
        own[profile.leaf_function(stack).index()] += weight * scale;
    }
    let total = own.iter().sum();
    let functions = identities(profile).into_iter().map(|identity| identity.name).zip(own);
    let heaviest = functions.clone().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    // A tie for the heaviest may go either way.
    let named = functions.filter(|&(name, _)| name == expected.1).map(|(_, own)| own).fold(0.0, f64::max);
    let is_equal = nearly_equal(total, expected.0)
        && nearly_equal(heaviest.1, expected.2)
        && nearly_equal(named, expected.2);
    if is_equal { Ok(()) } else { Err(format!("expected {expected:?}, found {total} and {heaviest:?}")) }
}

/// The first thread that a note such as `profile 'two', one of 2` names, or else all.
fn threads_named<'p>(profile: &'p Profile, note: &str) -> &'p [Thread] {
    let Some(label) = note.split('\'').nth(1) else { return &profile.threads };
    let is_named = |thread: &&Thread| match thread.tid.filter(|_| label.contains("(tid ")) {
        Some(tid) => label.ends_with(&format!("{} (tid {tid})", thread.name)),
        None => label.ends_with(&thread.name),
    };
    std::slice::from_ref(profile.threads.iter().find(is_named).unwrap())
}
