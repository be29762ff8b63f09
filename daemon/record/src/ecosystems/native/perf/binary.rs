//! A program or library: how to unwind its functions, and what to call an address in it.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

use flameline_symbols::names::demangle;
use framehop::ExplicitModuleSectionInfo;
use object::{Object, ObjectSection, ObjectSymbol, ReadCache, SymbolKind};

/// In Go, nothing above these belongs to the stack.
const OUTERMOST: [&str; 6] = [
    "runtime.goexit",
    "runtime.mstart",
    "runtime.rt0_go",
    "runtime.systemstack",
    "runtime.mcall",
    "runtime.morestack",
];

/// What the runs of a recording have learnt of native code, so that each file is read once.
#[derive(Default)]
pub(crate) struct Binaries {
    pub(super) has_deep_stacks: bool,
    by_file: HashMap<(PathBuf, SystemTime), Option<Rc<Binary>>>,
    kernel: OnceCell<Symbols>,
}

pub(crate) struct Binary {
    path: PathBuf,
    /// The file with its debug information, if that is another.
    debug_file: Option<PathBuf>,
    /// An address in the file, less its offset there.
    pub code_shift: u64,
    pub sections: ExplicitModuleSectionInfo<Arc<[u8]>>,
    symbols: OnceCell<Symbols>,
    lines: OnceCell<Option<addr2line::Loader>>,
    places: RefCell<HashMap<u64, Rc<Place>>>,
}

/// What stands at an address.
pub(crate) struct Place {
    /// The rows of `perf script`, innermost function first.
    pub rows: String,
    pub is_outermost: bool,
}

/// By address.
#[derive(Default)]
pub(super) struct Symbols(Vec<(Range<u64>, String)>);

impl Binaries {
    pub fn get(&mut self, path: &Path) -> Option<Rc<Binary>> {
        let key = (path.to_owned(), fs::metadata(path).ok().filter(fs::Metadata::is_file)?.modified().ok()?);
        self.by_file.entry(key).or_insert_with(|| Binary::read(path).map(Rc::new)).clone()
    }

    /// To most users, the kernel gives every symbol the address 0.
    pub(super) fn kernel(&self) -> &Symbols {
        self.kernel.get_or_init(|| {
            let symbol = |line: &str| {
                let [address, "t" | "T", name] = line.split_whitespace().take(3).collect::<Vec<_>>()[..]
                else {
                    return None;
                };
                Some((u64::from_str_radix(address, 16).ok().filter(|&it| it > 0)?..u64::MAX, name.to_owned()))
            };
            Symbols::new(fs::read_to_string("/proc/kallsyms").unwrap_or_default().lines().filter_map(symbol))
        })
    }
}

impl Symbols {
    fn new(symbols: impl Iterator<Item = (Range<u64>, String)>) -> Self {
        let mut symbols: Vec<_> = symbols.collect();
        // Of several names for one function, `malloc` is better known than `__GI___libc_malloc`.
        symbols.sort_by_key(|(range, name)| (range.start, name.starts_with('_'), name.len()));
        symbols.dedup_by_key(|(range, _)| range.start);
        Self(symbols)
    }

    /// Those that a runtime wrote for the code that it compiled.
    pub fn of_jit(map: &str) -> Self {
        let number = |text: &str| u64::from_str_radix(text.trim_start_matches("0x"), 16).ok();
        let symbol = |line: &str| {
            let [start, length, name] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { return None };
            Some((number(start)?..number(start)?.checked_add(number(length)?)?, name.to_owned()))
        };
        Self::new(fs::read_to_string(map).unwrap_or_default().lines().filter_map(symbol))
    }

    pub fn at(&self, address: u64) -> Option<&str> {
        let (range, name) =
            &self.0[self.0.partition_point(|(range, _)| range.start <= address).checked_sub(1)?];
        range.contains(&address).then_some(name)
    }
}

