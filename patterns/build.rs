//! Lists the files under `std/`, so that they are built into the tool.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension == "pat") {
            files.push(path);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=std");
    let mut files = Vec::new();
    collect(Path::new("std"), &mut files)?;
    files.sort();

    let mut table = String::from("&[\n");
    for file in &files {
        let name = file.strip_prefix("std")?.to_string_lossy().replace('\\', "/");
        table += &format!(
            "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/std/\", {name:?}))),\n"
        );
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("built_in_files.rs"), table + "]")?;
    Ok(())
}
