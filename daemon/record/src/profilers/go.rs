//! `go test -cpuprofile`.

use std::ffi::OsString;

use super::Run;
use crate::Error;
use flameline_workspace::recording::Times;

pub(super) fn record(run: &Run) -> Result<Times, Error> {
    let arguments = run.side.command.arguments();
    let (before, after) = arguments.split_at(flag_position(arguments)?);
    let mut command = run.side.command.launch()?;
    command.args(before).arg("-cpuprofile").arg(run.profile);
    // Otherwise profiling leaves the test binary in the user's folder.
    command.arg("-o").arg(run.scratch.join("test.exe")).args(after);
    // On a busy machine the signal that preempts a goroutine takes its samples, as `runtime.asyncPreempt`.
    // The last setting wins, so the user's own does.
    let mut settings = OsString::from("asyncpreemptoff=1,");
    settings.extend(run.side.command.variable("GODEBUG"));
    command.env("GODEBUG", settings);
    let times = run.finish(command, &mut ())?;
    if !run.profile.exists() {
        return Err(Error::Profiler("`go test` wrote no profile; name one package that has tests".into()));
    }
    Ok(times)
}

/// Where our flags go: after `test`, and after `-C DIR`, which must come first.
pub(super) fn flag_position(arguments: &[String]) -> Result<usize, Error> {
    let after_folder = |start: usize| match arguments.get(start) {
        Some(flag) if flag == "-C" => arguments.len().min(start + 2),
        Some(flag) if flag.starts_with("-C=") => start + 1,
        _ => start,
    };
    let action = after_folder(0);
    if arguments.get(action).is_none_or(|action| action != "test") {
        return Err(Error::Refused(
            "Go profiles only tests and benchmarks from outside: record `go test -bench .`, \
             or build the program with --build and record the binary, which uses perf"
                .into(),
        ));
    }
    Ok(after_folder(action + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_follow_test_and_its_folder() {
        let position =
            |text: &str| flag_position(&text.split(' ').map(str::to_owned).collect::<Vec<_>>()).ok();
        assert_eq!(position("test -bench ."), Some(1));
        assert_eq!(position("-C api test ."), Some(3));
        assert_eq!(position("test -C api ."), Some(3));
        assert_eq!(position("run test"), None);
    }
}
