//! Finds a thread's callers in a copy of its stack, from the unwind tables that every build has.

use std::ops::Range;

use framehop::{CacheNative, ModuleSectionInfo, UnwindRegsNative, UnwinderNative};
use object::{Object, ObjectSection};
use rustc_hash::FxHashSet;

use super::modules::{Modules, ObjectFile, stated_base};
use super::system::Registers;

const MAX_CALLS: usize = 512;

#[derive(Default)]
pub(super) struct Unwinder {
    modules: Modules,
    /// Where the code of each module that has been read begins.
    added: FxHashSet<u64>,
    tables: UnwinderNative<Vec<u8>>,
    cache: CacheNative,
}

impl Unwinder {
    /// An address inside the running instruction of each call, the innermost first. `stack` is a
    /// copy of the memory from the stack pointer up.
    pub(super) fn unwind(&mut self, registers: Registers, stack: &[u8]) -> Vec<u64> {
        let mut read_word = |address: u64| {
            let offset = address.checked_sub(registers.stack_pointer).ok_or(())?;
            let bytes = stack.get(offset as usize..).ok_or(())?;
            Ok(u64::from_ne_bytes(*bytes.first_chunk().ok_or(())?))
        };

        let mut state = unwind_state(registers);
        let mut call = framehop::FrameAddress::from_instruction_pointer(registers.instruction);
        let mut addresses = Vec::new();
        while addresses.len() < MAX_CALLS {
            let address = call.address_for_lookup();
            // Without tables the unwinder guesses, and a guess that leads into no code is wrong.
            if !self.learn_module_at(address) && !addresses.is_empty() {
                break;
            }
            addresses.push(address);
            match self
                .tables
                .unwind_frame(call, &mut state, &mut self.cache, &mut read_word)
            {
                Ok(Some(caller)) => call = caller,
                Ok(None) | Err(_) => break,
            }
        }
        addresses
    }

    pub(super) fn is_any_in_program(&mut self, addresses: &[u64]) -> bool {
        addresses.iter().any(|&address| {
            let module = self.modules.at(address);
            module.is_some_and(|module| module.is_program)
        })
    }

    /// Reads the tables of the module that `address` is in, the first time. Says whether there is one.
    fn learn_module_at(&mut self, address: u64) -> bool {
        if self.tables.is_address_in_module(address) {
            return true;
        }
        let Some(module) = self.modules.at(address) else {
            return false;
        };
        if self.added.insert(module.code.start) {
            let name = module.name.clone();
            let code = module.code.clone();
            let tables =
                module.read(|file| framehop::Module::new(name, code, module.base, Sections(file)));
            if let Some(tables) = tables {
                self.tables.add_module(tables);
            }
        }
        true
    }
}

fn unwind_state(registers: Registers) -> UnwindRegsNative {
    let Registers {
        stack_pointer,
        frame_pointer,
        ..
    } = registers;
    cfg_select! {
        target_arch = "aarch64" => {
            let mask = framehop::aarch64::PtrAuthMask::from_max_known_address(stack_pointer.max(registers.instruction));
            UnwindRegsNative::new_with_ptr_auth_mask(mask, registers.link, stack_pointer, frame_pointer)
        }
        _ => { UnwindRegsNative::new(registers.instruction, stack_pointer, frame_pointer) }
    }
}

/// A file's sections, as the unwinder asks for them.
struct Sections<'a, 'file>(&'a ObjectFile<'file>);

impl ModuleSectionInfo<Vec<u8>> for Sections<'_, '_> {
    fn base_svma(&self) -> u64 {
        stated_base(self.0)
    }

    fn section_svma_range(&mut self, name: &[u8]) -> Option<Range<u64>> {
        let section = self.0.section_by_name_bytes(name)?;
        Some(section.address()..section.address() + section.size())
    }

    fn section_data(&mut self, name: &[u8]) -> Option<Vec<u8>> {
        Some(self.0.section_by_name_bytes(name)?.data().ok()?.to_vec())
    }
}
