//! Tells gdb and lldb of an image, by the interface that they have for JITs: a list of object files in memory, and a
//! function on which they keep a breakpoint.

use std::ptr;
use std::sync::{Mutex, PoisonError};

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    changed: *mut Entry,
    first: *mut Entry,
}

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

// Stable Rust has no weak definitions. These must be, as another JIT in the process may define the same.
std::arch::global_asm!(
    ".pushsection .text.__jit_debug_register_code, \"ax\", %progbits",
    ".weak __jit_debug_register_code",
    ".type __jit_debug_register_code, %function",
    ".p2align 2",
    "__jit_debug_register_code: ret",
    ".size __jit_debug_register_code, . - __jit_debug_register_code",
    ".popsection",
    ".pushsection .data.__jit_debug_descriptor, \"aw\", %progbits",
    ".weak __jit_debug_descriptor",
    ".type __jit_debug_descriptor, %object",
    ".p2align 3",
    "__jit_debug_descriptor: .8byte 1, 0, 0",
    ".size __jit_debug_descriptor, 24",
    ".popsection",
);

unsafe extern "C" {
    safe fn __jit_debug_register_code();
    static mut __jit_debug_descriptor: Descriptor;
}

/// Held while the list is changed.
static LIST: Mutex<()> = Mutex::new(());

/// An object file that is in the list until this is dropped.
#[derive(Debug)]
pub(super) struct Registration {
    /// The address of its `Entry`, which it owns.
    entry: usize,
    _file: Vec<u8>,
}

impl Registration {
    /// The sections of `file` have the addresses at which they are loaded.
    pub fn new(file: Vec<u8>) -> Registration {
        let _held = LIST.lock().unwrap_or_else(PoisonError::into_inner);
        let (list, previous) = (&raw mut __jit_debug_descriptor, ptr::null_mut());
        // SAFETY: the lock keeps our other threads off the list, and each entry in it lives until it is taken out.
        let entry = unsafe {
            let next = (*list).first;
            let entry = Box::into_raw(Box::new(Entry {
                next,
                previous,
                file: file.as_ptr(),
                size: file.len() as u64,
            }));
            if !next.is_null() {
                (*next).previous = entry;
            }
            ((*list).first, (*list).changed, (*list).action) = (entry, entry, REGISTER);
            entry
        };
        __jit_debug_register_code();
        Registration { entry: entry.expose_provenance(), _file: file }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _held = LIST.lock().unwrap_or_else(PoisonError::into_inner);
        let (list, entry) =
            (&raw mut __jit_debug_descriptor, ptr::with_exposed_provenance_mut::<Entry>(self.entry));
        // SAFETY: as in `new`. The entry came from a box, and nothing refers to it once the debugger has been told.
        unsafe {
            let Entry { next, previous, .. } = *entry;
            *(if previous.is_null() { &raw mut (*list).first } else { &raw mut (*previous).next }) = next;
            if !next.is_null() {
                (*next).previous = previous;
            }
            ((*list).changed, (*list).action) = (entry, UNREGISTER);
            __jit_debug_register_code();
            (*list).changed = ptr::null_mut();
            drop(Box::from_raw(entry));
        }
    }
}
