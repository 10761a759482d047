//! Addresses that the linker cannot simply write into the code.

use crate::RelocationModel;
use crate::boundary::OPAQUE_COPY;
use crate::context::calls;
use crate::context::editor::Editor;
use crate::context::target_op::TargetOp;
use patsel_core::Op;
use patsel_ir::{
    Access, Address, Base, Definition, Function, Global, Linkage, Result, ThreadLocal, Use, Value,
};
use patsel_object::is_bare;

pub(super) fn locate(e: &mut Editor) -> Result<()> {
    let is_pic = e.subtarget.configuration.relocation_model == RelocationModel::Pic;
    let is_relative = is_pic || e.subtarget.tuning.relative_symbols;
    let first_new = e.ir.value_count();
    let far = 1 << e.subtarget.tuning.symbol_offset_bits.clamp(1, 32) >> 1;
    for value in e.ir.symbols() {
        let Some(address) = e.ir.address(value) else { continue };
        let global =
            if let Base::Global(id) = address.base { e.module.globals.get(id.index()) } else { None };
        let model = global.and_then(|global| thread_model(global, is_pic));
        let is_foreign = match global {
            _ if e.subtarget.configuration.in_memory => {
                global.map_or(matches!(address.base, Base::External(_)), Global::is_declaration)
            }
            Some(global) => {
                is_pic && !global.dso_local || is_relative && global.linkage == Linkage::ExternWeak
            }
            None => is_pic && matches!(address.base, Base::External(_)),
        };
        let is_local_code = |global: &Global| {
            global.linkage.is_local() && !matches!(global.definition, Definition::Variable(_))
        };
        let own_way = global
            .filter(|global| is_pic && is_local_code(global))
            .and_then(|_| e.subtarget.operation(TargetOp::LocalFunction));
        let is_quoted =
            || global.is_some_and(|global| global.linkage != Linkage::Private && !is_bare(&global.name));
        let is_called_within = || address.offset != 0 && e.ir.uses(value).any(|used| is_callee(e.ir, used));
        let is_callable = e.subtarget.tuning.calls_quoted_names || !is_quoted() && !is_called_within();
        let is_plain = model.is_none() && own_way.is_none() && !is_foreign;
        if is_plain && is_callable && address.offset.unsigned_abs() < far {
            continue;
        }
        let ty = e.ir.ty(value);
        let symbol = e.ir.intern_symbol(ty, Address::from(address.base));
        // The linker gives a direct call a way to any function.
        let is_data = |ir: &Function, used: Use| {
            used.user.index() < first_new
                && !(is_callee(ir, used) && is_callable && address.offset == 0 && model.is_none())
        };
        e.replace_at_each_use(value, is_data, |e| {
            let base = match model {
                Some(model) => thread_address(e, symbol, model)?,
                None if is_foreign => {
                    let entry = relocated(e, &TargetOp::GotEntry, symbol, "position-independent code")?;
                    // The address of the stack's guard must not be shared, and so perhaps spilled.
                    let volatile = address.base == Base::External("__stack_chk_guard");
                    e.ir.set_access(entry, Access { volatile, ..Access::default() });
                    entry
                }
                None if let Some(op) = own_way => e.build(op, ty, &[symbol]),
                // No rule may put the offset back into the symbol.
                None => e.build(OPAQUE_COPY, ty, &[symbol]),
            };
            Ok(e.apply(Op::ADD, base, address.offset))
        })?;
    }
    Ok(())
}

fn is_callee(ir: &Function, used: Use) -> bool {
    used.index == 0 && matches!(ir.op(used.user), Op::CALL | Op::TAIL_CALL)
}

/// The fastest way that is sure to find a thread's copy of `global`.
fn thread_model(global: &Global, is_pic: bool) -> Option<ThreadLocal> {
    global.thread_local.map(|asked| match asked {
        ThreadLocal::LocalExec => asked,
        _ if is_pic => asked,
        _ if global.dso_local || !global.is_declaration() => ThreadLocal::LocalExec,
        _ => ThreadLocal::InitialExec,
    })
}

fn thread_address(e: &mut Editor, symbol: Value, model: ThreadLocal) -> Result<Value> {
    const WHAT: &str = "a thread-local variable";
    // Only the system's loader can add to the threads' own storage.
    if e.subtarget.configuration.in_memory {
        return calls::library_value(e, "__emutls_get_address", e.pointer, &[symbol]);
    }
    let offset = match model {
        ThreadLocal::LocalExec => relocated(e, &TargetOp::TlsOffset, symbol, WHAT)?,
        ThreadLocal::InitialExec => relocated(e, &TargetOp::TlsGotOffset, symbol, WHAT)?,
        ThreadLocal::GeneralDynamic | ThreadLocal::LocalDynamic => {
            match e.try_target_op(TargetOp::TlsDescriptorOffset, e.ir.ty(symbol), &[symbol]) {
                Some(offset) => offset,
                None if let Some(resolver) = e.subtarget.operation(TargetOp::TlsResolver) => {
                    let function = e.ir.intern_symbol(e.pointer, Base::External("__tls_get_addr").into());
                    let callee = e.build(resolver, e.pointer, &[symbol, function]);
                    return calls::call_for_address(e, callee);
                }
                None => {
                    let index = relocated(e, &TargetOp::TlsIndex, symbol, WHAT)?;
                    return calls::library_value(e, "__tls_get_addr", e.pointer, &[index]);
                }
            }
        }
    };
    let thread = thread_pointer(e)?;
    Ok(e.binary(Op::ADD, thread, offset))
}

pub(super) fn thread_pointer(e: &mut Editor) -> Result<Value> {
    match e.subtarget.tuning.thread_pointer {
        Some(register) => Ok(e.read_register(register)),
        None => e
            .try_target_op(TargetOp::ThreadPointer, e.pointer, &[])
            .ok_or_else(|| e.unsupported("a thread pointer")),
    }
}

fn relocated(e: &mut Editor, operation: &'static TargetOp, symbol: Value, what: &str) -> Result<Value> {
    let ty = e.ir.ty(symbol);
    let found = e.try_target_op(*operation, ty, &[symbol]).or_else(|| {
        let op = e.target_op(TargetOp::InTable(operation), ty, ty)?;
        let table = e.ir.intern_symbol(ty, Base::External("_GLOBAL_OFFSET_TABLE_").into());
        Some(e.build(op, ty, &[symbol, table]))
    });
    found.ok_or_else(|| e.unsupported(what))
}
