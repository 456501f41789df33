//! Commands that change the shell itself, or whose output a later command may use.

use std::path::Path;

use super::{Walker, Worlds};
use crate::gate::simulate::doubt::{Stop, Walked};
use crate::gate::simulate::options::Options;
use crate::gate::simulate::unknown::{UNKNOWN, derived_from, known};
use crate::gate::simulate::world::World;

impl Walker<'_> {
    /// Follows a command that is neither an alias nor a function.
    pub(super) fn call(&mut self, argv: &[String], mut world: World) -> Walked<Worlds> {
        let Some((name, args)) = argv.split_first() else { return Ok(vec![world]) };
        let words: Vec<_> = args.iter().map(String::as_str).collect();
        world.succeeded = Some(true);
        match (name.as_str(), &words[..]) {
            ("command" | "type", ["-v" | "-p" | "-P", program]) | ("which", [program]) => {
                world.print(&format!("{program}\n"));
                world.succeeded = None;
            }
            ("command", ["-v" | "-V", ..]) => world.succeeded = None,
            ("command" | "builtin" | "noglob" | "nocorrect" | "exec", _) => {
                return self.deeper(|walker| walker.call(Options::leading(args, "a=").1, world));
            }
            ("eval", _) => return self.script(words.join(" ").trim_start_matches("-- "), world),
            ("source" | ".", [file, ..]) => {
                let Some(script) = world.written(file) else {
                    return Ok(vec![World { succeeded: None, ..world }]);
                };
                let body = format!("{{ {script}\n}}");
                return self
                    .script(&format!("sourced() {body}\nsourced {}", shell_words::join(&words[1..])), world);
            }
            ("trap", ["--", script, signals @ ..] | [script, signals @ ..]) => {
                let script = if *script == "-" { "" } else { script };
                world.shell.traps.extend(signals.iter().map(|signal| (signal.to_string(), script.into())));
            }
            ("dirname" | "basename", [path])
                if known(path).is_some()
                    && let Some((parent, last)) = path.rsplit_once('/')
                    && !last.is_empty()
                    && !parent.is_empty() =>
            {
                world.print(&format!("{}\n", if name == "dirname" { parent } else { last }));
            }
            ("alias", _) => {
                let pairs = words.iter().filter_map(|word| word.split_once('='));
                world.shell.aliases.extend(pairs.map(|(name, text)| (name.into(), text.into())));
            }
            ("cd" | "pushd" | "popd", _) => change_dir(name, Options::parse(args, "").operand(0), &mut world),
            ("set", [first, ..]) if words.contains(&"--") || !first.starts_with(['-', '+']) => {
                let start = words.iter().position(|word| *word == "--").map_or(0, |dashes| dashes + 1);
                world.shell.arguments.splice(1.., args[start..].iter().cloned());
            }
            ("shift", _) => {
                let count = words.first().and_then(|count| count.parse().ok()).unwrap_or(1);
                world.succeeded = Some(count < world.shell.arguments.len());
                world.shell.arguments.drain(1..=count.min(world.shell.arguments.len() - 1));
            }
            ("unset", _) => {
                for name in args {
                    world.shell.functions.remove(name);
                    world.shell.variables.insert(name.clone(), Vec::new());
                }
            }
            ("read", _) => read(&Options::parse(args, "a= d= n= N= p= t= u="), &mut world),
            ("mapfile" | "readarray" | "getopts" | "let", _) => {
                let marker = derived_from([&world.stdin]);
                words
                    .iter()
                    .for_each(|word| world.set(word.split(['=', '+']).next().unwrap_or(word), marker));
                world.succeeded = None;
            }
            ("echo", _) => {
                let is_flag = |word: &&&str| {
                    word.strip_prefix('-')
                        .is_some_and(|flags| flags.chars().all(|c| "neE".contains(c)) && !flags.is_empty())
                };
                let (flags, text) = words.split_at(words.iter().take_while(is_flag).count());
                // zsh and dash always read escapes.
                world.print(&escapes(&text.join(" ")));
                world.print(if flags.concat().contains('n') { "" } else { "\n" });
            }
            ("printf", ["-v", name, format, values @ ..]) => world.set(name, &printf(format, values)?),
            ("printf", ["--", format, values @ ..] | [format, values @ ..]) => {
                world.print(&printf(format, values)?)
            }
            ("pwd", _) => world.print(&format!("{}\n", world.dir())),
            ("test", words) | ("[", [words @ .., "]"]) => world.succeeded = test(words, &world),
            ("true" | ":" | "set" | "shopt" | "trap", _) => {}
            ("false", _) => world.succeeded = Some(false),
            _ => return self.subshell(world, |walker, world| walker.program(argv, world)),
        }
        self.spend(world.stdout.as_ref().map_or(0, |stdout| stdout.len() / 16))?;
        Ok(vec![world])
    }
}

