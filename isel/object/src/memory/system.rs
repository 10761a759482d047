//! What the JIT asks of Linux. All its `unsafe` is here.
//!
//! A [`Mapping`] is the only owner of pages that `mmap` chose, so nothing else in the process is touched through it,
//! and it unmaps them once. The pages are lent as a slice only by [`Pages`], while they are all writable and none can
//! be run. [`Pages::seal`] consumes it, so no slice is left when they change. No page is ever both.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fs::File;
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::ptr::{null, null_mut, with_exposed_provenance_mut};
use std::sync::{LazyLock, Mutex};

/// Up to this size, it is cheaper to ask for the pages at once than to fault on each.
const SMALL: usize = 1 << 16;
/// How much is mapped at a time for small images. Each change to the mappings costs as much as compiling a few operations.
const RESERVE_SIZE: usize = 2 * SMALL;

/// Writable zeros that nothing has used yet.
static RESERVE: Mutex<Option<Mapping>> = Mutex::new(None);

#[derive(Debug)]
pub(super) struct Mapping {
    start: usize,
    size: usize,
    /// The address of its `.eh_frame`, if the unwinder knows of one.
    frames: Option<usize>,
}

// libgcc's, which Rust's own panics unwind with.
unsafe extern "C" {
    fn __register_frame(section: *mut c_void);
    fn __deregister_frame(section: *mut c_void);
}

impl Mapping {
    /// Tells the unwinder of the `.eh_frame` at an address among the sealed pages. It ends in four zeros.
    pub fn register_frames(&mut self, address: usize) {
        assert!(self.frames.is_none() && (self.start..self.start + self.size).contains(&address));
        // SAFETY: the table describes only this mapping's code, cannot be written, and is withdrawn before it goes.
        unsafe { __register_frame(with_exposed_provenance_mut(address)) };
        self.frames = Some(address);
    }

    /// Writable zeros. `is_populated` asks for the pages at once.
    fn new(size: usize, is_populated: bool) -> io::Result<Mapping> {
        let flags =
            libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | if is_populated { libc::MAP_POPULATE } else { 0 };
        // SAFETY: with no address named, the system chooses pages that nothing uses.
        let start = unsafe { libc::mmap(null_mut(), size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Mapping { start: start.expose_provenance(), size, frames: None })
    }

    /// The same for at most [`SMALL`] bytes, from the reserve.
    fn small(size: usize) -> io::Result<Mapping> {
        let size = size.next_multiple_of(page_size());
        // Nothing waits for the lock, which after a `fork` may be that of a thread that is gone.
        let Ok(mut reserve) = RESERVE.try_lock() else { return Mapping::new(size, true) };
        let mut whole = match reserve.take().filter(|reserve| reserve.size >= size) {
            Some(whole) => whole,
            None => Mapping::new(RESERVE_SIZE.max(size), true)?,
        };
        if whole.size == size {
            return Ok(whole);
        }
        whole.size -= size;
        let part = Mapping { start: whole.start + whole.size, size, frames: None };
        *reserve = Some(whole);
        Ok(part)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if let Some(frames) = self.frames {
            // SAFETY: it was registered once, and is still mapped.
            unsafe { __deregister_frame(with_exposed_provenance_mut(frames)) };
        }
        // SAFETY: the pages are this value's own, and no reference to them outlives it.
        unsafe { libc::munmap(with_exposed_provenance_mut(self.start), self.size) };
    }
}

/// Zeros that can be written.
pub(super) struct Pages {
    mapping: Mapping,
    /// The aligned part of the mapping.
    start: usize,
    size: usize,
}

pub(super) fn page_size() -> usize {
    // SAFETY: it only reads a number.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

impl Pages {
    /// `align` is a multiple of the size of a page.
    pub fn new(size: usize, align: usize) -> io::Result<Pages> {
        let whole = size.max(1).saturating_add(align - page_size());
        let mapping = if whole <= SMALL { Mapping::small(whole) } else { Mapping::new(whole, false) }?;
        Ok(Pages { start: mapping.start.next_multiple_of(align), size, mapping })
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: they lie within the mapping, start as zeros, and are borrowed from their one owner.
        unsafe { std::slice::from_raw_parts_mut(with_exposed_provenance_mut(self.start), self.size) }
    }

    /// Makes the first `size` bytes, which are whole pages, executable in place of writable.
    pub fn seal(self, size: usize) -> io::Result<Mapping> {
        assert!(size <= self.size);
        // QEMU takes an empty range for an error.
        if size == 0 {
            return Ok(self.mapping);
        }
        let start = with_exposed_provenance_mut::<c_void>(self.start);
        // SAFETY: they lie within the mapping, and are no longer lent.
        if unsafe { libc::mprotect(start, size, libc::PROT_READ | libc::PROT_EXEC) } != 0 {
            return Err(io::Error::last_os_error());
        }
        #[cfg(not(target_arch = "x86_64"))]
        flush(start, size);
        Ok(self.mapping)
    }
}

/// Makes every core fetch what was written, on a host whose instruction caches do not follow stores.
#[cfg(not(target_arch = "x86_64"))]
fn flush(start: *mut c_void, size: usize) {
    unsafe extern "C" {
        fn __clear_cache(start: *mut c_void, end: *mut c_void);
    }
    // SAFETY: the range is mapped, and neither call changes memory.
    unsafe {
        __clear_cache(start, start.wrapping_byte_add(size));
        // Other cores may have fetched ahead. Linux before 4.16 has no way to stop them.
        let barrier = |command: c_int| libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0;
        if !barrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE)
            && barrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE)
        {
            barrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
        }
    }
}

