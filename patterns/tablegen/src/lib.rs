//! TableGen source text to records, with the meaning that `llvm-tblgen` 22 gives it.
//!
//! ```
//! use patsel_tablegen::{Sources, Value, evaluate};
//!
//! let mut sources = Sources::new(&[("register.td", "class Register<int n> { int Number = n; }")]);
//! let text = r#"include "register.td"  foreach n = 0...31 in def X#n : Register<n>;"#;
//! let root = sources.add_text("example.td", text);
//! let records = evaluate(&mut sources, root).unwrap();
//! assert_eq!(records.derived_from("Register").count(), 32);
//! assert_eq!(records.get("X5").unwrap().value("Number"), Some(&Value::Int(5)));
//! ```
//!
//! `syntax` turns the files into one tree. `bind` resolves the names and types of a statement, which gives
//! a piece of `program`, and `run` runs that before the next statement is bound. Nothing is substituted into
//! anything: an expression is bound once, and evaluated on demand for each record that needs it.

mod bind;
mod classes;
mod diagnostic;
mod encoding;
mod limits;
mod names;
mod program;
mod record;
mod render;
mod run;
mod source;
mod span;
mod syntax;
mod types;
mod value;

pub use diagnostic::{Diagnostic, Diagnostics, Label, nearest_name};
pub use encoding::{decoded, read_text};
pub use record::{Field, Record, Records};
pub use source::{FileId, Position, Sources};
pub use span::Span;
pub use syntax::{Rule, Syntax, SyntaxNode, Token, TokenKind};
pub use value::{Argument, Bit, Code, Dag, List, RecordId, Value};

/// Reads `root` and all that it includes, and gives the records that they define.
pub fn evaluate(sources: &mut Sources, root: FileId) -> Result<Records, Diagnostics> {
    on_large_stack(|| evaluate_on_this_thread(sources, root))
}

/// The limits bound all recursion, but not to fit whatever stack the caller has left.
fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Diagnostics> + Send) -> Result<T, Diagnostics> {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new()
            .stack_size(limits::STACK_BYTES)
            .spawn_scoped(scope, work)
            .map_err(|cause| Diagnostic::error(format!("cannot start a thread to read TableGen: {cause}")))?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn evaluate_on_this_thread(sources: &mut Sources, root: FileId) -> Result<Records, Diagnostics> {
    let mut names = names::Names::default();
    let (tree, slips) = syntax::parse(sources, root, &mut names)?;
    let mut machine = run::Machine::new(names, slips, tree.token_count());
    (machine.built_in, machine.advice) = (sources.built_in, sources.advice);
    (machine.later_fields, machine.watched_fields) = (sources.later_fields, sources.watched_fields);
    bind::file(&mut machine, tree.root());
    machine.finish()
}
