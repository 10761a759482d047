//! The `patsel` command, with every bundled target.

fn main() -> std::process::ExitCode {
    patsel::command(&[
        &patsel_riscv::RiscV,
        &patsel_arm::Arm,
        &patsel_hexagon::Hexagon,
        &patsel_amdgpu::AmdGpu,
    ])
}
