//! What the format leaves open, and only a file's `exporter` can tell.

use flameline_model::{LineMeaning, Profile};

use crate::dotnet;

const RBSPY_ADVICE: &str = ". rbspy repeats the weights of all processes in each, so the true ones are lost; \
                            use `rbspy report --format collapsed` on its raw file";

pub(super) fn adjust(profile: &mut Profile, exporter: &str) {
    profile.line_meaning =
        if exporter.starts_with("pyinstrument") { LineMeaning::Definition } else { LineMeaning::AsWritten };
    profile.repeats_samples = exporter.starts_with("py-spy");
    if exporter.starts_with(dotnet::EXPORTER) {
        dotnet::mend_export(profile);
    }
    if exporter.starts_with("rbspy") {
        mend_rbspy(profile);
    }
}

fn mend_rbspy(profile: &mut Profile) {
    // Its `endValue` is the number of processes, and no time.
    profile.duration_ms = None;
    for thread in &mut profile.threads {
        thread.warnings.retain(|warning| warning.code != "bounds-disagree");
    }
    if profile.threads.len() > 1 {
        let faults = profile.threads.iter_mut().filter_map(|thread| thread.fault.as_mut());
        faults.for_each(|fault| fault.push_str(RBSPY_ADVICE));
    }
}
