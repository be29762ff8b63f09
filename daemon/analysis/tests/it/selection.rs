use std::sync::Arc;

use flameline_analysis::{Error, Run, Selection, ThreadChoice};
use flameline_model::{Builder, Column, Counts, Profile, Unit};

use crate::sketch::thread;

fn threads() -> Profile {
    let mut builder = Builder::default();
    let threads = vec![
        thread(&mut builder, "main", Unit::Milliseconds, "a 1"),
        thread(&mut builder, "Worker", Unit::Seconds, "a 2"),
        thread(&mut builder, "Worker", Unit::Milliseconds, "a 4"),
        thread(&mut builder, "heap", Unit::Bytes, "a 8"),
    ];
    builder.finish("sketch", threads)
}

fn select(profile: Profile, thread: Option<&str>, weight: Option<&str>) -> Result<Run, Error> {
    let selection = Selection { thread: ThreadChoice::parse(thread), weight: weight.map(str::to_owned) };
    Run::new("p.json", Arc::new(profile), &selection)
}

#[test]
fn the_default_is_all_threads_of_the_first_dimension() {
    let run = select(threads(), None, None).unwrap();
    assert_eq!(run.total, 2005.0);
    assert_eq!(run.warnings[0].code, "other-threads");
}

#[test]
fn the_active_thread_is_the_default_unless_all_are_asked_for() {
    let active = || Profile { active_thread: Some(2), ..threads() };
    assert_eq!(select(active(), None, None).unwrap().total, 4.0);
    assert_eq!(select(active(), Some("ALL"), None).unwrap().total, 2005.0);
}

#[test]
fn a_thread_is_chosen_by_index_or_name() {
    assert_eq!(select(threads(), Some("3"), None).unwrap().total, 8.0);
    assert_eq!(select(threads(), Some("worker"), None).unwrap().total, 2004.0);
    assert_eq!(
        select(threads(), Some("4"), None).unwrap_err().to_string(),
        "p.json: no thread is `4`; it has 0 `main`, 1 `Worker`, 2 `Worker`, 3 `heap`"
    );
}

#[test]
fn a_fault_is_raised_only_when_its_thread_is_selected() {
    let mut profile = threads();
    profile.threads[1].fault = Some("profile 1, sample 0: the weight is negative".into());
    assert_eq!(select(profile.clone(), Some("0"), None).unwrap().total, 1.0);
    let refusal = select(profile, None, None).unwrap_err();
    assert_eq!(refusal.to_string(), "p.json: profile 1, sample 0: the weight is negative");
}

#[test]
fn the_value_type_is_the_files_default_or_the_one_asked_for() {
    let mut profile = threads();
    let alloc = Column {
        value_type: "alloc".into(),
        unit: Unit::Bytes,
        weights: vec![64.0],
        counts: Counts::Unknown,
    };
    profile.threads[0].columns.push(alloc);
    profile.default_value_type = Some("alloc".into());
    assert_eq!(select(profile.clone(), Some("0"), None).unwrap().total, 64.0);
    assert_eq!(select(profile.clone(), Some("0"), Some("Time")).unwrap().total, 1.0);
    assert_eq!(
        select(profile, Some("0"), Some("cpu")).unwrap_err().to_string(),
        "p.json: no value type is `cpu`; the chosen threads have `time`, `alloc`"
    );
}