impl Binary {
    fn read(path: &Path) -> Option<Self> {
        let bytes = ReadCache::new(fs::File::open(path).ok()?);
        let file = object::File::parse(&bytes).ok()?;
        let data = |name| Some(Arc::from(&*file.section_by_name(name)?.uncompressed_data().ok()?));
        let range = |name| file.section_by_name(name).map(|it| it.address()..it.address() + it.size());
        let text = file.section_by_name(".text")?;
        let is_go = range(".gopclntab").is_some();
        let sections = ExplicitModuleSectionInfo {
            text_svma: range(".text"),
            got_svma: range(".got"),
            eh_frame_svma: range(".eh_frame"),
            // With cgo it covers only the C.
            eh_frame: data(".eh_frame").filter(|_| !is_go),
            eh_frame_hdr_svma: range(".eh_frame_hdr"),
            eh_frame_hdr: data(".eh_frame_hdr"),
            debug_frame: data(".debug_frame"),
            ..Default::default()
        };
        let by_build_id = file.build_id().ok().flatten().and_then(|id| {
            let digits: String = id.iter().map(|byte| format!("{byte:02x}")).collect();
            let (folder, name) = digits.split_at_checked(2)?;
            Some(PathBuf::from(format!("/usr/lib/debug/.build-id/{folder}/{name}.debug")))
        });
        let by_link = file.gnu_debuglink().ok().flatten().map(|(name, _)| String::from_utf8_lossy(name));
        let by_link = by_link.map(|name| path.with_file_name(&*name));
        Some(Self {
            path: path.to_owned(),
            debug_file: by_build_id.into_iter().chain(by_link).find(|file| file.is_file()),
            code_shift: text.address().wrapping_sub(text.file_range()?.0),
            sections,
            symbols: OnceCell::new(),
            lines: OnceCell::new(),
            places: RefCell::default(),
        })
    }

    pub fn place(&self, address: u64) -> Rc<Place> {
        self.places.borrow_mut().entry(address).or_insert_with(|| Rc::new(self.find(address))).clone()
    }

    fn find(&self, address: u64) -> Place {
        let files = || self.debug_file.iter().chain([&self.path]);
        let symbols =
            self.symbols.get_or_init(|| Symbols::new(files().filter_map(|it| functions(it)).flatten()));
        let symbol = symbols.at(address).map(|name| name.trim_end_matches(".abi0"));
        let mut frames = self.frames(address).unwrap_or_default();
        let (outermost, line) = frames.pop().unwrap_or_default();
        // A symbol may be that of a copy, as `parse.part.0`. Debug information may have only a method's own name.
        let is_mangled = |name: &&str| demangle(name).is_some();
        let name = outermost.as_deref().filter(is_mangled).or(symbol.filter(is_mangled));
        let name = name.or(outermost.as_deref()).or(symbol);
        let inlined =
            frames.iter().map(|(name, line)| row(address, name.as_deref(), "inlined", line.as_deref()));
        let rows =
            inlined.chain([row(address, name, &self.path.to_string_lossy(), line.as_deref())]).collect();
        Place { rows, is_outermost: name.is_some_and(|name| OUTERMOST.contains(&name)) }
    }

    /// Each function's name and `FILE:LINE`, innermost first. Reading the lines of the system's libraries would
    /// take longer than most runs.
    fn frames(&self, address: u64) -> Option<Vec<(Option<String>, Option<String>)>> {
        let is_of_system =
            ["/usr/lib", "/usr/lib64", "/lib", "/lib64"].iter().any(|it| self.path.starts_with(it));
        let load = || addr2line::Loader::new(self.debug_file.as_ref().unwrap_or(&self.path)).ok();
        let lines = self.lines.get_or_init(|| if is_of_system { None } else { load() });
        let (mut found, mut frames) = (lines.as_ref()?.find_frames(address).ok()?, Vec::new());
        while let Some(frame) = found.next().ok()? {
            let name = frame.function.and_then(|name| Some(name.raw_name().ok()?.into_owned()));
            frames.push((
                name,
                frame.location.and_then(|it| Some(format!("{}:{}", it.file?, it.line.unwrap_or(0)))),
            ));
        }
        Some(frames)
    }
}

/// As `perf script` writes a frame.
pub(super) fn row(address: u64, name: Option<&str>, module: &str, line: Option<&str>) -> String {
    let name = name.map_or_else(|| "[unknown]".into(), |name| demangle(name).unwrap_or_else(|| name.into()));
    let line = line.map(|line| format!("  {line}\n")).unwrap_or_default();
    format!("\t{address:16x} {name} ({module})\n{line}")
}

fn functions(path: &Path) -> Option<Vec<(Range<u64>, String)>> {
    let bytes = ReadCache::new(fs::File::open(path).ok()?);
    let file = object::File::parse(&bytes).ok()?;
    let symbols = file.symbols().chain(file.dynamic_symbols());
    let functions = symbols.filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0);
    Some(
        functions
            .filter_map(|it| Some((it.address()..it.address() + it.size(), it.name().ok()?.into())))
            .collect(),
    )
}
