//! A file's table of symbols, which names functions even without debug information.

use object::{Object, ObjectSymbol, SymbolKind};

use crate::sampler::modules::{Module, ObjectFile};

struct Symbol {
    address: u64,
    /// It is 0 in formats that give no sizes, where a symbol reaches to the next.
    size_bytes: u64,
    mangled_name: Box<str>,
}

/// The symbols of code, in order of address.
#[derive(Default)]
pub(super) struct SymbolTable(Vec<Symbol>);

impl SymbolTable {
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub(super) fn of(file: &ObjectFile<'_>, module: &Module) -> Self {
        let mut symbols = Vec::new();
        for symbol in file.symbols().chain(file.dynamic_symbols()) {
            if symbol.kind() == SymbolKind::Text
                && symbol.is_definition()
                && let Ok(name) = symbol.name()
            {
                symbols.push(Symbol {
                    address: symbol.address(),
                    size_bytes: symbol.size(),
                    mangled_name: name.into(),
                });
            }
        }
        #[cfg(target_os = "linux")]
        for (name, addresses) in super::indirect::versions_in_use(file, module) {
            symbols.push(Symbol {
                address: addresses.start,
                size_bytes: addresses.end - addresses.start,
                mangled_name: name.into(),
            });
        }
        // Of several names for one function, the shortest is the one that people know.
        symbols.sort_by_key(|symbol| (symbol.address, symbol.mangled_name.len()));
        symbols.dedup_by_key(|symbol| symbol.address);
        Self(symbols)
    }

    /// The function that an address is in. A stripped library lists only those that it exports, so
    /// the nearest one before an address need not be it.
    pub(super) fn name_at(&self, address: u64) -> Option<String> {
        let count_before = self.0.partition_point(|symbol| symbol.address <= address);
        let symbol = self.0[..count_before].last()?;
        if symbol.size_bytes > 0 && address - symbol.address >= symbol.size_bytes {
            return None;
        }
        Some(addr2line::demangle_auto((*symbol.mangled_name).into(), None).into_owned())
    }
}
