//! `cargo bench -p patsel-benchmark [-- PART...]`: measures the command beside llc. docs/performance.md tells the method.

mod growth;
mod machines;
mod quality;
mod rebuild;
mod shapes;
mod speed;
mod tools;

use std::process::ExitCode;

const PARTS: [(&str, fn()); 7] = [
    ("speed", speed::on_one_core),
    ("threads", speed::on_two_cores),
    ("memory", speed::memory),
    ("quality", quality::measure),
    ("growth", growth::of_modules),
    ("rules", growth::of_rules),
    ("rebuild", rebuild::measure),
];

fn main() -> ExitCode {
    let mut chosen: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this program too, but without the flag.
    let Some(flag) = chosen.iter().position(|argument| argument == "--bench") else {
        return ExitCode::SUCCESS;
    };
    chosen.remove(flag);
    let names = PARTS.map(|(name, _)| name);
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("there is no part `{unknown}`; the parts are {}", names.join(", "));
        return ExitCode::from(2);
    }
    for (name, run) in PARTS {
        if chosen.is_empty() || chosen.iter().any(|wanted| wanted == name) {
            println!("\n{name}");
            run();
        }
    }
    ExitCode::SUCCESS
}
