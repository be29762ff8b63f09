//! What a change cost, and who is charged for it.

use flameline_analysis::{Change, Comparison, Options, RunTimes, Side, Verdict};
use flameline_model::{Activity, Builder, Counts, Unit};

use crate::sketch::{compare_runs, counted, id, identity, side, thread};

/// Four functions of 1,000 samples each that no test edits.
const REST: &str = "
    main|m.js|1;w|m.js|10 1000
    main|m.js|1;x|m.js|20 1000
    main|m.js|1;y|m.js|30 1000
    main|m.js|1;z|m.js|40 1000";

fn runs(stacks: &str) -> [String; 3] {
    [(); 3].map(|()| format!("{REST}\n{}", stacks.replace('^', "main|m.js|1;")))
}

/// `^` stands for `main`.
fn edit(baseline: &str, current: &str) -> Comparison {
    compare_runs(&runs(baseline), &runs(current))
}

/// Each cause's name and cost, and then the cost of the whole.
fn answer(comparison: &Comparison) -> String {
    let changes = comparison.changes().unwrap();
    let name = |function: Option<_>| function.map_or("waiting", |row| comparison.identity(row).name);
    let causes =
        changes.in_order().map(|it| format!("{} {:+.0}, ", name(it.function), it.difference.cost.percent));
    format!("{}all {:+.0}", causes.collect::<String>(), changes.whole.cost.percent + 1e-6)
}

#[test]
fn a_cost_is_in_per_cent_of_the_baselines_total_whatever_the_share_does() {
    // 17,000 more of 38,000. The share rises by 3.3 pp only.
    assert_eq!(answer(&edit("^f|a.js|1 34000", "^f|a.js|1 51000")), "f +45, all +45");
}

#[test]
fn a_library_is_charged_to_its_caller() {
    let calls = |each: u32| {
        let call = |at| format!("^f|a.js|1;part{at}|node_modules/p/i.js|{at} {each}\n");
        (1..=10).map(call).collect::<String>()
    };
    let comparison = edit(&calls(100), &calls(250));
    assert_eq!(answer(&comparison), "f +30, all +30");
    let f = id(&comparison, "f|a.js|1");
    assert!(
        matches!(comparison.change(id(&comparison, "main|m.js|1")), Change::Via(via) if via.function == f)
    );
    assert_eq!(comparison.change(id(&comparison, "w|m.js|10")), Change::Noise);
}

#[test]
fn a_new_function_is_named_and_an_extracted_one_costs_nothing() {
    assert_eq!(answer(&edit("^f|a.js|1 1000", "^f|a.js|1 1000\n^f|a.js|1;g|b.js|1 500")), "g +10, all +10");
    assert_eq!(answer(&edit("^f|a.js|1 1000", "^f|a.js|1 200\n^f|a.js|1;g|b.js|1 800")), "all +0");
}

#[test]
fn work_that_moved_to_the_caller_is_no_regression_but_more_of_it_is() {
    let split = |f: u32, g: u32| format!("^f|a.js|1 {f}\n^f|a.js|1;g|a.js|9 {g}");
    assert_eq!(answer(&edit(&split(100, 900), &split(800, 200))), "all +0");
    assert_eq!(answer(&edit(&split(100, 900), &split(1800, 200))), "f +20, all +20");
}

#[test]
fn a_function_that_was_deleted_is_not_taken_off_a_far_larger_rise_beside_it() {
    let comparison = edit("^f|a.js|1 400\n^old|b.js|1 600", "^f|a.js|1 2400");
    assert_eq!(answer(&comparison), "f +40, old -12, all +28");
}

#[test]
fn a_faster_machine_does_not_hide_a_culprit() {
    let faster = runs("^f|a.js|1 1500").map(|run| run.replace(" 1000", " 750"));
    // One run a side, since three that agree would show that the machine did not change.
    let comparison = compare_runs(&runs("^f|a.js|1 1000")[..1], &faster[..1]);
    assert_eq!(answer(&comparison), "f +20, all +20");
}

