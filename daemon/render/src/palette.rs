//! Colour by module: which module a function belongs to, and which hue each module gets.

use flameline_analysis::{Comparison, RowId};
use flameline_model::Identity;
use flameline_symbols::library::{self, Store};
use flameline_symbols::names;
use rustc_hash::FxHashMap;

/// A fill as `#rrggbb`: under dark text in a light theme, and under light text in a dark one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fill {
    pub light: &'static str,
    pub dark: &'static str,
}

/// The fill of each slot. They are low in saturation, and differ along the blue-yellow axis and in
/// lightness, both of which red-green colour blindness preserves.
pub const FILLS: [Fill; 9] = [
    Fill { light: "#90c2f8", dark: "#3879b1" },
    Fill { light: "#d2917d", dark: "#69453a" },
    Fill { light: "#88cda8", dark: "#32835f" },
    Fill { light: "#f8dca7", dark: "#86732f" },
    Fill { light: "#d28dab", dark: "#6e3c69" },
    Fill { light: "#8fe3f8", dark: "#1b8094" },
    Fill { light: "#b5ba6e", dark: "#40561b" },
    Fill { light: "#a899c9", dark: "#4b4180" },
    Fill { light: "#d6d6d6", dark: "#55585c" },
];

/// The grey slot, for frames of no module.
pub const NEUTRAL: u8 = HUES as u8;

const HUES: usize = FILLS.len() - 1;

/// The module or package to colour a function by, or `""` if nothing tells.
///
/// `identity` has the tidied name. `binary` is the module that the profile recorded; it comes last, since
/// in a statically linked program it is the same for every function.
pub fn module_of<'a>(identity: Identity<'a>, binary: Option<&'a str>) -> &'a str {
    let file = identity.file.filter(|file| !file.is_empty());
    file.and_then(installed_package)
        .or_else(|| qualifier(identity.name, file))
        .or_else(|| file.or(binary).map(base_name))
        .unwrap_or("")
}

/// The [`module_of`] a row's function.
pub fn module_of_row(comparison: &Comparison, row: RowId) -> String {
    let identity = comparison.identity(row);
    module_of(Identity { name: &names::tidy(identity.name), ..identity }, comparison.module(row)).to_owned()
}

/// Gives each module a slot of [`FILLS`].
///
/// The heaviest modules all differ. Each starts from a hash of its name, so it tends to keep its hue from
/// one profile to the next.
#[derive(Clone, Debug, Default)]
pub struct Palette {
    heaviest: Vec<(String, u8)>,
}

impl Palette {
    /// The palette that every graph of a comparison shares.
    pub fn of(comparison: &Comparison) -> Self {
        let weighed = |row| (module_of_row(comparison, row), comparison.row(row).self_weight.combined());
        let modules: Vec<_> = comparison.row_ids().map(weighed).collect();
        Self::new(modules.iter().map(|(module, weight)| (module.as_str(), *weight)))
    }

    /// Takes each function's module and self weight.
    pub fn new<'a>(weights: impl IntoIterator<Item = (&'a str, f64)>) -> Self {
        let mut totals = FxHashMap::<&str, f64>::default();
        for (module, weight) in weights.into_iter().filter(|(module, _)| !module.is_empty()) {
            *totals.entry(module).or_default() += weight;
        }
        // Single precision drops the rounding that depends on the order of the sum.
        let mut ranked: Vec<_> = totals.into_iter().map(|(module, total)| (module, total as f32)).collect();
        ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        let mut heaviest = Vec::<(String, u8)>::new();
        for (module, _) in ranked.into_iter().take(HUES) {
            let mut slot = hashed_slot(module);
            while heaviest.iter().any(|(_, taken)| *taken == slot) {
                slot = (slot + 1) % NEUTRAL;
            }
            heaviest.push((module.to_owned(), slot));
        }
        Self { heaviest }
    }

    pub fn slot(&self, module: &str) -> u8 {
        match self.heaviest.iter().find(|(name, _)| name == module) {
            Some(&(_, slot)) => slot,
            None if module.is_empty() => NEUTRAL,
            None => hashed_slot(module),
        }
    }

    /// The modules that have a hue to themselves among the heaviest, heaviest first, with their slots.
    pub fn legend(&self) -> &[(String, u8)] {
        &self.heaviest
    }
}