fn change_dir(command: &str, operand: Option<&str>, world: &mut World) {
    let here = world.dir();
    let target = match (command, operand) {
        ("popd", _) | ("pushd", None) => world.shell.pushed_dirs.pop(),
        (_, Some("-")) => world.shell.variables.get("OLDPWD").map(|items| items.concat()),
        (_, None) => world.variable("HOME"),
        (_, Some(dir)) => Some(dir.into()),
    };
    let path = target.and_then(|target| world.path(&target));
    let exists = path.as_deref().is_some_and(|path| path.is_dir() || world.disk.git.has_made(path));
    if path.is_some() && !exists && world.disk.is_untouched() {
        world.succeeded = Some(false);
        return;
    }
    world.succeeded = exists.then_some(true);
    if command == "pushd" {
        world.shell.pushed_dirs.push(here.clone());
    }
    world.set("OLDPWD", &here);
    world.set("PWD", path.as_deref().and_then(Path::to_str).unwrap_or(UNKNOWN));
}

fn read(options: &Options, world: &mut World) {
    let stdin = world.stdin.clone();
    let names = if options.operands.is_empty() { &["REPLY"][..] } else { &options.operands };
    let is_plain = !options.has("a d n N u")
        && world.shell.variables.get("IFS").is_none_or(|ifs| ifs.concat().is_empty());
    let Some(stdin) = known(&stdin).filter(|_| is_plain) else {
        names
            .iter()
            .copied()
            .chain(options.value("a"))
            .for_each(|name| world.set(name, derived_from([&stdin])));
        world.succeeded = None;
        return;
    };
    let (line, rest) = stdin.split_once('\n').unwrap_or((stdin, ""));
    let mut left = line.trim();
    for (index, name) in names.iter().enumerate() {
        let (value, others) =
            left.split_once([' ', '\t']).filter(|_| index + 1 < names.len()).unwrap_or((left, ""));
        world.set(name, value);
        left = others.trim_start();
    }
    world.succeeded = Some(stdin.contains('\n'));
    world.stdin = rest.into();
}

/// The outcome of `test`, for the forms that need nothing to run.
pub(super) fn test(words: &[&str], world: &World) -> Option<bool> {
    let on_disk = |name: &str| world.path(name).filter(|_| world.disk.is_untouched());
    match *words {
        ["!", ref rest @ ..] if rest.len() < 4 => test(rest, world).map(|holds| !holds),
        [left, "=" | "==", right] => Some(known(left)? == known(right)?),
        [left, "!=", right] => Some(known(left)? != known(right)?),
        ["-z", text] => Some(known(text)?.is_empty()),
        ["-n", text] => Some(!known(text)?.is_empty()),
        ["-e", name] => Some(on_disk(name)?.exists()),
        ["-f", name] => Some(on_disk(name)?.is_file()),
        ["-d", name] => Some(on_disk(name)?.is_dir()),
        _ => None,
    }
}

fn escapes(text: &str) -> String {
    text.replace("\\n", "\n").replace("\\t", "\t").replace("\\0", "\0")
}

/// Knows `%s`, and no other conversion.
fn printf(format: &str, values: &[&str]) -> Walked<String> {
    if format.len() * values.len() > super::MAX_LINE_BYTES {
        return Err(Stop::TooComplex);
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
        pieces[1..].iter().for_each(|piece| text.extend([values.next().unwrap_or(&""), *piece]));
        if pieces.len() == 1 || values.peek().is_none() {
            return Ok(text);
        }
    }
}
