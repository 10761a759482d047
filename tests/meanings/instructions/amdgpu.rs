use super::Subject;
use super::assembler::Assembler;

fn flags(features: &[&str]) -> Vec<String> {
    let generations = [("gfx9-insts", "gfx900"), ("gfx8-insts", "tonga")];
    let cpu =
        generations.iter().find(|(feature, _)| features.contains(feature)).map_or("bonaire", |(_, cpu)| cpu);
    vec!["--triple=amdgcn-amd-amdhsa".into(), format!("--mcpu={cpu}")]
}

// QEMU does not run it.
tests_of!(Subject {
    target: &patsel_amdgpu::AmdGpu,
    assembler: Assembler { flags, packet: None },
    benches: &[],
    blind_to: &["swap operands", "drop a tie", "drop Defs", "drop Clobbers"],
});
