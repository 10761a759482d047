mod editing;
mod errors;
mod printing;
mod reading;
mod short_cut;

use patsel_ir::{Function, Module, Source};
use patsel_llvm::{BodyReader, File, Options};
use std::path::Path;

const EVERYTHING: &str = include_str!("files/everything.ll");

/// Gives `inspect` the module of `text` and its functions. An error comes back as the command would say it.
fn read<T>(text: impl AsRef<[u8]>, inspect: impl FnOnce(&Module, Vec<Function>) -> T) -> Result<T, String> {
    let source = Source::new("in.ll", text.as_ref());
    let file = File::read(&source, &Options::default()).map_err(|error| source.describe(&error))?;
    let (mut reader, mut function, mut functions) = (BodyReader::new(&file), Function::default(), Vec::new());
    for id in file.module.bodies() {
        reader.read(id, &mut function).map_err(|error| source.describe(&error))?;
        functions.push(function.clone());
    }
    Ok(inspect(&file.module, functions))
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
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/llvm/files").join(name);
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, actual).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), actual, "BLESS=1 rewrites {name}");
}
