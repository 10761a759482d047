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

/// A target's own command has its own name. One that a script would have to quote is not used.
pub fn program_name() -> String {
    let path = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let is_plain = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    path.file_stem().and_then(|name| name.to_str()).filter(is_plain).unwrap_or("patsel").to_owned()
}

/// Puts `name` in place of `patsel` in the examples of a command and of its subcommands.
pub fn with_examples_for(name: &str, command: clap::Command) -> clap::Command {
    let examples =
        command.get_after_help().map(|help| help.to_string().replace("patsel ", &format!("{name} ")));
    let command = command.mut_subcommands(|subcommand| with_examples_for(name, subcommand));
    examples.into_iter().fold(command, clap::Command::after_help)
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

    #[test]
    fn examples_use_the_commands_own_name() {
        let command = Command::new("wren").subcommand(Command::new("opt").after_help("cat a | patsel opt -"));
        let command = with_examples_for("wren", command);
        let help = command.find_subcommand("opt").and_then(Command::get_after_help);
        assert_eq!(help.unwrap().to_string(), "cat a | wren opt -");
    }
}
