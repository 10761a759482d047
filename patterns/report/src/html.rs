//! Markup that text cannot get into unescaped.

use std::fmt::Display;

/// Only this module makes one from a string.
#[derive(Default)]
pub struct Html(String);

pub fn text(text: impl Display) -> Html {
    let escapes = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    Html(escapes.iter().fold(text.to_string(), |text, (letter, escape)| text.replace(*letter, escape)))
}

pub fn element(tag: &'static str, attributes: &[(&'static str, &str)], content: Html) -> Html {
    let attributes: String =
        attributes.iter().map(|(name, value)| format!(" {name}=\"{}\"", text(value).0)).collect();
    let end = if matches!(tag, "tr" | "table" | "details" | "section" | "p") { "\n" } else { "" };
    Html(format!("<{tag}{attributes}>{}</{tag}>{end}", content.0))
}

pub fn plain(tag: &'static str, content: impl Display) -> Html {
    element(tag, &[], text(content))
}

pub fn join<const N: usize>(parts: [Html; N]) -> Html {
    parts.into_iter().collect()
}

/// `rows` are runs of cells.
pub fn table(
    class: &str,
    headings: impl IntoIterator<Item = impl Display>,
    rows: impl Iterator<Item = Html>,
) -> Html {
    let head = element("tr", &[], headings.into_iter().map(|heading| plain("th", heading)).collect());
    element("table", &[("class", class)], [head].into_iter().chain(rows).collect())
}

/// A whole page, which loads nothing and runs nothing.
pub fn page(title: &str, body: Html) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{}</title>\n<style>\n{}</style>\n{}</html>\n",
        text(title).0,
        include_str!("style.css"),
        body.0
    )
}

impl FromIterator<Html> for Html {
    fn from_iter<Parts: IntoIterator<Item = Html>>(parts: Parts) -> Html {
        Html(parts.into_iter().map(|part| part.0).collect())
    }
}
