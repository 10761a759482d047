//! Large frames.

use crate::{JIT, compile, function};
use patsel_jit::CType::*;
use patsel_jit::{Builder, Cond, Linkage, Op, Signature, Type, Value};

/// How many pages that lie wholly within so many bytes at `start` were never touched.
extern "C" fn untouched_pages(start: usize, size: usize) -> usize {
    // SAFETY: it only reads a number.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let (first, end) = (start.div_ceil(page), (start + size) / page);
    let mut states = vec![0; end.saturating_sub(first)];
    // SAFETY: the pages are of this thread's stack, and `states` has a byte for each.
    let status = unsafe { libc::mincore((first * page) as _, states.len() * page, states.as_mut_ptr()) };
    assert_eq!(status, 0);
    states.iter().filter(|&&state| state & 1 == 0).count()
}

#[test]
fn no_frame_steps_over_a_page() {
    type Room = fn(&mut Builder, u64, Value) -> Value;
    let rooms: [Room; 3] = [
        |b, size, _| b.stack_slot(size, 8),
        |b, size, _| b.stack_slot(size, 4096),
        |b, _, size| b.stack_allocate(size, 16),
    ];
    for (room, size) in rooms.into_iter().flat_map(|room| [(room, 60_000), (room, 1 << 20)]) {
        let f: extern "C" fn(u64) -> usize = function(&[U64], U64, |b, p| {
            let (start, callee) =
                (room(b, size, p[0]), b.constant(Type::I64, untouched_pages as *const u8 as u64));
            b.call_indirect(callee, &Signature::new([Pointer, U64], U64), &[start, p[0]])
        });
        // Stacks this large are not used again, so each is fresh.
        let thread = std::thread::Builder::new().stack_size(64 << 20).spawn(move || f(size));
        assert_eq!(thread.unwrap().join().unwrap(), 0, "of {size} bytes");
    }
}

#[test]
fn a_tail_call_gives_a_large_frame_back() {
    let (mut module, signature) = (JIT.module(), Signature::new([U64], U64));
    let count = module.declare_function("count", Linkage::Local, &signature).unwrap();
    let mut b = Builder::new(&count);
    let (n, slot, done, more) = (b.parameter(0), b.stack_slot(100_000, 8), b.block(), b.block());
    b.store_with(n, slot, patsel_jit::Access::default().volatile());
    let one = b.constant(Type::I64, 1);
    let (is_last, less) = (b.compare(Cond::EQ, n, one), b.binary(Op::SUB, n, one));
    b.branch(is_last, done, more);
    b.switch_to(done);
    b.ret(n);
    b.switch_to(more);
    b.tail_call(&count, &[less]);
    module.define_function(b.finish().unwrap()).unwrap();
    let f: extern "C" fn(u64) -> u64 = compile(&module, &count);
    assert_eq!(f(10_000), 1);
}
