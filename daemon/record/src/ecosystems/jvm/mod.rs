//! Java and the other languages of its virtual machine, with Maven and Gradle.

mod gradle;
mod jfr;

use std::sync::Arc;

use super::ecosystem::{Ecosystem, Program};
use crate::collector::Profiler;
use crate::error::Error;
use crate::request::Observer;
use crate::side::Side;
use crate::steps::Step;

pub(super) struct Jvm;

impl Ecosystem for Jvm {
    fn profilers(&self) -> &'static [Profiler] {
        &[&jfr::Jfr]
    }

    fn named(&self, name: &str) -> Option<Program> {
        ["java", "mvn", "mvnw", "gradle", "gradlew"].contains(&name).then_some(Program::Known(&jfr::Jfr))
    }

    fn steps(&self, side: &mut Side, _: bool, _: &Arc<dyn Observer>) -> Result<Option<Vec<Step>>, Error> {
        Ok(gradle::with_fresh_jvms(side)?.map(|command| vec![Step::plain(command)]))
    }
}
