//! llc's spelling of options: `-mcpu=x` for `--mcpu=x`.

use std::ffi::OsString;

/// Gives a second dash to each word that names a long option with only one.
pub fn with_two_dashes(command: &clap::Command, words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut words: Vec<OsString> = words.collect();
    let subcommand = words.get(1).and_then(|name| command.find_subcommand(name));
    let own = subcommand.into_iter().flat_map(clap::Command::get_arguments).filter_map(clap::Arg::get_long);
    let options: Vec<&str> = own.chain(["help", "version"]).collect();
    for word in words.iter_mut().skip(1).take_while(|word| *word != "--") {
        let text = word.to_string_lossy();
        let name = text.strip_prefix('-').and_then(|rest| rest.split('=').next());
        if name.is_some_and(|name| options.contains(&name)) {
            *word = [OsString::from("-"), word.clone()].into_iter().collect();
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::{Arg, Command};

    #[test]
    fn only_long_options_gain_a_dash() {
        let command = Command::new("tool").subcommand(Command::new("go").arg(Arg::new("cpu").long("mcpu")));
        let words = "tool go -mcpu=a -mcpu b --mcpu c -o - -mcpus -- -mcpu".split(' ').map(OsString::from);
        let spelt = with_two_dashes(&command, words).join(" ".as_ref());
        assert_eq!(spelt, "tool go --mcpu=a --mcpu b --mcpu c -o - -mcpus -- -mcpu");
    }
}