/// A side whose stacks may end in `(gc)`, and whose lines with no stack are idle time.
fn tagged(stacks: &str, unit: Unit) -> Side {
    side(runs(stacks).map(|text| {
        let mut builder = Builder::default();
        let mut thread = thread(&mut builder, "main", unit, &text);
        thread.columns[0].counts = Counts::Weights;
        let collector = builder.function(identity("(gc)"));
        let mut profile = builder.finish("sketch", vec![thread]);
        profile.functions[collector.index()].activity = Some(Activity::GarbageCollection);
        profile
    }))
}

fn tagged_answer(baseline: &str, current: &str, unit: Unit) -> String {
    answer(&Comparison::new(Some(tagged(baseline, unit)), tagged(current, unit), Options::default()).unwrap())
}

#[test]
fn garbage_collection_is_a_culprit_in_its_own_name() {
    assert_eq!(tagged_answer("(gc) 1000", "(gc) 3000", Unit::Milliseconds), "(gc) +40, all +40");
}

#[test]
fn waiting_costs_when_the_run_got_longer_and_is_spare_time_in_a_window() {
    let milliseconds = |baseline, current| tagged_answer(baseline, current, Unit::Milliseconds);
    assert_eq!(milliseconds("^f|a.js|1 1000", "^f|a.js|1 1000\n2500"), "waiting +50, all +50");
    // Both windows last 10 s. The 5 s of work shrink by 0.8 s.
    assert_eq!(milliseconds("^f|a.js|1 1000\n5000", "^f|a.js|1 200\n5800"), "f -16, all -16");
}

#[test]
fn bytes_have_a_cost_as_time_does() {
    assert_eq!(tagged_answer("^f|a.js|1 1000", "^f|a.js|1 2000", Unit::Bytes), "f +20, all +20");
}

/// Five runs whose sampled totals follow a busy machine's clock, while each took `cpu_ms`.
fn recorded(loads: [f64; 5], cpu_ms: f64) -> Side {
    let text = |load: f64| REST.replace("1000", &(cpu_ms * load / 4.0).round().to_string());
    let times = |(turn, load): (usize, f64)| RunTimes {
        turn,
        wall_ms: cpu_ms * load,
        cpu_ms: Some(cpu_ms + 10.0 * load),
        all_cpu_ms: None,
        waiting_ms: Some(0.0),
    };
    let runs = side(loads.map(|load| counted(&text(load), Counts::Weights)));
    runs.recorded("one recording", loads.into_iter().enumerate().map(times).collect())
}

#[test]
fn cpu_times_tell_the_code_from_the_load() {
    let whole = |cpu_ms| {
        let sides =
            (recorded([1.0, 3.0, 1.2, 2.0, 1.1], 4000.0), recorded([2.5, 1.3, 3.0, 2.8, 2.2], cpu_ms));
        Comparison::new(Some(sides.0), sides.1, Options::default()).unwrap().changes().unwrap().whole.cost
    };
    assert_eq!(whole(4000.0).verdict, Verdict::Noise);
    let faster = whole(2000.0);
    assert!(faster.verdict == Verdict::Decreased && (faster.percent + 50.0).abs() < 1.0, "{faster:?}");
}

#[test]
fn where_no_two_owners_agree_and_the_totals_do_the_scale_is_1() {
    let side = |weights: [u32; 4]| {
        [["a", "b", "c", "d"]
            .iter()
            .zip(weights)
            .map(|(name, weight)| format!("{name}|m.js|1 {weight}\n"))
            .collect::<String>()]
    };
    let comparison =
        compare_runs(&side([10_000, 40_000, 20_000, 30_000]), &side([40_000, 24_000, 6_000, 30_000]));
    assert_eq!(answer(&comparison), "a +30, b -16, c -14, all +0");
}

