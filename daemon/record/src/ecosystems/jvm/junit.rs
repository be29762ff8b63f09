//! What JUnit's tests have in common under Maven and Gradle. A case is named `shop.CartTest#adds(int)[1]`.

use std::collections::BTreeSet;
use std::path::Path;

use flameline_model::CaseKind;

use crate::cases::{Definition, Plan, Reported};

/// Both tools give a test's time in milliseconds.
const RESOLUTION_MS: f64 = 1.0;

/// The tests that a plan runs. Both tools choose whole methods, so one parameter takes the others along.
pub(super) struct Choice<'a> {
    /// Classes, each with a method unless it is meant whole.
    pub included: BTreeSet<(&'a str, Option<&'a str>)>,
    pub excluded: BTreeSet<(&'a str, &'a str)>,
}

impl<'a> Choice<'a> {
    /// `None` if the plan leaves nothing out.
    pub fn of(plan: &'a Plan) -> Option<Self> {
        let parts = |name: &'a String| name.split_once('#').map(|(class, test)| (class, method(test)));
        if !plan.only.is_empty() {
            let included = plan.only.iter().filter_map(parts).map(|(class, method)| (class, Some(method)));
            return Some(Self { included: included.collect(), excluded: BTreeSet::new() });
        }
        plan.left_out.first()?;
        let included = plan.running().map(|(class, _)| (class, None)).collect();
        Some(Self { included, excluded: plan.left_out.iter().filter_map(parts).collect() })
    }
}

pub(super) fn case(root: &Path, class: &str, test: &str, passed: bool, ms: f64) -> Reported {
    Reported {
        passed,
        ms: Some(ms),
        resolution_ms: RESOLUTION_MS,
        definition: Some(Definition::of_java(root, class, method(test))),
        ..Reported::new(CaseKind::Test, class, format!("{class}#{}", test.trim_end_matches("()")))
    }
}

fn method(test: &str) -> &str {
    test.split(['(', '[', '{']).next().unwrap_or(test)
}
