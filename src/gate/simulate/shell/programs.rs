//! Programs: those that land, those that run another, and the rest.
//!
//! git, a forge's client and their kin go to their own simulations. Shells, `env`, `xargs` and `find`
//! are followed into the command that they run. Of any other program it is assumed that it may edit
//! files and prints something unknown. A script that is already on disk is never read.

use super::wrappers::{self, Inner, READERS, program_name};
use super::{States, Walker, with_unknown_status};
use crate::gate::simulate::doubt::{Doubt, Walked};
use crate::gate::simulate::options::{Options, is_among};
use crate::gate::simulate::state::LineState;
use crate::gate::simulate::truth::Truth;
use crate::gate::simulate::unknown::{SHELLS, SUSPECT, UNKNOWN, derived_from, is_landing_verb, known};
use crate::gate::simulate::{forge, gainsay, git, jj, tools};

impl Walker<'_> {
    /// Follows a program, in a state whose shell state is thrown away afterwards.
    pub(super) fn program(&mut self, argv: &[String], mut state: LineState) -> Walked<States> {
        let Some((path, args)) = argv.split_first() else { return Ok(vec![state]) };
        self.spend(argv.len() * 32)?;
        let name = program_name(path);
        state.succeeded = Truth::Unknown;
        if path.contains('/')
            && let Some(script) = state.written(path)
        {
            let interpreter = script.strip_prefix("#!").and_then(|rest| rest.lines().next());
            if interpreter
                .is_none_or(|line| line.split(' ').any(|word| is_among(&program_name(word), SHELLS)))
            {
                return self.new_shell(&script, argv, state);
            }
        }
        match name.as_str() {
            "git" => return self.git(args, state),
            "gt" | "gh" if tools::run(&name, args, self.repos, &mut state)? => {}
            // hub adds a few commands to git, and passes on the rest.
            "hub" if !args.first().is_some_and(|verb| is_among(verb, "api pr")) => {
                return self.git(args, state);
            }
            "jj" => jj::run(args, self.repos, &mut state)?,
            "gh" | "glab" | "hub" | "curl" => {
                forge::run(&name, args, self.repos, &mut state)?;
                state.disk.edited |= name == "curl";
                state.print(UNKNOWN);
            }
            "gainsay" => gainsay::run(args, self.repos, &mut state)?,
            "env" => return self.env(args, state),
            "xargs" => return self.xargs(args, state),
            "find" => return self.find(args, state),
            "parallel" => return self.parallel(argv, state),
            "cat" | "tee" => copy(&name, &Options::parse(args, "a|append"), &mut state),
            "mktemp" => state.print(&format!("/tmp/gainsay-imagined/{}\n", self.steps)),
            shell if is_among(shell, SHELLS) => return self.shell(argv, state),
            _ => return self.other(&name, argv, state),
        }
        Ok(vec![state])
    }

    fn git(&mut self, args: &[String], mut state: LineState) -> Walked<States> {
        match git::run(args, self.repos, &mut state)? {
            git::Then::Done => {}
            git::Then::Script(script, arguments) => return self.new_shell(&script, &arguments, state),
            git::Then::Extension(args) => {
                if !tools::run("git", &args, self.repos, &mut state)? {
                    state.disk.edited = true;
                    state.print(UNKNOWN);
                }
            }
        }
        Ok(vec![state])
    }

    fn other(&mut self, name: &str, argv: &[String], mut state: LineState) -> Walked<States> {
        let args = &argv[1..];
        let with = |program: &str, first: Option<&str>| -> Vec<String> {
            [program].into_iter().chain(first).map(Into::into).chain(args.iter().cloned()).collect()
        };
        if argv[0].contains(SUSPECT) {
            return Err(Doubt::Command.into());
        }
        if let Some(verb) = name.strip_prefix("git-") {
            return self.program(&with("git", Some(verb)), state);
        }
        // A program whose name is unknown is taken for the one that its arguments suit.
        if known(name).is_none() || name.contains(['*', '?']) {
            match args.first().map(String::as_str) {
                Some("accept" | "waive") => return self.program(&with("gainsay", None), state),
                Some("pr") => return self.program(&with("gh", None), state),
                Some(verb) if is_landing_verb(verb) || is_among(verb, "-C -c") => {
                    return self.program(&with("git", None), state);
                }
                _ => {}
            }
        }
        for inner in wrappers::inside(name, argv, &mut state) {
            match inner {
                Inner::Command(argv) => return self.deeper(|walker| walker.program(argv, state)),
                Inner::Script(script) => return self.new_shell(script, &argv[..1], state),
                Inner::Guess(argv) => {
                    self.deeper(|walker| walker.program(argv, state.clone()))?;
                }
                Inner::Suspect => return Err(Doubt::Command.into()),
            }
        }
        if name == "cargo"
            && args.iter().any(|word| word == "gainsay")
            && args.first().is_some_and(|verb| verb == "run")
        {
            gainsay::run(
                args.rsplit(|word| word == "--").next().unwrap_or_default(),
                self.repos,
                &mut state,
            )?;
        }
        if is_among(name, "cp mv")
            && let [.., from, to] = args
            && let Some(text) = state.written(from)
        {
            state.write(to, &text);
        }
        if state.stdout.is_some() {
            let files: Vec<_> =
                args.iter().filter_map(|word| state.written(word)).chain([state.stdin.clone()]).collect();
            self.spend(files.iter().map(|text| text.len()).sum())?;
            let inputs = args.iter().map(String::as_str).chain(files.iter().map(|text| &**text));
            state.print(if is_among(name, "base64 xxd rev") { SUSPECT } else { derived_from(inputs) });
        }
        state.disk.edited |= !is_among(name, READERS);
        Ok(vec![state])
    }

    /// `sh -c SCRIPT`, `sh FILE`, or a script on stdin.
    fn shell(&mut self, argv: &[String], mut state: LineState) -> Walked<States> {
        let args: Vec<_> =
            argv[1..].iter().map(|word| if word == "+o" { "-o".into() } else { word.clone() }).collect();
        let (options, rest) = Options::leading(&args, "c s n o= O= rcfile= init-file= version help");
        let rest = &rest[rest.iter().take_while(|word| word.starts_with('+')).count()..];
        let with_name = |arguments: &[String]| [&argv[..1], arguments].concat();
        match rest {
            _ if options.has("n version help") => Ok(vec![state]),
            [script] if options.has("c") => self.new_shell(script, &argv[..1], state),
            [script, arguments @ ..] if options.has("c") => self.new_shell(script, arguments, state),
            [file, ..] if !options.has("s") => {
                self.new_shell(&state.written(file).unwrap_or(UNKNOWN.into()), rest, state)
            }
            _ => self.new_shell(&std::mem::take(&mut state.stdin), &with_name(rest), state),
        }
    }

    /// A shell of its own, which inherits only what is exported.
    fn new_shell(&mut self, script: &str, arguments: &[String], mut state: LineState) -> Walked<States> {
        let shell = &mut state.shell;
        shell.variables.retain(|name, _| shell.exported.contains(name) || std::env::var_os(name).is_some());
        shell.functions.retain(|name, _| shell.exported.contains(name));
        shell.aliases.clear();
        shell.is_in_function = false;
        shell.arguments = arguments.into();
        self.subshell(state, |walker, state| walker.script(script, state))
    }

    fn env(&mut self, args: &[String], mut state: LineState) -> Walked<States> {
        let (options, mut rest) = Options::leading(args, "u|unset= C|chdir= S|split-string= P=");
        for name in options.values("unset") {
            state.shell.variables.insert(name.into(), Vec::new());
        }
        for dir in options.values("chdir") {
            state.enter(dir);
        }
        if let Some(line) = options.value("split-string") {
            return self.script(&format!("env {line} {}", shell_words::join(rest)), state);
        }
        while let [word, after @ ..] = rest {
            match word.split_once('=') {
                Some((name, value)) => state.export(name, value),
                None if word == "-" => {}
                None => break,
            }
            rest = after;
        }
        self.deeper(|walker| walker.call(rest, state))
    }

    fn xargs(&mut self, args: &[String], mut state: LineState) -> Walked<States> {
        const SPEC: &str =
            "I= i|replace? J= n|max-args= L|max-lines= P|max-procs= d|delimiter= a|arg-file= s= E= 0|null";
        let (options, command) = Options::leading(args, SPEC);
        let stdin = std::mem::take(&mut state.stdin);
        let placeholder = options.value("I").or(options.value("J")).or(options.value("replace"));
        let placeholder = placeholder.map(|given| if given.is_empty() { "{}" } else { given });
        let items: Vec<_> = match known(&stdin)
            .filter(|text| !options.has("delimiter arg-file max-lines") && !text.contains(['"', '\'', '\\']))
        {
            Some(text) if options.has("null") => text.split_terminator('\0').collect(),
            Some(text) if placeholder.is_some() => text.lines().map(str::trim).collect(),
            Some(text) => text.split_whitespace().collect(),
            None => vec![derived_from([&stdin])],
        };
        let most = options.value("max-args").and_then(|count| count.parse().ok()).unwrap_or(usize::MAX);
        let mut batches: Vec<_> = items.chunks(if placeholder.is_some() { 1 } else { most.max(1) }).collect();
        // With no input, the command still runs once.
        if batches.is_empty() {
            batches.push(&[]);
        }
        let mut states = vec![state];
        for batch in batches {
            let mut argv: Vec<_> = if command.is_empty() { vec!["echo".into()] } else { command.into() };
            match placeholder {
                Some(placeholder) => {
                    for word in &mut argv {
                        *word = word.replace(placeholder, &batch.concat());
                    }
                }
                None => argv.extend(batch.iter().map(|item| item.to_string())),
            }
            self.spend(argv.iter().map(String::len).sum())?;
            states = self.each(states, |walker, state| walker.deeper(|walker| walker.call(&argv, state)))?;
        }
        Ok(with_unknown_status(states))
    }

    /// GNU parallel runs a line with unknown words in it. With no line, its inputs are the commands.
    fn parallel(&mut self, argv: &[String], state: LineState) -> Walked<States> {
        let args = &argv[1..];
        let (_, operands) = Options::leading(args, "j|jobs= n= N=");
        let line = operands.split(|word| word.starts_with(":::")).next().unwrap_or_default().join(" ");
        let mut inputs = if line.is_empty() { args.to_vec() } else { Vec::new() };
        inputs.push(state.stdin.to_string());
        let marker = derived_from(inputs);
        self.new_shell(&format!("{} {marker}", line.replace("{}", marker)), &argv[..1], state)
    }

    fn find(&mut self, args: &[String], mut state: LineState) -> Walked<States> {
        state.print(UNKNOWN);
        state.disk.edited |= args.iter().any(|word| word == "-delete");
        for action in args.split(|word| word == ";" || word == "+") {
            let Some(at) = action.iter().position(|word| is_among(word, "-exec -execdir -ok -okdir")) else {
                continue;
            };
            let argv: Vec<_> = action[at + 1..].iter().map(|word| word.replace("{}", UNKNOWN)).collect();
            let mut inner = state.clone();
            if action[at].ends_with("dir") {
                inner.enter(UNKNOWN);
            }
            let after =
                self.subshell(inner, |walker, state| walker.deeper(|walker| walker.call(&argv, state)))?;
            state = after.into_iter().fold(state, LineState::blur);
        }
        Ok(vec![state])
    }
}

/// `cat` and `tee`.
fn copy(name: &str, options: &Options, state: &mut LineState) {
    let stdin = state.stdin.clone();
    if name == "tee" || options.operands.is_empty() {
        for file in &options.operands {
            if options.has("append") {
                state.append(file, &stdin);
            } else {
                state.write(file, &stdin);
            }
        }
        return state.print(&stdin);
    }
    let texts: Vec<_> =
        options.operands.iter().take(8).map(|file| state.written(file).unwrap_or(UNKNOWN.into())).collect();
    state.print(&texts.concat());
    if options.operands.len() > texts.len() {
        state.print(UNKNOWN);
    }
}
