//! The tests that Maven's Surefire runs. It writes a report for each class.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use flameline_model::Usage;

use super::junit::{Choice, case};
use crate::cases::{Plan, Reported};
use crate::collector::files_in;
use crate::command::{CommandLine, take_option};
use crate::side::Side;
use crate::steps::{Harness, Step};

struct Tests {
    root: PathBuf,
    /// A folder for each module.
    reports: Vec<PathBuf>,
}

/// `None` for any other command than Maven.
pub(super) fn step(side: &Side) -> Option<Step> {
    let mut command =
        Some(side.command.clone()).filter(|it| ["mvn", "mvnw"].contains(&&*it.program_name()))?;
    // By default the classes run in the order of their folder's entries, which differs between the sides.
    command.words.insert(1, "-Dsurefire.runOrder=alphabetical".into());
    let modules = side.files().iter().map(Path::new).filter(|file| file.ends_with("pom.xml"));
    let reports = modules.map(|pom| side.root.join(pom).with_file_name("target").join("surefire-reports"));
    Some(Step::with(command, Tests { root: side.root.clone(), reports: reports.collect() }))
}

impl Harness for Tests {
    fn following(&self, mut command: CommandLine, plan: &Plan) -> Option<CommandLine> {
        if plan.is_first() {
            // A failure would hide the tests of the modules after it.
            command.words.push("-Dmaven.test.failure.ignore=true".into());
        }
        if let Some(Choice { included, excluded }) = Choice::of(plan) {
            included.first()?;
            let with_parameters = |class: &str, method: &str| format!("{class}#{method}+{method}[*");
            let included =
                included.iter().map(|&(class, it)| it.map_or(class.into(), |it| with_parameters(class, it)));
            let excluded =
                excluded.iter().map(|(class, method)| format!("!{}", with_parameters(class, method)));
            // What the user's own list left out of a class stays out.
            let typed = take_option(&mut command.words, "-Dtest").filter(|_| plan.only.is_empty());
            let included = typed.map_or_else(|| Vec::from_iter(included), |typed| vec![typed]);
            command
                .words
                .push(format!("-Dtest={}", Vec::from_iter(included.into_iter().chain(excluded)).join(",")));
            command.words.extend(
                ["-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"].map(String::from),
            );
        }
        Some(command)
    }

    /// The reports of earlier runs are still there.
    fn cases(&self, _: &str, usage: &Usage) -> Vec<Reported> {
        let is_new = |path: &PathBuf| {
            let age =
                fs::metadata(path).and_then(|it| it.modified()).map(|it| it.elapsed().unwrap_or_default());
            age.is_ok_and(|age| age < Duration::from_secs_f64(usage.wall_ms / 1e3))
        };
        let reports = self.reports.iter().flat_map(|folder| files_in(folder, "xml")).filter(is_new);
        reports.filter_map(|path| read(&fs::read_to_string(path).ok()?, &self.root)).flatten().collect()
    }
}

fn read(report: &str, root: &Path) -> Option<Vec<Reported>> {
    let report = roxmltree::Document::parse(report).ok()?;
    let of = |test: roxmltree::Node| {
        let has = |name: &str| test.children().any(|child| child.has_tag_name(name));
        let seconds =
            test.attribute("time")?.replace(',', "").parse::<f64>().ok().filter(|_| !has("skipped"))?;
        let passed = !has("failure") && !has("error");
        Some(case(root, test.attribute("classname")?, test.attribute("name")?, passed, 1e3 * seconds))
    };
    Some(report.descendants().filter(|node| node.has_tag_name("testcase")).filter_map(of).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skipped_test_is_no_case() {
        let report = r#"<testsuite><testcase name="a[1]" classname="shop.T" time="1,000.5"/>
            <testcase name="b" classname="shop.T" time="0"><skipped/></testcase>
            <testcase name="c()" classname="shop.T" time="0.25"><error/></testcase></testsuite>"#;
        let cases = read(report, ".".as_ref()).unwrap();
        assert_eq!(
            Vec::from_iter(cases.iter().map(|it| (&*it.name, it.passed, it.ms.unwrap()))),
            [("shop.T#a[1]", true, 1_000_500.0), ("shop.T#c", false, 250.0)]
        );
    }
}
