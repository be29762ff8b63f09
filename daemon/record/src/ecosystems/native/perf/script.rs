//! From perf's binary recording to the text of `perf script`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;
use std::rc::Rc;

use framehop::{CacheNative, MayAllocateDuringUnwind};
use linux_perf_data::linux_perf_event_reader::{CpuMode, EventRecord, Mmap2Record, SampleRecord};
use linux_perf_data::{PerfFileReader, PerfFileRecord};

use super::binary::{Binaries, Place, Symbols, row};
use super::unwind::{Code, Process};
use crate::Error;
use crate::run::Run;

/// The entries of a call chain from here up are no addresses, but say whose frames follow.
const FIRST_MARKER: u64 = u64::MAX - 4094;

#[derive(Default)]
pub(super) struct Counts {
    pub samples: u64,
    pub cut: u64,
    pub lost: u64,
    pub nanoseconds: u64,
}

struct Script<'a> {
    run: &'a Run<'a>,
    binaries: &'a RefCell<Binaries>,
    processes: HashMap<i32, Process>,
    thread_names: HashMap<i32, Rc<str>>,
    jit_symbols: HashMap<i32, Rc<Symbols>>,
    cache: CacheNative<MayAllocateDuringUnwind>,
    /// Each with its header up to the period.
    samples: Vec<(String, Vec<Rc<Place>>)>,
    /// Those of other programs too.
    taken: u64,
    lost: u64,
    cut: u64,
}

/// `interval` is in nanoseconds.
pub(super) fn write(
    run: &Run,
    binaries: &RefCell<Binaries>,
    data: &Path,
    interval: u64,
    text: &mut dyn Write,
    counts: &mut Counts,
) -> Result<(), Error> {
    let mut script = Script {
        run,
        binaries,
        processes: HashMap::new(),
        thread_names: HashMap::new(),
        jit_symbols: HashMap::new(),
        cache: CacheNative::new(),
        samples: Vec::new(),
        taken: 0,
        lost: 0,
        cut: 0,
    };
    script.read(data).map_err(|cause| Error::unreadable("perf", cause))?;
    if run.observer.is_cancelled() {
        return Err(Error::Cancelled);
    }
    let period = (interval * (script.taken + script.lost)).checked_div(script.taken).unwrap_or(interval);
    let mut write = |(header, places): &(String, Vec<Rc<Place>>)| -> io::Result<()> {
        writeln!(text, "{header} {period:10} cpu-clock: ")?;
        places.iter().try_for_each(|place| text.write_all(place.rows.as_bytes()))?;
        writeln!(text)
    };
    script.samples.iter().try_for_each(&mut write).map_err(|cause| Error::unreadable("perf", cause))?;
    counts.samples += script.samples.len() as u64;
    counts.nanoseconds += period * script.samples.len() as u64;
    counts.lost += script.lost;
    counts.cut += script.cut;
    Ok(())
}

impl Script<'_> {
    fn read(&mut self, data: &Path) -> Result<(), linux_perf_data::Error> {
        let PerfFileReader { mut perf_file, mut record_iter } =
            PerfFileReader::parse_file(BufReader::with_capacity(1 << 20, File::open(data)?))?;
        while let Some(record) =
            record_iter.next_record(&mut perf_file)?.filter(|_| !self.run.observer.is_cancelled())
        {
            let PerfFileRecord::EventRecord { record, .. } = record else { continue };
            match record.parse()? {
                EventRecord::Sample(sample) => self.sample(&sample).unwrap_or_default(),
                EventRecord::Mmap2(mapping) if mapping.cpu_mode == CpuMode::User => self.map(&mapping),
                EventRecord::Comm(name) => {
                    self.thread_names.insert(name.tid, String::from_utf8_lossy(&name.name.as_slice()).into());
                    if name.is_execve {
                        self.processes.remove(&name.pid);
                    }
                }
                EventRecord::Fork(fork) => {
                    self.thread_names
                        .extend(self.thread_names.get(&fork.ptid).map(|name| (fork.tid, name.clone())));
                    if fork.pid != fork.ppid {
                        self.processes
                            .extend(self.processes.get(&fork.ppid).map(|it| (fork.pid, it.clone())));
                    }
                }
                EventRecord::Lost(lost) => self.lost += lost.count,
                _ => {}
            }
        }
        Ok(())
    }

    fn map(&mut self, mapping: &Mmap2Record) {
        const EXECUTABLE: u32 = 4;
        if mapping.protection & EXECUTABLE == 0 {
            return;
        }
        let mut module = String::from_utf8_lossy(&mapping.path.as_slice()).into_owned();
        let process = self.processes.entry(mapping.pid).or_default();
        if *process.is_scaffolding.get_or_insert_with(|| self.run.is_scaffolding(module.as_ref())) {
            return;
        }
        let code = match self.binaries.borrow_mut().get(module.as_ref()) {
            Some(binary) => {
                let bias = mapping.address.wrapping_sub(mapping.page_offset).wrapping_sub(binary.code_shift);
                Code::File(binary, bias)
            }
            None if module == "//anon" => {
                module = format!("/tmp/perf-{}.map", mapping.pid);
                Code::Other(
                    self.jit_symbols
                        .entry(mapping.pid)
                        .or_insert_with(|| Symbols::of_jit(&module).into())
                        .clone(),
                )
            }
            None => Code::Other(Rc::default()),
        };
        process.map(mapping.address, mapping.length, module, code);
    }

    fn sample(&mut self, sample: &SampleRecord) -> Option<()> {
        self.taken += 1;
        let (pid, tid, time) = (sample.pid?, sample.tid?, sample.timestamp?);
        let process = self.processes.get(&pid).filter(|process| process.is_scaffolding == Some(false))?;
        let plain = |rows| Rc::new(Place { rows, is_outermost: false });
        let chain = sample.callchain.iter().flat_map(|chain| (0..chain.len()).filter_map(|at| chain.get(at)));
        let binaries = self.binaries.borrow();
        let in_kernel =
            |address| plain(row(address, binaries.kernel().at(address), "[kernel.kallsyms]", None));
        let mut places: Vec<_> = chain.filter(|&entry| entry < FIRST_MARKER).map(in_kernel).collect();
        if let Some(stack) = process.stack(sample, &mut self.cache) {
            places.extend(stack.places);
            places.extend(stack.is_cut.then(|| plain(row(0, Some("[truncated]"), "[unknown]", None))));
            self.cut += u64::from(stack.is_cut);
        }
        if places.is_empty() {
            places.push(plain(row(sample.ip?, None, "[unknown]", None)));
        }
        let name = self.thread_names.get(&tid).map_or(":", |name| name).replace(char::is_control, " ");
        let (seconds, microseconds) = (time / 1_000_000_000, time % 1_000_000_000 / 1000);
        self.samples.push((format!("{name} {pid}/{tid} {seconds}.{microseconds:06}:"), places));
        Some(())
    }
}
