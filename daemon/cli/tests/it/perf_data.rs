//! perf's binary recording, through the installed `perf`.

use crate::support::*;

const PROGRAM: &str = "static inline __attribute__((always_inline)) double helper(double x) {
    for (int i = 0; i < 200; i++) x = x * 1.0000001 + 0.5;
    return x;
}
__attribute__((noinline)) double outer(double x) {
    for (int i = 0; i < 200000; i++) x = helper(x);
    return x;
}
int main(int count, char **arguments) { return outer(count) < 0; }
";

#[test]
fn a_recording_has_inlined_frames_and_lines_and_its_snapshot_needs_no_perf() {
    if tool("perf").and(tool("cc")).is_none() {
        return;
    }
    let sandbox = Sandbox::with(&[("work.c", PROGRAM)]);
    let record = "cc -O2 -g work.c -o work && perf record -q -N -e cpu-clock:u -F 499 --call-graph dwarf -o perf.data ./work";
    Outcome::of(&mut sandbox.shell(record)).text();

    let report = sandbox.run("hotspots perf.data --json").json();
    assert_eq!(column(&report, "name")[0], "helper");
    assert!(sandbox.run("convert perf.data --to folded").text().contains("main;outer;helper "));

    sandbox.run("snapshot perf.data perf.data -o saved.flameline").text();
    let without_perf = |line| Outcome::of(sandbox.command(line).env("PATH", ""));
    assert_eq!(column(&without_perf("hotspots saved.flameline --json").json(), "name")[0], "helper");
    without_perf("hotspots perf.data").assert_refused("needs `perf`");

    sandbox.write("cut.data", &sandbox.read("perf.data")[..100]);
    sandbox.run("hotspots cut.data").assert_refused("cut.data: `perf script` could not read it");
}
