//! `llvm-mc` takes what the target writes. It also knows which operands each encoding allows, and the constant bus.

use crate::branches::Graph;
use crate::kernels::KERNELS;
use crate::operations::{cases, module};
use crate::{PROCESSORS, TRIPLE, compile, llvm};

#[test]
#[ignore = "needs llvm-mc"]
fn everything_assembles_for_each_generation() {
    let graphs: String = (0..10).map(|seed| Graph::new(seed).text(seed as usize)).collect();
    let text = [KERNELS, crate::atomics::MODULE, crate::launch::TABLES, &module(&cases()), &graphs].concat();
    for cpu in PROCESSORS {
        let flags = [&format!("-triple={TRIPLE}"), &format!("-mcpu={cpu}"), "-filetype=obj"];
        assert!(llvm("llvm-mc", &flags, &compile(&text, cpu).unwrap()).contains("collatz.kd"));
    }
}
