//! Finds the command that a program runs for its caller, as `sudo`, `uv run` and `mise exec` do.
//!
//! There are too many to know them all, or their options. So any program that is not known to be
//! something else counts as a wrapper once its arguments name git or a tool like it, and the command
//! starts at the first word that names a program.

use crate::gate::simulate::options::is_among;
use crate::gate::simulate::state::LineState;
use crate::gate::simulate::unknown::{SHELLS, SUSPECT, known, mentions_landing};

/// These run the command that follows their own options and operands.
const WRAPPERS: &str = "sudo doas timeout gtimeout nohup nice ionice chrt taskset time stdbuf setsid flock unbuffer caffeinate \
                        chronic command exec busybox watch su runuser script strace ssh-agent retry";
/// What these do is followed behind any program that may be a wrapper.
const TOOLS: &str = "git gh glab hub gt jj gainsay";
const RUNNERS: &str = "curl env xargs find parallel";
/// These change no file.
pub const READERS: &str = "echo printf ls grep egrep rg head tail wc cut tr uniq diff cmp date sleep wait jq basename dirname stat \
                       file type which whereis whoami hostname uname id du df ps test true false less more nl column realpath \
                       readlink printenv seq man tldr help hash tree clear tput";
/// These may change files, but never run their operands on this machine.
const INERT: &str = "touch mkdir rm rmdir mv cp ln chmod sed awk sort tar ssh docker podman kubectl apt apt-get brew \
                     cargo go make pytest python python3 node";

/// The word after one of these is its value, even if it is a program's name.
const VALUE_OPTIONS: &str = "--user --with";
/// The same, for a known wrapper.
const ACCOUNT_OPTIONS: &str = "-u -g";
const FOLDER_OPTIONS: &str = "--chdir --directory --dir --cwd --cd";
/// Their `-c` takes no script.
const WITHOUT_SCRIPT: &str = "ionice taskset strace";

pub enum Inner<'a> {
    Command(&'a [String]),
    Script(&'a str),
    /// An unknown word may start the command. The search goes on.
    Guess(&'a [String]),
    /// Unknown text that may be a landing.
    Suspect,
}

/// What `argv` may run, of which only the last can be certain. The wrapper's own changes of folder and
/// variables are made to `state`.
pub fn inside<'a>(name: &str, argv: &'a [String], state: &mut LineState) -> Vec<Inner<'a>> {
    let is_known = is_among(name, WRAPPERS);
    if !is_known && !may_wrap(name, argv) {
        return Vec::new();
    }
    let start = if is_known { 1 } else { earliest_start(argv) };
    let mut found = Vec::new();
    for (at, word) in argv.iter().enumerate().skip(1) {
        let before = argv[at - 1].as_str();
        let is_value = is_among(before, VALUE_OPTIONS)
            || (is_known && name != "stdbuf" && is_among(before, ACCOUNT_OPTIONS))
            || is_package(&argv[at..]);
        let is_own_script = is_known && word.contains('/') && state.written(word).is_some();
        if is_own_script || (at >= start && !is_value && is_program(word)) {
            // A last word may as well be a file that the program changes.
            state.disk.edited |=
                !is_known && (at + 1 == argv.len() || is_among(&program_name(word), READERS));
            found.push(Inner::Command(&argv[at..]));
            break;
        }
        if is_script(name, before, word) {
            found.push(Inner::Script(word));
            break;
        }
        match word.split_once('=') {
            _ if is_among(before, FOLDER_OPTIONS) || (is_known && before == "-D") => state.enter(word),
            None if !is_known && before == "-C" => state.enter(word),
            Some((option, dir)) if is_among(option, FOLDER_OPTIONS) => state.enter(dir),
            Some((variable, value)) if !variable.starts_with('-') => state.export(variable, value),
            _ if is_known && word.contains(SUSPECT) => found.push(Inner::Suspect),
            _ if is_known && known(word).is_none() => found.push(Inner::Guess(&argv[at..])),
            _ => {}
        }
    }
    found
}

fn may_wrap(name: &str, argv: &[String]) -> bool {
    let names_a_tool = || argv[1..].iter().any(|word| word.split_whitespace().any(is_tool));
    !is_among(name, READERS)
        && !is_among(name, INERT)
        && (names_a_tool() || mentions_landing(&argv.join(" ")))
}

/// Before `--` there may be names of programs that are not run: `mise exec node -- git push`.
fn earliest_start(argv: &[String]) -> usize {
    match argv.iter().position(|word| is_tool(word)) {
        Some(at) if at > 1 && argv[at - 1] == "--" => at,
        _ => 1,
    }
}

/// Whether the first word only says what to fetch, as in `mise exec gh -- gh pr merge` or `pixi exec -s git git push`.
fn is_package(words: &[String]) -> bool {
    match words {
        [name, next, ..] if is_tool(name) && program_name(name) == program_name(next) => true,
        [name, dashes, next, ..] => is_tool(name) && dashes == "--" && is_program(next),
        _ => false,
    }
}

fn is_script(name: &str, before: &str, word: &str) -> bool {
    let follows_option = (before.starts_with('-') && before.ends_with('c')) || before == "--command";
    let is_expected =
        is_among(name, WRAPPERS) || word.split_once(' ').is_some_and(|(first, _)| is_tool(first));
    (follows_option && is_expected && !is_among(name, WITHOUT_SCRIPT))
        || before == "--run"
        || (name == "watch" && word.contains(' '))
}

fn is_tool(word: &str) -> bool {
    is_among(&program_name(word), TOOLS)
}

fn is_program(word: &str) -> bool {
    let name = program_name(word);
    [TOOLS, SHELLS, WRAPPERS, RUNNERS, READERS, INERT].iter().any(|list| is_among(&name, list))
}

/// File names ignore letter case on macOS. A package runner takes a package's name, perhaps with a version.
pub fn program_name(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let name = name.trim_start_matches('=').trim_end_matches(".exe");
    // `git@host:path` is an address.
    let package = match name.split_once('@') {
        Some((package, _)) if !name.contains(':') => package,
        _ => name,
    };
    if package == "graphite-cli" { "gt" } else { package }.into()
}
