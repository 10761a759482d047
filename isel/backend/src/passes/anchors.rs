//! Section anchors: small variables lie together, so that a function finds several from one register.

use crate::Options;
use crate::boundary::OPAQUE_COPY;
use crate::context::editor::Editor;
use patsel_core::Op;
use patsel_ir::{Base, Block, Chunk, Definition, Global, GlobalId, Linkage, Module, Use, Value};
use smallvec::SmallVec;

/// An anchor takes about two instructions to build, and saves one at each use.
const LEAST_USES: usize = 3;

/// Lays the module's variables out in groups of at most `reach` bytes, the smallest first.
pub(crate) fn assign(module: &mut Module, options: &Options, reach: u32) {
    if reach == 0 || options.data_sections || options.in_memory {
        return;
    }
    let reach = u64::from(reach);
    let entry =
        |id: GlobalId| placeable(&module[id]).filter(|&(_, size)| size <= reach / 8).map(|key| (key, id));
    let mut variables: Vec<((bool, u64), GlobalId)> = module.ids().filter_map(entry).collect();
    variables.sort_unstable();
    for section in variables.chunk_by(|a, b| a.0.0 == b.0.0) {
        let (mut anchor, mut end) = (section[0].1, 0);
        for &((_, size), id) in section {
            let align = module[id].align;
            let mut offset = align.round_up(end);
            if offset + size > reach {
                (anchor, offset) = (id, 0);
            }
            module.globals[id.index()].anchor = Some((anchor, offset as u32));
            module.globals[anchor.index()].align = module[anchor].align.max(align);
            end = offset + size;
        }
    }
}

/// Whether it has contents, and its size, if it is a variable that is sure to be this file's, in a usual section.
fn placeable(global: &Global) -> Option<(bool, u64)> {
    let Definition::Variable(variable) = &global.definition else { return None };
    let has_contents = variable.initializer.as_ref()?.iter().any(|chunk| !matches!(chunk, Chunk::Zeros(_)));
    let is_own = global.linkage.is_local() || global.linkage == Linkage::External && global.dso_local;
    let is_plain = global.section.is_none()
        && global.comdat.is_none()
        && global.thread_local.is_none()
        && global.other_attributes.is_empty()
        && (global.address_space == 0 && global.align.bytes() <= 16)
        && !(global.is_retained || variable.is_constant);
    (is_own && is_plain && variable.size > 0).then_some((has_contents, variable.size))
}

/// A use of a variable's address.
struct Reference {
    anchor: GlobalId,
    offset: i64,
    used: Use,
}

/// Builds once each anchor that the function has enough use for.
pub(crate) fn share(e: &mut Editor) {
    let reach = i64::from(e.subtarget.tuning.anchor_reach);
    if reach == 0 {
        return;
    }
    let mut references = SmallVec::<[Reference; 16]>::new();
    for symbol in e.ir.symbols() {
        let Some((anchor, offset)) = place_of(e, symbol).filter(|(_, offset)| (0..reach).contains(offset))
        else {
            continue;
        };
        let is_address =
            |used: &Use| matches!((e.ir.op(used.user), used.index), (Op::LOAD | Op::ADD, _) | (Op::STORE, 1));
        references.extend(e.ir.uses(symbol).filter(is_address).map(|used| Reference {
            anchor,
            offset,
            used,
        }));
    }
    references.sort_by_key(|reference| reference.anchor);
    for group in references.chunk_by(|a, b| a.anchor == b.anchor) {
        if group.len() < LEAST_USES || group.iter().all(|reference| reference.offset == group[0].offset) {
            continue;
        }
        let flow = e.ir.flow();
        let blocks = group.iter().map(|reference| e.block_of(reference.used.user));
        let home = blocks.reduce(|a, b| flow.dominators.common(a, b)).unwrap_or(Block::ENTRY);
        let symbol = e.ir.intern_symbol(e.pointer, Base::Global(group[0].anchor).into());
        e.cursor = e.start_of(home);
        let base = e.build(OPAQUE_COPY, e.pointer, &[symbol]);
        for &Reference { offset, used, .. } in group {
            e.cursor = used.user;
            let address = e.apply(Op::ADD, base, offset);
            e.ir.set_operand(used.user, used.index, address);
        }
    }
}

/// The anchor of a symbol, and its distance from that.
fn place_of(e: &Editor, symbol: Value) -> Option<(GlobalId, i64)> {
    let address = e.ir.address(symbol).filter(|_| e.ir.ty(symbol) == e.pointer)?;
    let Base::Global(id) = address.base else { return None };
    let (anchor, offset) = e.module.globals.get(id.index())?.anchor?;
    Some((anchor, address.offset.checked_add(offset.into())?))
}
