//! Gradle, which skips a test whose inputs have not changed, and runs the others in a daemon that is not ours.

use std::fs;

use crate::Error;
use crate::command::CommandLine;
use crate::error::At;
use crate::side::Side;

/// Holds the options of the JVMs that Gradle starts for the program. Its own do without.
pub(crate) const OPTIONS: &str = "FLAMELINE_JAVA_TOOL_OPTIONS";

const SCRIPT: &str = "
def options = System.getenv('FLAMELINE_JAVA_TOOL_OPTIONS')
allprojects { project ->
  [Test, JavaExec].each { type ->
    project.tasks.withType(type).all { task ->
      task.outputs.upToDateWhen { false }
      task.outputs.cacheIf { false }
      if (options) task.environment('JAVA_TOOL_OPTIONS', options)
    }
  }
}
";

/// `None` for any other command than Gradle.
pub(super) fn with_fresh_jvms(side: &Side) -> Result<Option<CommandLine>, Error> {
    let mut command = side.command.clone();
    if !["gradle", "gradlew"].contains(&&*command.program_name()) {
        return Ok(None);
    }
    let script = side.scratch().join("flameline.gradle");
    fs::write(&script, SCRIPT).at(&script)?;
    let ours = ["--no-daemon".into(), "--init-script".into(), script.to_string_lossy().into_owned()];
    command.words.splice(1..1, ours);
    command.env.insert(OPTIONS.into(), Default::default());
    Ok(Some(command))
}
