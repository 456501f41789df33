//! Commands that change the shell itself, or whose output a later command may use.
//!
//! Only those are followed that can change where or what a later command lands: the folder, variables,
//! arguments, traps, and text that is printed or read. Any other name is a program.

use std::path::Path;

use super::{States, Walker};
use crate::gate::simulate::doubt::{Halt, Walked};
use crate::gate::simulate::options::Options;
use crate::gate::simulate::state::LineState;
use crate::gate::simulate::truth::Truth;
use crate::gate::simulate::unknown::{UNKNOWN, derived_from, known};

impl Walker<'_> {
    /// Follows a command that is neither an alias nor a function.
    pub(super) fn call(&mut self, argv: &[String], mut state: LineState) -> Walked<States> {
        let Some((name, args)) = argv.split_first() else { return Ok(vec![state]) };
        let words: Vec<_> = args.iter().map(String::as_str).collect();
        state.succeeded = Truth::Yes;
        match (name.as_str(), &words[..]) {
            ("command" | "type", ["-v" | "-p" | "-P", program]) | ("which", [program]) => {
                state.print(&format!("{program}\n"));
                state.succeeded = Truth::Unknown;
            }
            ("command", ["-v" | "-V", ..]) => state.succeeded = Truth::Unknown,
            ("command" | "builtin" | "noglob" | "nocorrect" | "exec", _) => {
                return self.deeper(|walker| walker.call(Options::leading(args, "a=").1, state));
            }
            ("eval", _) => return self.script(words.join(" ").trim_start_matches("-- "), state),
            ("source" | ".", [file, ..]) => {
                let Some(script) = state.written(file) else {
                    return Ok(vec![LineState { succeeded: Truth::Unknown, ..state }]);
                };
                let body = format!("{{ {script}\n}}");
                return self
                    .script(&format!("sourced() {body}\nsourced {}", shell_words::join(&words[1..])), state);
            }
            ("trap", ["--", script, signals @ ..] | [script, signals @ ..]) => {
                let script = if *script == "-" { "" } else { script };
                state.shell.traps.extend(signals.iter().map(|signal| (signal.to_string(), script.into())));
            }
            ("dirname" | "basename", [path])
                if known(path).is_some()
                    && let Some((parent, last)) = path.rsplit_once('/')
                    && !last.is_empty()
                    && !parent.is_empty() =>
            {
                state.print(&format!("{}\n", if name == "dirname" { parent } else { last }));
            }
            ("alias", _) => {
                let pairs = words.iter().filter_map(|word| word.split_once('='));
                state.shell.aliases.extend(pairs.map(|(name, text)| (name.into(), text.into())));
            }
            ("cd" | "pushd" | "popd", _) => change_dir(name, Options::parse(args, "").operand(0), &mut state),
            ("set", [first, ..]) if words.contains(&"--") || !first.starts_with(['-', '+']) => {
                let start = words.iter().position(|word| *word == "--").map_or(0, |dashes| dashes + 1);
                state.shell.arguments.splice(1.., args[start..].iter().cloned());
            }
            ("shift", _) => {
                let count = words.first().and_then(|count| count.parse().ok()).unwrap_or(1);
                state.succeeded = (count < state.shell.arguments.len()).into();
                state.shell.arguments.drain(1..=count.min(state.shell.arguments.len() - 1));
            }
            ("unset", _) => {
                for name in args {
                    state.shell.functions.remove(name);
                    state.shell.variables.insert(name.clone(), Vec::new());
                }
            }
            ("read", _) => read(&Options::parse(args, "a= d= n= N= p= t= u="), &mut state),
            ("mapfile" | "readarray" | "getopts" | "let", _) => {
                let marker = derived_from([&state.stdin]);
                for word in &words {
                    state.set(word.split(['=', '+']).next().unwrap_or(word), marker);
                }
                state.succeeded = Truth::Unknown;
            }
            ("echo", _) => {
                let is_flag = |word: &&&str| {
                    word.strip_prefix('-')
                        .is_some_and(|flags| flags.chars().all(|c| "neE".contains(c)) && !flags.is_empty())
                };
                let (flags, text) = words.split_at(words.iter().take_while(is_flag).count());
                // zsh and dash always read escapes.
                state.print(&escapes(&text.join(" ")));
                state.print(if flags.concat().contains('n') { "" } else { "\n" });
            }
            ("printf", ["-v", name, format, values @ ..]) => state.set(name, &printf(format, values)?),
            ("printf", ["--", format, values @ ..] | [format, values @ ..]) => {
                state.print(&printf(format, values)?)
            }
            ("pwd", _) => state.print(&format!("{}\n", state.dir())),
            ("test", words) | ("[", [words @ .., "]"]) => state.succeeded = test(words, &state),
            ("true" | ":" | "set" | "shopt" | "trap", _) => {}
            ("false", _) => state.succeeded = Truth::No,
            _ => return self.subshell(state, |walker, state| walker.program(argv, state)),
        }
        self.spend(state.stdout.as_ref().map_or(0, |stdout| stdout.len() / 16))?;
        Ok(vec![state])
    }
}

