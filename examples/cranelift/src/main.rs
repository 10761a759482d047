//! Prints the assembly of the functions in a `.clif` file.

use clif_x64::rules::TARGET;
use clif_x64::{PRELUDE, compile};
use cranelift_codegen::{settings, verify_function};
use patsel::select::Subtarget;
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let mut words = std::env::args().skip(1);
    let path = words.next().ok_or("usage: clif-x64 FILE.clif [x86-64 | x86-64-v3]")?;
    let processor =
        TARGET.processor(words.next().as_deref().unwrap_or("x86-64")).ok_or("no such processor")?;
    let subtarget = Subtarget::new(&TARGET, processor.features).ok_or("no mode has these features")?;

    let mut text = PRELUDE.to_owned();
    for (number, mut function) in
        cranelift_reader::parse_functions(&std::fs::read_to_string(path)?)?.into_iter().enumerate()
    {
        verify_function(&function, &settings::Flags::new(settings::builder()))?;
        let name = function.name.to_string().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        text += &format!(
            "\t.globl clif{name}\nclif{name}:\n{}",
            compile(&mut function, &subtarget, number, true)?
        );
    }
    print!("{text}");
    Ok(())
}
