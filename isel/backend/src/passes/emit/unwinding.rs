//! A compiled function's entry in the unwind tables.

use patsel_machine::{Assembled, CallSite, Function, Machine, UnwindEvent, UnwindFormat};
use patsel_object::{CallSites, FrameEntry, FrameShape, FrameTarget};

/// `assembled` is `None` for a function that is printed, since its text has the rules and the labels.
pub(super) fn entry(
    machine: &Machine,
    code: &mut Function,
    assembled: Option<&Assembled>,
) -> Option<FrameEntry> {
    let (roles, needs, unwinding) = (&machine.roles, &code.needs, &mut code.unwinding);
    let abi = roles.unwinding.as_ref()?;
    let target = FrameTarget {
        format: abi.format,
        stack_pointer: abi.number(roles.stack_pointer?)?,
        return_address: abi.return_address,
        pushed: roles.pushed_return_address as i32,
    };

    let offsets = assembled.map_or(&[][..], |assembled| &assembled.events);
    let (mut rules, mut placed) = (Vec::with_capacity(offsets.len()), Vec::new());
    for (&(_, event), &offset) in unwinding.events.iter().zip(offsets) {
        match event {
            UnwindEvent::Rule(rule) => rules.push((offset, rule)),
            UnwindEvent::CallSite(number) => {
                let CallSite { pad, .. } = unwinding.call_sites[number as usize];
                placed.push((offset, pad.zip(assembled).map_or(0, |(pad, all)| all.blocks[pad.index()])));
            }
        }
    }
    let shape = (abi.format == UnwindFormat::Ehabi && needs.unwinds).then(|| FrameShape {
        size: unwinding.size,
        saved: unwinding.saved.clone(),
        frame_pointer: unwinding.frame_pointer,
    });
    let call_sites = needs.call_sites.then(|| CallSites {
        sites: std::mem::take(&mut unwinding.call_sites),
        placed,
        handlers: std::mem::take(&mut code.handlers),
    });
    let rules = needs.frame_rules.then_some(rules);
    Some(FrameEntry { function: code.number, target, unwinds: needs.unwinds, rules, shape, call_sites })
}