/// A number from 0 up to 1 that depends on the text alone, on every platform and in every release (FNV-1a).
pub(crate) fn unit_hash(text: &str) -> f64 {
    let hash =
        text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    // The last byte barely reaches the high bits, so names such as `f1` and `f2` need one more mix.
    f64::from((hash ^ (hash >> 15)).wrapping_mul(0x9e37_79b1)) / 2f64.powi(32)
}

fn hashed_slot(module: &str) -> u8 {
    (unit_hash(module) * HUES as f64) as u8
}

const SEPARATORS: [char; 2] = ['/', '\\'];

fn base_name(path: &str) -> &str {
    path.rsplit(SEPARATORS).next().unwrap_or(path)
}

/// The package of a file that a package manager or a runtime installed.
fn installed_package(file: &str) -> Option<&str> {
    if file.starts_with("node:") {
        return Some("node");
    }
    match library::split(file) {
        Some((Store::Npm | Store::Pip, rest)) => {
            let parts = if rest.starts_with('@') { 2 } else { 1 };
            Some(rest.match_indices(SEPARATORS).nth(parts - 1).map_or(rest, |(end, _)| &rest[..end]))
        }
        Some((Store::PythonLibrary, _)) => Some("python"),
        _ => file.starts_with("<frozen ").then_some("python"),
    }
}

/// A Rust crate, a C++ namespace, or a Go or Java package.
fn qualifier<'a>(name: &'a str, file: Option<&str>) -> Option<&'a str> {
    let name = name.trim_start_matches(['<', '&', '*']);
    let path = &name[..name.find(['(', '[', '<', ' ']).unwrap_or(name.len())];
    if let Some((first, _)) = path.split_once("::") {
        return Some(first);
    }
    let is_go = file.map(|file| file.ends_with(".go") || file.ends_with(".s"));
    let is_jvm = file.is_none_or(|file| [".java", ".kt", ".scala"].iter().any(|end| file.ends_with(end)));
    if is_jvm && let Some(class) = path.find(|letter: char| letter.is_ascii_uppercase()) {
        let package = path[..class].strip_suffix(['.', '/']);
        // In Go's `main.Run` too, what precedes the capital is the package.
        if package.is_some() {
            return package;
        }
    }
    if is_go == Some(false) {
        return None;
    }
    let last = path.rfind('/').map_or(0, |slash| slash + 1);
    path[last..].find('.').map(|dot| &path[..last + dot]).filter(|package| !package.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_ecosystem_has_its_own_idea_of_a_module() {
        let cases = [
            ("parse", Some("file:///app/node_modules/@babel/core/lib/x.js"), "@babel/core"),
            ("read", Some("node:internal/fs"), "node"),
            ("Cart.price", Some("file:///app/src/cart.js"), "cart.js"),
            ("get", Some(r"C:\env\site-packages\requests\api.py"), "requests"),
            ("loads", Some("/usr/lib/python3.11/json/__init__.py"), "python"),
            ("<tracer::Sphere as tracer::Shape>::hit", None, "tracer"),
            ("example.com/shop/search.(*Index).Find", Some("/x/index.go"), "example.com/shop/search"),
            ("runtime.mallocgc", None, "runtime"),
            ("java.util.HashMap.get(Ljava/lang/Object;)V", None, "java.util"),
            ("shop/Planner.cost", None, "shop"),
            ("(garbage collector)", Some(""), ""),
        ];
        for (name, file, module) in cases {
            assert_eq!(module_of(Identity { file, ..Identity::named(name) }, None), module, "{name}");
        }
        assert_eq!(module_of(Identity::named("memcpy"), Some("/lib/libc.so.6")), "libc.so.6");
    }

    #[test]
    fn the_heaviest_modules_all_differ() {
        let modules: Vec<String> = (0..20).map(|number| format!("m{number}")).collect();
        let palette =
            Palette::new(modules.iter().zip(1..).map(|(name, weight)| (&**name, f64::from(weight))));
        let mut slots: Vec<u8> = modules[12..].iter().map(|module| palette.slot(module)).collect();
        slots.sort_unstable();
        assert_eq!(slots, [0, 1, 2, 3, 4, 5, 6, 7]);
        assert_eq!(palette.legend()[0].0, "m19");
        assert_eq!(palette.slot(""), NEUTRAL);
    }
}
