//! `patsel expand`.

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::rule_file::{Loaded, RuleFile};
use patsel_codegen::Reader;
use patsel_patterns::model::Program;
use patsel_tablegen::Sources;
use std::path::Path;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Ident, Item, Token, Visibility};

/// Print the Rust that the rules! macro makes of a .pat file
#[derive(clap::Args)]
#[command(
    after_help = "The rules are not checked; `patsel check` does that.\n\nExample:\n  patsel expand src/rules.pat"
)]
pub struct Expand {
    #[command(flatten)]
    rules: RuleFile,
}

impl Expand {
    pub fn run(self) -> Outcome {
        let Loaded { sources, program, .. } = self.rules.load()?;
        files::print(text(&program, &sources).map_err(Failure::error)?.as_bytes())
    }
}

pub fn text(program: &Program, sources: &Sources) -> Result<String, String> {
    let runtime = syn::parse_quote!(::patsel);
    let code = patsel_codegen::generate(program, sources, Path::new(""), &runtime, Reader::Person);
    let mut text = String::new();
    let print = |input: ParseStream| print_items(input, 0, &mut text);
    print.parse2(code).map_err(|error| format!("the code is not Rust: {error}"))?;
    Ok(text)
}

/// Takes one item at a time, in modules too, since a syntax tree is many times the size of its tokens.
fn print_items(input: ParseStream, depth: usize, text: &mut String) -> syn::Result<()> {
    while !input.is_empty() {
        let ahead = input.fork();
        let (attributes, visibility) = (ahead.call(Attribute::parse_outer)?, ahead.parse::<Visibility>()?);
        if ahead.parse::<Option<Token![mod]>>()?.is_none() {
            indent(&pretty(input.parse()?), depth, text);
            continue;
        }
        input.advance_to(&ahead);
        let name: Ident = input.parse()?;
        let content;
        syn::braced!(content in input);
        let empty = pretty(syn::parse_quote!(#(#attributes)* #visibility mod #name {}));
        indent(empty.trim_end_matches(['}', '\n']), depth, text);
        print_items(&content, depth + 1, text)?;
        indent("}", depth, text);
    }
    Ok(())
}

fn pretty(item: Item) -> String {
    prettyplease::unparse(&syn::File { shebang: None, attrs: Vec::new(), items: vec![item] })
}

fn indent(lines: &str, depth: usize, text: &mut String) {
    for line in lines.lines() {
        text.extend(std::iter::repeat_n("    ", depth).chain([line, "\n"]));
    }
}
