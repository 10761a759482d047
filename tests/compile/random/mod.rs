//! Random programs with neither poison nor undefined behaviour. Line `n` of the output is a hash of all that `@fn` computed.

/// Appends an instruction that has a result, and gives the result's name.
macro_rules! emit {
    ($body:expr, $($format:tt)*) => {{ let text = format!($($format)*); $body.define(&text) }};
}

/// Appends an instruction that has none.
macro_rules! perform {
    ($body:expr, $($format:tt)*) => {{ let text = format!($($format)*); $body.line(&text) }};
}

mod arithmetic;
mod body;
pub mod loops;
mod statements;
mod types;

use crate::machines::Library;
use body::Body;
pub use types::Dice;
use types::Signature;

const FUNCTIONS: usize = 24;
/// The bytes of `@memory`.
const MEMORY: u64 = 6000;

/// Whether the program is also run with one module from llc, which tests the calling convention in both directions.
pub fn is_shared(seed: u64) -> bool {
    seed % 2 == 1
}

/// Two modules: the functions with even numbers and `main`, and those with odd numbers.
pub fn program(seed: u64, library: Library) -> [String; 2] {
    let mut dice = Dice::new(seed, library);
    let signatures: Vec<Signature> = (0..FUNCTIONS).map(|_| dice.signature()).collect();
    let bytes: String = (0..MEMORY).map(|_| format!("\\{:02X}", dice.below(256))).collect();
    let mut modules = [
        format!("@hash = global i64 0, align 8\n@memory = global [{MEMORY} x i8] c\"{bytes}\", align 16\n"),
        format!(
            "@hash = external global i64, align 8\n@memory = external global [{MEMORY} x i8], align 16\n"
        ),
    ];
    for (number, signature) in signatures.iter().enumerate() {
        // A function calls only much earlier ones, which keeps the running time short.
        let body = Body::new(&mut dice, &signatures[..number / 3]).function(signature);
        modules[number % 2] += &format!("\ndefine {} {{\n{body}}}\n", signature.header(number));
        modules[1 - number % 2] += &format!("\ndeclare {}\n", signature.header(number));
    }
    let main = Body::new(&mut dice, &signatures).main();
    modules[0] += &format!("\ndeclare void @show(i64)\n\ndefine i32 @main() {{\n{main}}}\n");
    modules
}

#[test]
fn assembly_is_the_same_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("random.ll");
    std::fs::write(&input, &program(0, Library::Hosted)[0]).unwrap();
    let [alone, together] = ["1", "5"].map(|threads| {
        let flags = ["--mtriple=riscv64", "--mattr=+m,+d", "-o", "-"];
        crate::output_of(crate::patsel(&input, flags).env("RAYON_NUM_THREADS", threads))
    });
    assert!(alone.contains("main:") && alone == together);
}
