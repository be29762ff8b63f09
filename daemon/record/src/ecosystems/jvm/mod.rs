//! Java and the other languages of its virtual machine, with Maven, Gradle and JMH.

mod gradle;
mod jfr;
mod jmh;
mod junit;
mod maven;

use std::sync::Arc;

use super::ecosystem::{Ecosystem, Program};
use crate::collector::Profiler;
use crate::command::CommandLine;
use crate::error::Error;
use crate::instrument::{Allocations, Instrument};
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

    fn allocation_sampler(
        &self,
        _: &CommandLine,
        profiler: Profiler,
    ) -> Option<&'static dyn Instrument<Allocations>> {
        self.profilers().contains(&profiler).then_some(&jfr::Jfr)
    }

    fn steps(
        &self,
        side: &mut Side,
        is_compared: bool,
        _: &Arc<dyn Observer>,
    ) -> Result<Option<Vec<Step>>, Error> {
        let benchmarks = is_compared.then(|| jmh::steps(side)).transpose()?;
        if let Some(steps) = benchmarks.filter(|steps| !steps.is_empty()) {
            return Ok(Some(steps));
        }
        let of_maven = || is_compared.then(|| maven::step(side)).flatten();
        Ok(gradle::step(side, is_compared)?.or_else(of_maven).map(|step| vec![step]))
    }
}
