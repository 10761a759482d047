use super::Subject;
use super::assembler::{Assembler, Packet};
use super::bench::{Bench, Exception, thread_local};

const FRAME: &str = "its text leaves out its operands, which are always the frame's registers";

const HVX128: Bench = Bench {
    triple: "hexagon",
    cpu: "hexagonv68",
    features: "+hvxv66,+hvx-length128b",
    // It does not know v68, but has all that the records take from there.
    qemu: &["qemu-hexagon", "-cpu", "v67"],
    start: "r29 = ##table",
    finish: "r0 = #1\nr1 = ##table\nr2 = ##table_size\nr6 = #64\ntrap0(#1)\nr0 = #0\nr6 = #93\ntrap0(#1)",
    flags: &[],
    unaligned: &["V6_vL32b_ai", "V6_vS32b_ai", "V6_vL32Ub_ai", "V6_vS32Ub_ai"],
    exceptions: &[
        Exception { instruction: "S2_allocframe", when: None, reason: FRAME },
        Exception { instruction: "L2_deallocframe", when: None, reason: FRAME },
        Exception {
            instruction: "ENDLOOP0",
            when: None,
            reason: "it jumps to where an earlier `loop0` says",
        },
        Exception { instruction: "A2_tfrrcr", when: None, reason: "the loop counter is reserved" },
        Exception { instruction: "A2_tfrcrr", when: None, reason: "the loop counter is reserved" },
        Exception { instruction: "Y2_break", when: None, reason: "it waits for a debugger" },
        thread_local("ReadThreadPointer"),
        thread_local("LoadThreadOffset"),
        thread_local("LoadTLSGOT"),
        thread_local("AddTLSIndex"),
        Exception {
            instruction: "LoadGOT",
            when: None,
            reason: "it needs the address of the linker's table",
        },
    ],
    cases: 15,
};

/// QEMU has no 64-byte vectors.
const HVX64: Bench = Bench { features: "+hvxv66,+hvx-length64b", qemu: &[], cases: 2, ..HVX128 };

/// A version of HVX needs a core that is as new. The length of a vector makes no difference to the text.
fn flags(features: &[&str]) -> Vec<String> {
    let versions = features.iter().filter_map(|name| name.trim_start_matches("hvx").strip_prefix('v'));
    let cpu = versions.max().unwrap_or("60");
    let vectors = features.iter().filter(|name| name.starts_with("hvx") && !name.starts_with("hvx-length"));
    let vectors: Vec<String> = vectors.map(|name| format!("+{name}")).collect();
    vec!["--triple=hexagon".into(), format!("--mcpu=hexagonv{cpu}"), format!("--mattr={}", vectors.join(","))]
}

fn packet(register: &str, instruction: &str) -> String {
    let value = if register.starts_with('p') { "cmp.gt(r26,r27)" } else { "add(r26,r27)" };
    format!("{{ {register} = {value}; {instruction} }}")
}

tests_of!(Subject {
    target: &patsel_hexagon::Hexagon,
    assembler: Assembler { flags, packet: Some(Packet { text: packet, added_bytes: 4 }) },
    benches: &[HVX64, HVX128],
    blind_to: &[],
});
