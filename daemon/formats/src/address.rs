//! Code of which a profile knows only the address.

use flameline_model::{Builder, FunctionId, Identity, Profile, Warning};

/// Enough of a build id to tell two builds apart.
const BUILD_ID_DIGITS: usize = 8;

/// A function named `0x1a2b in MODULE@BUILD`, less what is empty. The same address is other code in another
/// module or build, and the name keeps those from pairing.
pub(crate) fn function(builder: &mut Builder, address: u64, module: &str, build_id: &str) -> FunctionId {
    let mut name = format!("{address:#x}");
    if !module.is_empty() {
        name.extend([" in ", base_name(module)]);
    }
    if !build_id.is_empty() {
        name.push('@');
        name.extend(build_id.chars().take(BUILD_ID_DIGITS));
    }
    let function = builder.function(Identity::named(&name));
    if !module.is_empty() {
        builder.set_module(function, module);
    }
    function
}

/// All the unnamed code of one module, for a format whose addresses change with every run.
pub(crate) fn unnamed_code(builder: &mut Builder, module: &str) -> FunctionId {
    let name = if module.is_empty() { "unknown" } else { base_name(module) };
    builder.function(Identity::named(&format!("[{name}]")))
}

/// Where a binary was loaded, which differs from run to run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Placement {
    pub start: u64,
    pub limit: u64,
    /// Where in the file `start` is.
    pub offset: u64,
}

impl Placement {
    /// The address within the binary. One outside the mapping is that already.
    pub fn relative(self, address: u64) -> u64 {
        let is_inside = (self.start..self.limit).contains(&address);
        if is_inside { (address - self.start).wrapping_add(self.offset) } else { address }
    }
}

/// Warns if any of the profile's functions is an address. `advice` says how to get names.
pub(crate) fn warn(profile: &mut Profile, advice: &str) {
    let names = profile.functions.iter().map(|function| profile.strings.get(function.name));
    let (addresses, all) = (names.filter(|name| name.starts_with("0x")).count(), profile.functions.len());
    if addresses > 0 {
        let message = format!(
            "{addresses} of {all} functions are not symbolicated, so they show as addresses; {advice}"
        );
        profile.warnings.push(Warning::new("unsymbolicated", message));
    }
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
