//! patsel's procedural macros. Use them through the crate `patsel`.

use patsel_codegen::{Request, Root};
use proc_macro::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::path::{Path, PathBuf};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, LitStr, Token};

// It is documented where `patsel` exports it.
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
    let root =
        root.ok_or_else(|| input.error("expected the path of a .pat file, from the folder of Cargo.toml"))?;
    Ok(Request { base: base(&root), root, include_dirs, lock, runtime })
}

/// The folder of `Cargo.toml`, unless the root is to be found only from the folder of the calling file.
fn base(root: &Root) -> PathBuf {
    let absolute = |path: PathBuf| std::path::absolute(&path).unwrap_or(path);
    let manifest = absolute(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| ".".into()).into());
    let caller = Span::call_site().local_file().map(absolute);
    match (root, caller.as_deref().and_then(Path::parent)) {
        (Root::File(path), Some(beside)) if !manifest.join(path).exists() && beside.join(path).exists() => {
            beside.to_owned()
        }
        _ => manifest,
    }
}
