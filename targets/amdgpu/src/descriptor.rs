//! The kernel descriptor, which tells an HSA run-time what a kernel needs.

use patsel::backend::Configuration;
use patsel::machine::{ClassId, Function};

use crate::convention::{HIDDEN_ALIGN, is_hsa};
use crate::rules::{TABLES, class, feature};

/// The registers that the hardware fills: two addresses and the work-group ids, and the work-item ids.
const GIVEN_SCALARS: usize = 7;
const GIVEN_VECTORS: usize = 3;
/// The room that a run time takes for the hidden arguments.
const HIDDEN_SIZE: u32 = 256;

/// What a kernel takes.
pub struct Resources {
    /// The bytes of all its arguments, and where the hidden ones start if it reads any.
    pub arguments: u32,
    pub hidden: Option<u32>,
    /// How many registers of each file.
    pub scalars: usize,
    pub vectors: usize,
    /// The scalar registers that the assembler adds, for `vcc`, the flat scratch base and the replay mask.
    pub special_scalars: usize,
}

impl Resources {
    /// `None` unless the function is a kernel for amdhsa.
    pub fn of(configuration: &Configuration, code: &Function) -> Option<Resources> {
        if !configuration.features.contains(feature::IsKernel) || !is_hsa(configuration) {
            return None;
        }
        let own = code.needs.incoming;
        let hidden = code.needs.hidden_arguments.then(|| own.next_multiple_of(HIDDEN_ALIGN));
        Some(Resources {
            arguments: hidden.map_or(own.next_multiple_of(4), |start| start + HIDDEN_SIZE),
            hidden,
            scalars: next_free(code, class::SGPR32).max(GIVEN_SCALARS),
            vectors: next_free(code, class::VGPR32).max(GIVEN_VECTORS),
            special_scalars: if configuration.features.contains(feature::HasVI) { 6 } else { 4 },
        })
    }

    pub fn descriptor(&self, name: &str) -> String {
        let fields = [
            ("kernarg_size", self.arguments as usize),
            ("user_sgpr_dispatch_ptr", 1),
            ("user_sgpr_kernarg_segment_ptr", 1),
            ("system_sgpr_workgroup_id_x", 1),
            ("system_sgpr_workgroup_id_y", 1),
            ("system_sgpr_workgroup_id_z", 1),
            ("system_vgpr_workitem_id", GIVEN_VECTORS - 1),
            ("next_free_sgpr", self.scalars),
            ("next_free_vgpr", self.vectors),
            ("float_denorm_mode_32", 3),
            ("float_denorm_mode_16_64", 3),
        ];
        let fields: String =
            fields.iter().map(|(field, value)| format!("\t\t.amdhsa_{field} {value}\n")).collect();
        format!("\t.section\t.rodata\n\t.p2align\t6\n\t.amdhsa_kernel {name}\n{fields}\t.end_amdhsa_kernel\n")
    }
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
