//! One process's memory map, and its stacks from the bytes that perf copied.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use framehop::{CacheNative, MayAllocateDuringUnwind, Module, UnwindRegsNative, Unwinder, UnwinderNative};
use linux_perf_data::linux_perf_event_reader::{Regs, SampleRecord, constants};

use super::binary::{Binary, Place, Symbols, row};

/// No stack is larger. An address beyond it comes of a wrong guess at a frame.
const LARGEST_STACK: u64 = 1 << 30;
const MOST_FRAMES: usize = 8192;

#[derive(Clone, Default)]
pub(super) struct Process {
    /// Whether it only builds or launches the program. Unknown until its executable is mapped.
    pub is_scaffolding: Option<bool>,
    /// By their first address.
    mappings: BTreeMap<u64, Mapping>,
    unwinder: UnwinderNative<Arc<[u8]>, MayAllocateDuringUnwind>,
}

#[derive(Clone)]
struct Mapping {
    end: u64,
    module: String,
    code: Code,
}

#[derive(Clone)]
pub(super) enum Code {
    /// With what is added to the file's addresses.
    File(Rc<Binary>, u64),
    Other(Rc<Symbols>),
}

pub(super) struct Stack {
    /// Innermost first.
    pub places: Vec<Rc<Place>>,
    /// Its outer frames lay beyond what was copied.
    pub is_cut: bool,
}

impl Process {
    pub fn map(&mut self, start: u64, length: u64, module: String, code: Code) {
        let end = start.saturating_add(length);
        for (replaced, _) in self.mappings.extract_if(..end, |_, mapping| mapping.end > start) {
            self.unwinder.remove_module(replaced);
        }
        if let Code::File(binary, bias) = &code {
            self.unwinder.add_module(Module::new(module.clone(), start..end, *bias, binary.sections.clone()));
        }
        self.mappings.insert(start, Mapping { end, module, code });
    }

    pub fn stack(
        &self,
        sample: &SampleRecord,
        cache: &mut CacheNative<MayAllocateDuringUnwind>,
    ) -> Option<Stack> {
        let (counter, top, registers) = registers(sample.user_regs.as_ref()?)?;
        let (bytes, length) = sample.user_stack.as_ref()?;
        let bytes = bytes.as_slice();
        // The room may be less than perf asked for, since a whole sample must fit in 64 KiB.
        let is_full = *length as usize == bytes.len();
        let bytes = bytes.get(..*length as usize)?;
        let mut read = |address: u64| {
            let word = address.checked_sub(top).and_then(|at| bytes.get(at as usize..)?.first_chunk());
            word.map(|word| u64::from_ne_bytes(*word)).ok_or(())
        };
        let mut frames = self.unwinder.iter_frames(counter, registers, cache, &mut read);
        let mut places = Vec::<Rc<Place>>::new();
        while places.len() < MOST_FRAMES && !places.last().is_some_and(|place| place.is_outermost) {
            match frames.next() {
                Ok(Some(frame)) => match self.place(frame.address_for_lookup()) {
                    Some(place) => places.push(place),
                    None => break,
                },
                Err(framehop::Error::CouldNotReadStack(address)) => {
                    let is_cut = is_full && address.wrapping_sub(top) < LARGEST_STACK;
                    return Some(Stack { places, is_cut });
                }
                Ok(None) | Err(_) => break,
            }
        }
        Some(Stack { places, is_cut: false })
    }

    fn place(&self, address: u64) -> Option<Rc<Place>> {
        let (_, mapping) = self.mappings.range(..=address).next_back().filter(|(_, it)| address < it.end)?;
        Some(match &mapping.code {
            Code::File(binary, bias) => binary.place(address.wrapping_sub(*bias)),
            Code::Other(symbols) => Rc::new(Place {
                rows: row(address, symbols.at(address), &mapping.module, None),
                is_outermost: false,
            }),
        })
    }
}

/// The program counter, the stack pointer, and all that unwinding starts from.
#[cfg(target_arch = "x86_64")]
fn registers(all: &Regs) -> Option<(u64, u64, UnwindRegsNative)> {
    let (counter, top) = (all.get(constants::PERF_REG_X86_IP)?, all.get(constants::PERF_REG_X86_SP)?);
    Some((counter, top, UnwindRegsNative::new(counter, top, all.get(constants::PERF_REG_X86_BP)?)))
}

#[cfg(target_arch = "aarch64")]
fn registers(all: &Regs) -> Option<(u64, u64, UnwindRegsNative)> {
    let (counter, top) = (all.get(constants::PERF_REG_ARM64_PC)?, all.get(constants::PERF_REG_ARM64_SP)?);
    let (link, frame) = (all.get(constants::PERF_REG_ARM64_LR)?, all.get(constants::PERF_REG_ARM64_X29)?);
    // The upper bits of a return address may hold its signature.
    let mask = framehop::aarch64::PtrAuthMask::from_max_known_address((1 << 48) - 1);
    Some((counter, top, UnwindRegsNative::new_with_ptr_auth_mask(mask, link, top, frame)))
}
