//! What elaboration makes of rules, and what it says of malformed ones.

mod checks;
mod dataflow;
mod encodings;
mod errors;
mod examples;
mod floats;
mod fusions;
mod library;
mod locks;
mod matcher;
mod operands;
mod overread;
mod own_ir;
mod peepholes;
mod rules;
mod soundness;
mod ties;

use patsel_patterns::checks::Options;
use patsel_patterns::model::Program;
use patsel_tablegen::{FileId, Sources};

/// A machine with two modes, pairs and flags.
const MACHINE: &str = r#"
include "target.pat"
def Wide : SubtargetFeature<"wide">;
def Fast : SubtargetFeature<"fast">;
def Faster : SubtargetFeature<"faster", [Fast]>;
def Small : Mode<(not Wide)>;
def Large : Mode<(and Wide)>;
def Word : ModeType<[Small, Large], [i32, i64]>;
def Toy : Target<"toy", Word>;
foreach i = 0...1 in def R#i : Register<"r" # i>;
def GPR : RegisterClass<[Word, i8], [R0, R1]>;
def Status : FlagsClass<1>;
def simm8 : SImm<8>;
def ADD : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b), "add $d, $a, $b", [{ a + b }]>;
def ADDI : Instruction<(outs GPR:$d), (ins GPR:$a, simm8:$c), "add $d, $a, $c", [{ a + signed(c) }]>;
let Predicates = [Faster] in
def TWICE : Instruction<(outs GPR:$d), (ins GPR:$a), "twice $d, $a", [{ 2 * a }]>;
def CMP : Instruction<(outs Status:$f), (ins GPR:$a, GPR:$b), "cmp $a, $b", [{ int(a < b) }]>;
def PICK : Instruction<(outs GPR:$d), (ins Status:$f, GPR:$a, GPR:$b), "pick $d, $a, $b",
                       [{ if f == 1 { a } else { b } }]>;
"#;

/// The program, or the rendered errors.
fn load(text: &str) -> Result<Program, String> {
    let (mut sources, root) = open(text);
    patsel_patterns::load(&mut sources, root).map_err(|errors| errors.render(&sources, false))
}

fn open(text: &str) -> (Sources, FileId) {
    let mut sources = Sources::new(patsel_patterns::BUILT_IN_FILES);
    let root = sources.add_text("test.pat", format!("include \"std.pat\"\n{text}"));
    (sources, root)
}

/// The first line of each error or warning that a build gives.
fn messages(text: &str, options: &Options) -> Vec<String> {
    let (mut sources, root) = open(text);
    let checked = patsel_patterns::load(&mut sources, root)
        .and_then(|program| patsel_patterns::checks::run(&program, options));
    let (Ok(found) | Err(found)) = checked;
    found
        .iter()
        .map(|found| format!("{}: {}", if found.is_error() { "error" } else { "warning" }, found.message()))
        .collect()
}

fn program(text: &str) -> Program {
    load(text).unwrap_or_else(|errors| panic!("{errors}"))
}
