//! What compiling leaves on the heap. `benches/jit` watches the resident size over a million cycles.

use crate::callable;
use patsel_jit::CType::I64;
use patsel_jit::{Builder, Code, Data, Jit, Linkage, Op, Signature, Type};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// Bytes allocated less bytes freed. Other tests run meanwhile, and a small module stays on its thread.
    static HELD: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call goes to the system's allocator unchanged, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get().wrapping_add_unsigned(layout.size()));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        HELD.set(HELD.get().wrapping_sub_unsigned(layout.size()));
        unsafe { System.dealloc(address, layout) }
    }
}

/// Each name and constant is new, so that a table of any of them would grow.
fn compile_and_call(jit: &Jit, number: i64) -> Code {
    let (mut module, signature) = (jit.module(), Signature::new([I64], I64));
    let labs = module.declare_function("labs", Linkage::Import, &signature).unwrap();
    let cell = module.declare_data(&format!("cell{number}"), Linkage::Export).unwrap();
    module.define_data(cell, Data::bytes(number.to_le_bytes(), 8).writable()).unwrap();
    let function = module.declare_function(&format!("f{number}"), Linkage::Export, &signature).unwrap();

    let mut b = Builder::new(&function);
    if number % 2 == 1 {
        b.set_location(&format!("{number}.src"), 1, 1);
    }
    let (x, address, constant) = (b.parameter(0), b.address_of(cell), b.constant(Type::I64, number));
    let (size, loaded) = (b.call(&labs, &[x]), b.load(Type::I64, address));
    let product = b.binary(Op::MUL, size, loaded);
    let sum = b.binary(Op::ADD, product, constant);
    b.ret(sum);
    module.define_function(b.finish().unwrap()).unwrap();

    let code = jit.compile(&module).unwrap();
    assert_eq!(callable::<extern "C" fn(i64) -> i64>(&code, &function)(-2), 3 * number);
    code
}

#[test]
fn cycles_of_compiling_and_dropping_keep_nothing() {
    // A shared one would pass its buffers between this thread and others.
    let jit = Jit::new().unwrap();
    // The first ones make what is kept for good.
    (1000..1010).for_each(|number| drop(compile_and_call(&jit, number)));
    let early = HELD.get();
    for number in 1010..1200 {
        let code = compile_and_call(&jit, number);
        assert!(HELD.get() > early, "the code's own bytes are not counted");
        drop(code);
        assert_eq!(HELD.get(), early, "after cycle {number}");
    }
}
