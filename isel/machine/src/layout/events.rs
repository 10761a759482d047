//! Lists what the unwind tables are to say, once the code is final.

use crate::unwind::State;
use crate::{CallSite, Function, Machine, Operand, Traits, UnwindEvent};

pub(super) fn list(machine: &Machine, function: &mut Function) {
    let Function { code, blocks, layout, needs, unwinding, .. } = function;
    let (roles, has_states) = (&machine.roles, !unwinding.states.is_empty());
    let Some(abi) = roles.unwinding.as_ref().filter(|_| has_states || needs.call_sites) else { return };
    let stack_pointer = roles.stack_pointer.and_then(|register| abi.number(register)).unwrap_or_default();
    let on_entry = (stack_pointer, roles.pushed_return_address.into());
    let whole = State::whole(
        unwinding.size,
        unwinding.saved.len(),
        unwinding.frame_pointer.is_some(),
        unwinding.is_signed,
    );

    let (mut count, mut state, mut ends) = (0, State::ENTRY, Vec::new());
    for data in layout.iter().map(|block| &blocks[block.index()]).filter(|data| !data.range.is_empty()) {
        let first = data.is_framed.map_or(state, |is_framed| if is_framed { whole } else { State::ENTRY });
        if has_states && first != state {
            unwinding.change(count, std::mem::replace(&mut state, first), first, on_entry);
        }
        for &inst in &code.insts[data.range.start as usize..data.range.end as usize] {
            count += 1;
            let is = |traits| machine.tables.info(inst.opcode).is(traits);
            let site = match code.operands(inst).last() {
                Some(&Operand::FrameState(number)) => {
                    let next = unwinding.states[number as usize];
                    unwinding.change(count, std::mem::replace(&mut state, next), next, on_entry);
                    continue;
                }
                Some(&Operand::Landing { action, pad }) => CallSite { pad, action },
                _ if needs.call_sites && is(Traits::CALL) && !is(Traits::RETURN) => CallSite::default(),
                _ => continue,
            };
            if unwinding.call_sites.last() == Some(&site) {
                ends.pop();
            } else {
                unwinding.call_sites.push(site);
            }
            ends.push((count, UnwindEvent::CallSite(ends.len() as u32)));
        }
    }
    if !ends.is_empty() {
        unwinding.events.append(&mut ends);
        unwinding.events.sort_by_key(|&(count, _)| count);
    }
}