/// The address of a symbol of this process, or of the libraries that compiled code calls: mathematics, and the
/// helpers for wide numbers and atomics.
pub fn process_symbol(name: &str) -> Option<usize> {
    static RUN_TIME: LazyLock<[usize; 3]> = LazyLock::new(|| {
        // SAFETY: loading the system's own libraries runs nothing that could harm the process.
        let open = |name: &CStr| unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW) }.expose_provenance();
        [c"libm.so.6", c"libgcc_s.so.1", c"libatomic.so.1"].map(open)
    });
    // glibc links these into each program, and does not export them.
    match name {
        "atexit" => return Some((libc::atexit as *const ()).expose_provenance()),
        "pthread_atfork" => return Some((libc::pthread_atfork as *const ()).expose_provenance()),
        _ => {}
    }
    let name = CString::new(name).ok()?;
    // SAFETY: the name ends in a zero, and the libraries are never closed.
    let find = |library| {
        Some(unsafe { libc::dlsym(library, name.as_ptr()) }.expose_provenance()).filter(|&found| found != 0)
    };
    let opened = || {
        RUN_TIME.iter().filter(|&&library| library != 0).map(|&library| with_exposed_provenance_mut(library))
    };
    find(libc::RTLD_DEFAULT).or_else(|| opened().find_map(find))
}

/// Adds a shared library's symbols to those of the process, for good.
///
/// # Safety
/// It runs the library's constructors.
pub unsafe fn open_library(path: &CStr) -> io::Result<()> {
    // SAFETY: the caller answers for the library. After a failure, `dlerror` gives this thread a string.
    unsafe {
        match libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL).is_null() {
            true => Err(io::Error::other(CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned())),
            false => Ok(()),
        }
    }
}

/// Runs a C program in place of the rest of this process. `has_status` says whether `main` returns one.
///
/// # Safety
/// The addresses are those of such functions, and stay so. The process is then the program's to do with as it likes.
pub unsafe fn run_program(
    main: usize,
    has_status: bool,
    constructors: &[usize],
    destructors: &[usize],
    arguments: Vec<CString>,
) -> ! {
    type Entry = extern "C" fn(c_int, *const *const c_char, *const *const c_char) -> c_int;
    unsafe extern "C" {
        static environ: *const *const c_char;
    }
    let count = arguments.len() as c_int;
    let arguments =
        Vec::from_iter(arguments.into_iter().map(|own| own.into_raw().cast_const()).chain([null()])).leak();
    let code = with_exposed_provenance_mut::<c_void>;
    // SAFETY: the caller answers for the program. C's conventions let a function ignore its arguments.
    unsafe {
        // Rust's start-up code ignores this signal, and a C program expects to die of it.
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        for &destructor in destructors.iter().rev() {
            libc::atexit(std::mem::transmute::<*mut c_void, extern "C" fn()>(code(destructor)));
        }
        let call = |address| {
            std::mem::transmute::<*mut c_void, Entry>(code(address))(count, arguments.as_ptr(), environ)
        };
        constructors.iter().for_each(|&constructor| _ = call(constructor));
        let status = call(main);
        libc::exit(if has_status { status } else { 0 })
    }
}

/// Anyone may write in that folder, so a link there is not followed, nor another's file written to.
pub(super) fn open_perf_map() -> io::Result<File> {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let file = File::options()
        .append(true)
        .create(true)
        .mode(0o600)
        .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
        .open(&path)?;
    // SAFETY: it only reads a number.
    match file.metadata()?.uid() == unsafe { libc::geteuid() } {
        true => Ok(file),
        false => Err(io::Error::other(format!("{path} belongs to another user"))),
    }
}
