//! Builds, compiles, calls and drops one module after another, and fails if the process grows.

use patsel_jit::{Builder, CType, Data, Jit, Linkage, Op, Signature, Type};
use std::error::Error;

/// The loader's reserve of 128 KiB may be full or empty, and the allocator may keep as much at the top of its heap.
const SLACK_KIB: u64 = 256;

pub fn watch(cycles: u32) -> Result<(), Box<dyn Error>> {
    if cycles < 200 {
        return Err("it takes at least 200 cycles".into());
    }
    let (jit, first) = (Jit::new()?, cycles / 100);
    (0..first).try_for_each(|number| cycle(&jit, number.into()))?;
    let early = resident_kib()?;
    println!("resident after {first} cycles: {early} KiB");
    (first..cycles).try_for_each(|number| cycle(&jit, number.into()))?;
    let late = resident_kib()?;
    println!("resident after {cycles} cycles: {late} KiB");
    if late > early + SLACK_KIB {
        return Err(format!("it grew by {} KiB", late - early).into());
    }
    Ok(())
}

/// This file counts the pages, where `statm` only estimates them.
fn resident_kib() -> Result<u64, Box<dyn Error>> {
    let text = std::fs::read_to_string("/proc/self/smaps_rollup")?;
    let size = text.split_whitespace().skip_while(|&word| word != "Rss:").nth(1);
    Ok(size.ok_or("the system gives no resident size")?.parse()?)
}

/// Each name and constant is new, so that a table of any of them would grow.
fn cycle(jit: &Jit, number: i64) -> Result<(), patsel_jit::Error> {
    let (mut module, signature) = (jit.module(), Signature::new([CType::I64], CType::I64));
    let labs = module.declare_function("labs", Linkage::Import, &signature)?;
    let cell = module.declare_data(&format!("cell{number}"), Linkage::Export)?;
    module.define_data(cell, Data::bytes(number.to_le_bytes(), 8).writable())?;
    let function = module.declare_function(&format!("f{number}"), Linkage::Export, &signature)?;

    let mut b = Builder::new(&function);
    if number % 2 == 1 {
        b.set_location(&format!("{number}.src"), 1, 1);
    }
    let (x, address, constant) = (b.parameter(0), b.address_of(cell), b.constant(Type::I64, number));
    let (size, loaded) = (b.call(&labs, &[x]), b.load(Type::I64, address));
    let product = b.binary(Op::MUL, size, loaded);
    let sum = b.binary(Op::ADD, product, constant);
    b.ret(sum);
    module.define_function(b.finish()?)?;

    let code = jit.compile(&module)?;
    // SAFETY: that is its signature, and `code` outlives the call.
    let function =
        unsafe { std::mem::transmute::<*const u8, extern "C" fn(i64) -> i64>(code.address(&function)?) };
    assert_eq!(function(-2), 3 * number);
    Ok(())
}
