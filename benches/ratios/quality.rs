//! The instructions that programs execute under QEMU, against those of llc -O2's code.

use crate::machines::MACHINES;
use crate::tools::{in_parallel, last_number, run, scratch, source};
use std::process::Command;

const PROGRAMS: [&str; 9] =
    ["interpreter", "images", "formatting", "hashing", "stencils", "sorting", "signals", "records", "text"];

pub fn measure() {
    let plugin = scratch("counter.so");
    run(Command::new("cc").args(["-O2", "-shared", "-fPIC"]).arg(source("counter.c")).arg("-o").arg(&plugin));
    for machine in &MACHINES {
        let ratios = in_parallel(&PROGRAMS, |program| {
            let ir = machine.ir_of(program);
            let [ours, theirs] = [machine.patsel(&ir), machine.llc("-O2", &ir)].map(|mut compiler| {
                run(&mut compiler);
                run(Command::new(machine.qemu).arg("-plugin").arg(&plugin).arg(machine.link(&ir)))
            });
            assert_eq!(ours.0, theirs.0, "{program} prints something else on {}", machine.name);
            last_number(&ours.1) / last_number(&theirs.1)
        });
        let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
        let each: Vec<_> =
            PROGRAMS.iter().zip(ratios).map(|(name, ratio)| format!("{name} {ratio:.2}")).collect();
        println!("  {:<5} {mean:.2} times the instructions of llc -O2: {}", machine.name, each.join(", "));
    }
}
