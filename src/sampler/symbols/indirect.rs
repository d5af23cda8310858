//! The C library picks its version of `memcpy`, `sinf` and others for the processor as it loads.
//! Those versions have no symbols, and are where a game's time in that library mostly goes.

use std::ffi::CString;
use std::ops::Range;

use addr2line::gimli::{BaseAddresses, EhFrameHdr, NativeEndian};
use object::elf::STT_GNU_IFUNC;
use object::{Object, ObjectSection, ObjectSymbol, SymbolFlags};

use crate::sampler::modules::{Module, ObjectFile};

/// The name of each such function, and the addresses of the version in use as the file gives them.
pub(super) fn versions_in_use(file: &ObjectFile<'_>, module: &Module) -> Vec<(String, Range<u64>)> {
    let is_indirect = |symbol: &object::Symbol<'_, '_, _>| matches!(symbol.flags(), SymbolFlags::Elf { st_info, .. } if st_info.st_type() == STT_GNU_IFUNC);
    let mut starts = None;
    let mut versions = Vec::new();
    for symbol in file.dynamic_symbols().filter(is_indirect) {
        let Ok(name) = symbol.name() else { continue };
        let Ok(c_name) = CString::new(name) else {
            continue;
        };
        // SAFETY: this only looks a name up.
        let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, c_name.as_ptr()) }.addr() as u64;
        let start = address.wrapping_sub(module.base);

        let starts: &Vec<u64> =
            starts.get_or_insert_with(|| function_starts(file).unwrap_or_default());
        if let Ok(position) = starts.binary_search(&start)
            && let Some(&end) = starts.get(position + 1)
        {
            versions.push((name.to_owned(), start..end));
        }
    }
    versions
}

/// Where each function begins, in order, from the index of the unwind tables.
fn function_starts(file: &ObjectFile<'_>) -> Option<Vec<u64>> {
    let section = file.section_by_name(".eh_frame_hdr")?;
    let bases = BaseAddresses::default().set_eh_frame_hdr(section.address());
    let index = EhFrameHdr::new(section.data().ok()?, NativeEndian);
    let index = index.parse(&bases, size_of::<usize>() as u8).ok()?;
    let table = index.table()?;
    table
        .iter(&bases)
        .map(|entry| entry.ok()?.0.direct().ok())
        .collect()
}
