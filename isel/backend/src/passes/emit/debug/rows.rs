//! Chooses the instructions at which the rows of the line table start.

use patsel_ir::debug::DebugKey;
use patsel_machine::Function;

/// Gives each instruction that starts a row its [`DebugKey`] as its position, and the others none.
pub(crate) fn keep_rows(code: &mut Function, locations: &[(u32, Option<DebugKey>)]) {
    let key_at = |position| {
        let last = locations.partition_point(|&(start, _)| start <= position).checked_sub(1);
        last.and_then(|last| locations[last].1).map_or(0, DebugKey::get)
    };
    let mut current = 0;
    for index in 0..code.layout.len() {
        let places = code.places(code.layout[index]);
        let insts = &mut code.code.insts[places];
        insts.iter_mut().for_each(|inst| inst.position = key_at(inst.position));

        // Moves, reloads and epilogues serve the instruction after them. The prologue has the function's own line.
        let prologue =
            if index == 0 { insts.iter().take_while(|inst| inst.position == 0).count() } else { 0 };
        let mut following = 0;
        for inst in insts[prologue..].iter_mut().rev() {
            following = if inst.position == 0 { following } else { inst.position };
            inst.position = following;
        }
        for bundle in insts.split_inclusive_mut(|inst| !inst.marks.bundled) {
            let key = bundle[0].position;
            bundle.iter_mut().for_each(|inst| inst.position = 0);
            if key != 0 && key != current {
                (bundle[0].position, current) = (key, key);
            }
        }
    }
    code.wants_rows = true;
}
