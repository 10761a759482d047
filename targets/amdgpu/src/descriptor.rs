//! The kernel descriptor, which tells an HSA run-time what a kernel needs.

use patsel::backend::Configuration;
use patsel::machine::{ClassId, Function};

use crate::rules::{TABLES, class, feature};

/// The registers that the hardware fills: the arguments' address and the work-group ids, and the work-item ids.
const GIVEN_SCALARS: usize = 5;
const GIVEN_VECTORS: usize = 3;

/// `None` unless the function is a kernel for amdhsa.
pub fn of(configuration: &Configuration, name: &str, code: &Function) -> Option<String> {
    if !configuration.features.contains(feature::IsKernel)
        || configuration.triple.split('-').nth(2) != Some("amdhsa")
    {
        return None;
    }
    let fields = [
        ("kernarg_size", code.needs.incoming.next_multiple_of(4) as usize),
        ("user_sgpr_kernarg_segment_ptr", 1),
        ("system_sgpr_workgroup_id_x", 1),
        ("system_sgpr_workgroup_id_y", 1),
        ("system_sgpr_workgroup_id_z", 1),
        ("system_vgpr_workitem_id", GIVEN_VECTORS - 1),
        ("next_free_sgpr", next_free(code, class::SGPR32).max(GIVEN_SCALARS)),
        ("next_free_vgpr", next_free(code, class::VGPR32).max(GIVEN_VECTORS)),
        ("float_denorm_mode_32", 3),
        ("float_denorm_mode_16_64", 3),
    ];
    let fields: String =
        fields.iter().map(|(field, value)| format!("\t\t.amdhsa_{field} {value}\n")).collect();
    Some(format!(
        "\t.section\t.rodata\n\t.p2align\t6\n\t.amdhsa_kernel {name}\n{fields}\t.end_amdhsa_kernel\n"
    ))
}

/// One more than the highest number of a register of `class` that the code touches.
fn next_free(code: &Function, class: ClassId) -> usize {
    let operands =
        code.layout.iter().flat_map(|&block| code.insts(block)).flat_map(|&inst| code.code.operands(inst));
    let registers = operands.filter_map(|operand| operand.reg()?.as_physical());
    let units: std::collections::BTreeSet<u16> =
        registers.flat_map(|register| TABLES.register(register).units).copied().collect();
    let members = TABLES.class(class).registers;
    members
        .iter()
        .rposition(|&member| units.contains(&TABLES.register(member).units[0]))
        .map_or(0, |last| last + 1)
}
