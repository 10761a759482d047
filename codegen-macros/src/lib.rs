//! patsel's procedural macros. Use them through the crate `patsel`.

use patsel_codegen::{Request, Root};
use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, LitStr, Token};

/// Checks a `.pat` file, and turns it into Rust. It is documented where `patsel` exports it.
#[proc_macro]
pub fn rules(input: TokenStream) -> TokenStream {
    match request.parse(input) {
        Ok(request) => patsel_codegen::expand(&request).into(),
        Err(error) => error.into_compile_error().into(),
    }
}

fn request(input: ParseStream) -> syn::Result<Request> {
    let mut root = None;
    let (mut include_dirs, mut lock, mut runtime) = (Vec::new(), None, quote!(::patsel));
    let text = || input.parse::<LitStr>().map(|literal| literal.value());
    while !input.is_empty() {
        if root.is_none() && input.peek(LitStr) {
            root = Some(Root::File(text()?.into()));
        } else {
            let option = Ident::parse_any(input)?;
            input.parse::<Token![=]>()?;
            match option.to_string().as_str() {
                "include" => include_dirs.push(text()?.into()),
                "lock" => lock = Some(text()?.into()),
                "crate" => runtime = input.parse::<syn::Path>()?.into_token_stream(),
                "built_in" if root.is_none() => root = Some(Root::BuiltIn(text()?)),
                _ => return Err(syn::Error::new(option.span(), "expected `include`, `lock` or `crate`")),
            }
        }
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    let root = root.ok_or_else(|| input.error("expected the path of a .pat file, from the folder of Cargo.toml"))?;
    let base = std::env::var_os("CARGO_MANIFEST_DIR").map(Into::into).or_else(|| std::env::current_dir().ok());
    Ok(Request { base: base.unwrap_or_default(), root, include_dirs, lock, runtime })
}
