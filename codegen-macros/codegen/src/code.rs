//! Rust as text, which [`code!`] makes from a template.
//!
//! An unoptimised macro makes tokens many times more slowly than rustc lexes them, and only on rustc's thread.

extern crate proc_macro;

use std::fmt::{self, Display, Write};

use proc_macro2::TokenStream;

pub(crate) use patsel_template::code;

/// Whole tokens, with their brackets balanced.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Code(String);

/// Code that is one identifier.
pub type Ident = Code;

/// Code from a format string.
macro_rules! format_code {
    ($($arguments:tt)*) => { $crate::code::Code::from(format!($($arguments)*)) };
}
pub(crate) use format_code;

impl Code {
    /// A literal of type `&[u8; N]`.
    pub fn bytes(bytes: &[u8]) -> Code {
        format_code!("b\"{}\"", bytes.escape_ascii())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Appends `text`, which starts a token.
    pub fn push(&mut self, text: &str) {
        if let [.., last] = self.0.as_bytes()
            && *last != b' '
        {
            self.0.push(' ');
        }
        self.0.push_str(text);
    }

    pub fn append(&mut self, more: impl ToCode) {
        more.append_to(self);
    }

    pub fn to_tokens(&self) -> TokenStream {
        // `proc_macro2` would lex it all once more, to check it.
        if proc_macro::is_available() {
            self.0.parse::<proc_macro::TokenStream>().expect("the code is Rust").into()
        } else {
            self.0.parse().expect("the code is Rust")
        }
    }
}

impl From<String> for Code {
    fn from(text: String) -> Code {
        Code(text)
    }
}

impl Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl<T: ToCode> FromIterator<T> for Code {
    fn from_iter<I: IntoIterator<Item = T>>(parts: I) -> Code {
        let mut code = Code::default();
        for part in parts {
            part.append_to(&mut code);
        }
        code
    }
}

/// What a variable of a template can be. Strings, numbers and `bool`s become literals of their types.
pub trait ToCode {
    fn append_to(&self, code: &mut Code);
}

impl ToCode for Code {
    fn append_to(&self, code: &mut Code) {
        code.push(&self.0);
    }
}

impl<T: ToCode + ?Sized> ToCode for &T {
    fn append_to(&self, code: &mut Code) {
        T::append_to(self, code);
    }
}

impl<T: ToCode> ToCode for Option<T> {
    fn append_to(&self, code: &mut Code) {
        if let Some(part) = self {
            part.append_to(code);
        }
    }
}

macro_rules! literals {
    ($($ty:ty => $suffix:literal),*) => {$(
        impl ToCode for $ty {
            fn append_to(&self, code: &mut Code) {
                write!(code.0, " {self:?}{}", $suffix).expect("a string takes any text");
            }
        }
    )*};
}
literals!(str => "", String => "", bool => "", u8 => "u8", u16 => "u16", u32 => "u32", u64 => "u64");
literals!(u128 => "u128", usize => "usize", i64 => "i64", i128 => "i128");

/// A repetition uses up an iterator.
pub trait Iterated: Iterator + Sized {
    fn elements(self) -> Self {
        self
    }
}

impl<I: Iterator> Iterated for I {}

/// A repetition borrows a list.
pub trait Listed<T> {
    fn elements(&self) -> std::slice::Iter<'_, T>;
}

impl<T> Listed<T> for [T] {
    fn elements(&self) -> std::slice::Iter<'_, T> {
        self.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use quote::quote;

    #[test]
    fn a_template_gives_the_tokens_that_quote_does() {
        let (text, numbers, flags, absent) = ("a \"b\"\n\u{202e}", [1u8, 2], vec![true, false], None::<u32>);
        let code = code!('a: { #[doc = #text] f(#(#numbers => #flags),*) && #(!#flags)||* #absent });
        let tokens = quote!('a: { #[doc = #text] f(#(#numbers => #flags),*) && #(!#flags)||* #absent });
        assert_eq!(code.to_tokens().to_string(), tokens.to_string());
    }

    #[test]
    fn neighbours_stay_apart() {
        let (name, less) = (format_code!("x"), code!(<));
        assert_eq!(code!(#name #name #less #less &#name).to_tokens().to_string(), "x x < < & x");
    }
}