#[test]
fn a_new_closure_is_part_of_the_function_that_holds_it() {
    assert_eq!(
        answer(&edit("^f|m.js|50 1000", "^f|m.js|50 1000\n^f|m.js|50;|m.js|52 2000")),
        "f +40, all +40"
    );
}

/// The scheduler's five functions grow with the program, and outnumber the four that show the machine's speed.
#[test]
fn a_runtimes_own_threads_do_not_set_the_scale() {
    let side = |f: u32, runtime: u32| {
        [0.8, 1.0, 1.2].map(|speed: f64| {
            let line =
                |stack: String, weight: u32| format!("{stack} {}\n", (speed * f64::from(weight)).round());
            let own = [("w", 500), ("x", 500), ("y", 500), ("z", 500), ("f", f)];
            let own = own.map(|(name, weight)| line(format!("main|m.js|1;{name}|m.js|9"), weight));
            let others = (0..5).map(|at| line(format!("tick{at}|node:internal/timers|{at}"), runtime));
            own.into_iter().chain(others).collect::<String>()
        })
    };
    // 3,000 and 5 × 240 more, of 2,000 + 5,000 + 3,000.
    let answer = answer(&compare_runs(&side(5000, 600), &side(8000, 840)));
    assert!(answer.starts_with("f +30,") && answer.ends_with("all +42"), "{answer}");
}

/// The light functions are too rough to tell a rise of a quarter from the machine's speed.
#[test]
fn the_whole_is_no_surer_than_a_function_that_is_most_of_it() {
    let side = |f: f64, rough: [f64; 3]| {
        [0, 1, 2].map(|run| {
            let speed = [0.7, 1.0, 1.3][run];
            let light = (0..5)
                .map(|at| format!("main|m.js|1;g{at}|m.js|9 {:.0}\n", 12.0 * speed * rough[(run + at) % 3]));
            format!("main|m.js|1;f|m.js|5 {:.0}\n{}", f * speed, light.collect::<String>())
        })
    };
    let comparison = compare_runs(&side(1000.0, [0.6, 1.0, 1.4]), &side(1250.0, [1.4, 0.6, 1.0]));
    // 250 more of 1,060.
    let interval = comparison.changes().unwrap().whole.cost.interval.unwrap();
    assert!((interval.low..interval.high).contains(&23.6), "{interval:?}");
}

#[test]
fn light_functions_that_got_faster_do_not_make_the_heavy_one_slower() {
    let side = |light: f64, speeds: &[f64]| {
        let run = |speed: &f64| {
            let light = (0..5).map(|at| format!("main|m.js|1;g{at}|m.js|9 {:.0}\n", light * speed));
            format!("main|m.js|1;f|m.js|5 {:.0}\n{}", 18_000.0 * speed, light.collect::<String>())
        };
        Vec::from_iter(speeds.iter().map(run))
    };
    // 5 × 160 fewer of 20,000. The second machine is slower by just as much, so the totals are equal.
    for (old, new) in [(&[1.0][..], &[1.0][..]), (&[1.0], &[1.04]), (&[0.98, 1.0, 1.02], &[1.02, 1.04, 1.06])]
    {
        let comparison = compare_runs(&side(400.0, old), &side(240.0, new));
        assert!(answer(&comparison).ends_with("all -4"), "{}", answer(&comparison));
        assert_eq!(comparison.changes().unwrap().risen().count(), 0);
    }
}

#[test]
fn a_count_is_not_put_down_to_the_machines_speed() {
    let calls = |each: u32| {
        let mut profile = counted(&REST.replace("1000", &each.to_string()), Counts::Weights);
        let column = &mut profile.threads[0].columns[0];
        (column.value_type, column.unit) = ("calls".into(), Unit::Count);
        side([profile])
    };
    let whole =
        Comparison::new(Some(calls(1000)), calls(1400), Options::default()).unwrap().changes().unwrap().whole;
    assert!(
        whole.cost.verdict == Verdict::Increased && (whole.cost.percent - 40.0).abs() < 1e-6,
        "{whole:?}"
    );
}
