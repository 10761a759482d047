//! The end that links an object into this process.
//!
//! An image is one mapping. First come its code, its stubs and its constants, which can be read and run; then, on
//! pages of their own, its variables, which can be read and written.

#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")
    )),
    path = "no_debugger.rs"
)]
#[allow(unsafe_code)]
mod debugger;
mod link;
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
#[allow(unsafe_code)]
mod system;

pub use system::{open_library, process_symbol, run_program};

use crate::format::ObjectFormat;
use crate::layout::{self, Layout};
use crate::sink::{Error, Name, Object, SectionKind, SymbolId};
use debugger::Registration;
use link::{Linker, Plan};
use patsel_code::LocalLabel;
use std::fmt::Write as _;
use std::io::{self, Write as _};

/// Code and data in this process's memory. Dropping it frees them, and every address in it then dangles.
#[derive(Debug)]
pub struct Image {
    /// First, so that a debugger forgets the code before it is gone.
    _registration: Option<Registration>,
    _mapping: system::Mapping,
    exports: Vec<Option<Export>>,
    constructors: Vec<usize>,
    destructors: Vec<usize>,
}

#[derive(Debug)]
struct Export {
    name: String,
    address: usize,
    /// `None` for a variable.
    code_size: Option<u64>,
}

impl Image {
    /// Links `object`, asking `resolve` once for each symbol that it uses and does not define.
    /// The image remembers the symbols that `exports` lists.
    #[doc(hidden)]
    pub fn load(
        object: &Object,
        format: &ObjectFormat,
        exports: &[SymbolId],
        resolve: &dyn Fn(&str) -> Option<usize>,
    ) -> Result<Image, Error> {
        let refused = |error: io::Error| Error {
            position: 0,
            message: format!("the system gives no memory for code: {error}"),
        };
        let layout = Layout::of(object)?;
        let plan = Plan::of(object, &layout, format, system::page_size(), resolve)?;
        let mut pages = system::Pages::new(plan.size, plan.align).map_err(refused)?;
        let bytes = pages.bytes();
        let mut linker = Linker::new(object, &layout, format, &plan, bytes.as_ptr().expose_provenance());

        linker.write_stubs(bytes);
        let mut ends = vec![0; object.sections.len()];
        for (fragment, &start) in
            object.fragments.iter().zip(&layout.starts).filter(|(own, _)| object.is_loaded(own))
        {
            let place = fragment.section.index();
            let section = &mut bytes[plan.sections[place]..];
            layout::pad(fragment, start, &mut ends[place], section, format.padding);
            layout::fill(fragment, start, section, &mut linker)?;
        }

        let export = |&id: &SymbolId| {
            let code_size = layout.home(id).filter(|home| home.is_code).map(|home| home.size);
            Some(Export {
                address: linker.own_address(Name::Symbol(id)).filter(|_| !object[id].is_thread_local)?,
                name: object[id].name.clone(),
                code_size,
            })
        };
        let exports = exports.iter().map(export).collect();
        let array = |kind| functions_in(kind, object, &layout, &plan, bytes);
        let constructors = [array(SectionKind::PreinitArray), array(SectionKind::InitArray)].concat();
        let destructors = array(SectionKind::FiniArray).into_iter().rev().collect();
        let frames = linker.own_address(Name::Label(LocalLabel::FrameTable));
        let address_of = |place: usize| (bytes.as_ptr().addr() + plan.sections[place]) as u64;
        let is_described = object.sections.iter().any(|section| section.flags.is_unloaded);
        let file =
            is_described.then(|| crate::elf::with_addresses(object, format, &address_of)).transpose()?;
        let mut mapping = pages.seal(plan.executable).map_err(refused)?;
        if let Some(frames) = frames {
            mapping.register_frames(frames);
        }
        Ok(Image {
            _registration: file.map(Registration::new),
            _mapping: mapping,
            exports,
            constructors,
            destructors,
        })
    }

    /// The address of the module's global with this number, if the module defines it.
    #[doc(hidden)]
    pub fn address(&self, index: usize) -> Option<*const u8> {
        Some(std::ptr::with_exposed_provenance(self.exports.get(index)?.as_ref()?.address))
    }

    /// The address of the function or variable of this name, unless it is another module's, `private` or thread-local.
    pub fn find(&self, name: &str) -> Option<*const u8> {
        let export = self.exports.iter().flatten().find(|export| export.name == name)?;
        Some(std::ptr::with_exposed_provenance(export.address))
    }

    /// The addresses of the functions that must run before any other, in that order. Loading runs none.
    pub fn constructors(&self) -> &[usize] {
        &self.constructors
    }

    /// The addresses of those that must run last, in that order. Dropping runs none.
    pub fn destructors(&self) -> &[usize] {
        &self.destructors
    }

    /// Appends its functions to `/tmp/perf-PID.map`, where `perf` looks for their names.
    pub fn write_perf_map(&self) -> io::Result<()> {
        let mut lines = String::new();
        for Export { name, address, code_size } in self.exports.iter().flatten() {
            if let Some(size) = code_size {
                writeln!(lines, "{address:x} {size:x} {name}").expect("a string takes any text");
            }
        }
        // One write, so that those of several threads do not mix.
        system::open_perf_map()?.write_all(lines.as_bytes())
    }
}

/// The entries of the arrays of one kind, in the order in which a linker joins them: by the priority in their names.
fn functions_in(
    kind: SectionKind,
    object: &Object,
    layout: &Layout,
    plan: &Plan,
    bytes: &[u8],
) -> Vec<usize> {
    let mut arrays: Vec<usize> =
        (0..object.sections.len()).filter(|&place| object.sections[place].kind == kind).collect();
    let priority =
        |name: &str| name.rsplit('.').next().and_then(|digits| digits.parse().ok()).unwrap_or(u32::MAX);
    arrays.sort_by_key(|&place| priority(&object.sections[place].name));
    let words =
        |place: usize| bytes[plan.sections[place]..][..layout.sections[place].size as usize].as_chunks().0;
    arrays
        .into_iter()
        .flat_map(words)
        .map(|&word| usize::from_le_bytes(word))
        .filter(|&address| address != 0)
        .collect()
}