fn change_dir(command: &str, operand: Option<&str>, state: &mut LineState) {
    let here = state.dir();
    let target = match (command, operand) {
        ("popd", _) | ("pushd", None) => state.shell.pushed_dirs.pop(),
        (_, Some("-")) => state.shell.variables.get("OLDPWD").map(|items| items.concat()),
        (_, None) => state.variable("HOME"),
        (_, Some(dir)) => Some(dir.into()),
    };
    let path = target.and_then(|target| state.path(&target));
    let exists = path.as_deref().is_some_and(|path| path.is_dir() || state.disk.git.has_made(path));
    if path.is_some() && !exists && state.disk.is_untouched() {
        state.succeeded = Truth::No;
        return;
    }
    state.succeeded = if exists { Truth::Yes } else { Truth::Unknown };
    if command == "pushd" {
        state.shell.pushed_dirs.push(here.clone());
    }
    state.set("OLDPWD", &here);
    state.set("PWD", path.as_deref().and_then(Path::to_str).unwrap_or(UNKNOWN));
}

fn read(options: &Options, state: &mut LineState) {
    let stdin = state.stdin.clone();
    let names = if options.operands.is_empty() { &["REPLY"][..] } else { &options.operands };
    let is_plain = !options.has("a d n N u")
        && state.shell.variables.get("IFS").is_none_or(|ifs| ifs.concat().is_empty());
    if !is_plain || known(&stdin).is_none() {
        for name in names.iter().copied().chain(options.value("a")) {
            state.set(name, derived_from([&stdin]));
        }
        state.succeeded = Truth::Unknown;
        return;
    }
    let (line, rest) = stdin.split_once('\n').unwrap_or((&stdin, ""));
    let mut left = line.trim();
    for (index, name) in names.iter().enumerate() {
        // The last name takes the rest of the line.
        let is_last = index + 1 == names.len();
        let (value, others) =
            if is_last { (left, "") } else { left.split_once([' ', '\t']).unwrap_or((left, "")) };
        state.set(name, value);
        left = others.trim_start();
    }
    state.succeeded = stdin.contains('\n').into();
    state.stdin = rest.into();
}

/// The outcome of `test`, for the forms that need nothing to run.
pub(super) fn test(words: &[&str], state: &LineState) -> Truth {
    let on_disk = |name: &str, holds: fn(&Path) -> bool| match state.path(name) {
        Some(path) if state.disk.is_untouched() => holds(&path).into(),
        _ => Truth::Unknown,
    };
    if words.iter().any(|word| known(word).is_none()) {
        return Truth::Unknown;
    }
    match *words {
        ["!", ref rest @ ..] if rest.len() < 4 => !test(rest, state),
        [left, "=" | "==", right] => (left == right).into(),
        [left, "!=", right] => (left != right).into(),
        ["-z", text] => text.is_empty().into(),
        ["-n", text] => (!text.is_empty()).into(),
        ["-e", name] => on_disk(name, Path::exists),
        ["-f", name] => on_disk(name, Path::is_file),
        ["-d", name] => on_disk(name, Path::is_dir),
        _ => Truth::Unknown,
    }
}

fn escapes(text: &str) -> String {
    text.replace("\\n", "\n").replace("\\t", "\t").replace("\\0", "\0")
}

/// Knows `%s`, and no other conversion.
fn printf(format: &str, values: &[&str]) -> Walked<String> {
    if format.len() * values.len() > super::MAX_LINE_BYTES {
        return Err(Halt::TooComplex);
    }
    let format = escapes(format);
    let pieces: Vec<_> = format.split("%s").collect();
    if pieces.iter().any(|piece| piece.contains(['%', '\\'])) {
        return Ok(derived_from([format.as_str()].iter().chain(values)).into());
    }
    let mut values = values.iter().peekable();
    let mut text = String::new();
    loop {
        text += pieces[0];
        for piece in &pieces[1..] {
            text += values.next().unwrap_or(&"");
            text += piece;
        }
        if pieces.len() == 1 || values.peek().is_none() {
            return Ok(text);
        }
    }
}
