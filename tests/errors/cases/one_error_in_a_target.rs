mod rules {
    patsel::rules!("one_error_in_a_target.pat");
}

use rules::reg::*;
use rules::{DESCRIPTION, TABLES, class, feature, opcode};

impl rules::Hooks for rules::Rules {}

fn main() {
    let _ = (R0, R1, opcode::ADDI, class::GPR, feature::HasMul, &DESCRIPTION, &TABLES);
}
