mod editing;
mod errors;
mod graphs;
mod printing;
mod reading;
mod short_cut;

use patsel_ir::{BodyReader, Function, Module, Options, Source};
use std::path::Path;

const EVERYTHING: &str = include_str!("files/everything.ll");

/// Gives `inspect` the module of `text` and its functions. An error comes back as the command would say it.
fn read<T>(text: impl AsRef<[u8]>, inspect: impl FnOnce(&Module, Vec<Function>) -> T) -> Result<T, String> {
    let source = Source::new("in.ll", text.as_ref());
    let module = Module::read(&source, &Options::default()).map_err(|error| source.describe(&error))?;
    let (mut reader, mut function, mut functions) =
        (BodyReader::new(&module), Function::default(), Vec::new());
    for id in module.bodies() {
        reader.read(id, &mut function).map_err(|error| source.describe(&error))?;
        functions.push(function.clone());
    }
    Ok(inspect(&module, functions))
}

fn dump(text: impl AsRef<[u8]>) -> Result<String, String> {
    read(text, |module, functions| {
        let named = module
            .bodies()
            .zip(functions)
            .map(|(id, function)| format!("@{} {}", module[id].name, function.dump(module)));
        named.collect::<Vec<_>>().join("\n")
    })
}

/// Compares `actual` with a file under `files`, which `BLESS=1` rewrites.
fn expect_file(name: &str, actual: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir/files").join(name);
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, actual).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), actual, "BLESS=1 rewrites {name}");
}

/// A xorshift generator.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % limit
    }
}
