//! `patsel expand`.

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::rule_file::{Loaded, RuleFile};
use patsel_codegen::Reader;
use patsel_patterns::model::Program;
use patsel_tablegen::Sources;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::path::Path;
use syn::Item;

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

/// A rule's commutative operations nest a loop each, and printing recurses into them all.
const STACK_BYTES: usize = 128 << 20;

pub fn text(program: &Program, sources: &Sources) -> Result<String, String> {
    let print = || {
        let runtime = syn::parse_quote!(::patsel);
        let code = patsel_codegen::generate(program, sources, Path::new(""), &runtime, Reader::Person);
        let mut text = String::new();
        print_items(code, 0, &mut text).map_err(|error| format!("the code is not Rust: {error}"))?;
        Ok(text)
    };
    std::thread::scope(|scope| {
        let printer = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, print);
        let printer = printer.map_err(|cause| format!("cannot start a thread: {cause}"))?;
        printer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Takes one item at a time, in modules too, since a syntax tree is many times the size of its tokens.
fn print_items(tokens: TokenStream, depth: usize, text: &mut String) -> syn::Result<()> {
    let parse = |item: &[TokenTree]| syn::parse2::<Item>(item.iter().cloned().collect());
    let mut item: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let is_module = matches!(&item[..], [.., TokenTree::Ident(word), _] if word == "mod");
        let may_end = match token {
            TokenTree::Group(body) if is_module => {
                item.push(Group::new(Delimiter::Brace, TokenStream::new()).into());
                indent(pretty(parse(&item)?).trim_end_matches(['}', '\n']), depth, text);
                // Once the group is gone its tokens are not shared, so each is freed when it has been printed.
                let inside = body.stream();
                drop(body);
                print_items(inside, depth + 1, text)?;
                indent("}", depth, text);
                item.clear();
                continue;
            }
            TokenTree::Group(ref group) => group.delimiter() == Delimiter::Brace,
            TokenTree::Punct(ref mark) => mark.as_char() == ';',
            _ => false,
        };
        item.push(token);
        if may_end && let Ok(whole) = parse(&item) {
            indent(&pretty(whole), depth, text);
            item.clear();
        }
    }
    if !item.is_empty() {
        indent(&pretty(parse(&item)?), depth, text);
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
