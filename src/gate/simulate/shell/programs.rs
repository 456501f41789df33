//! Programs: those that land, those that run another, and the rest.

use super::wrappers::{self, Inner, READERS, program_name};
use super::{Walker, Worlds};
use crate::gate::simulate::doubt::{Doubt, Walked};
use crate::gate::simulate::options::{Options, is_among};
use crate::gate::simulate::unknown::{SHELLS, SUSPECT, UNKNOWN, derived_from, is_landing_verb, known};
use crate::gate::simulate::world::World;
use crate::gate::simulate::{forge, gainsay, git, jj, tools};

impl Walker<'_> {
    /// Follows a program, in a world whose shell state is thrown away afterwards.
    pub(super) fn program(&mut self, argv: &[String], mut world: World) -> Walked<Worlds> {
        let Some((path, args)) = argv.split_first() else { return Ok(vec![world]) };
        self.spend(argv.len() * 32)?;
        let name = program_name(path);
        world.succeeded = None;
        if let Some(script) = world.written(path).filter(|_| path.contains('/')) {
            let interpreter = script.strip_prefix("#!").and_then(|rest| rest.lines().next());
            if interpreter
                .is_none_or(|line| line.split(' ').any(|word| is_among(&program_name(word), SHELLS)))
            {
                return self.new_shell(&script, argv, world);
            }
        }
        match name.as_str() {
            "git" => return self.git(args, world),
            "gt" | "gh" if tools::run(&name, args, self.repos, &mut world)? => {}
            // hub adds a few commands to git, and passes on the rest.
            "hub" if !args.first().is_some_and(|verb| is_among(verb, "api pr")) => {
                return self.git(args, world);
            }
            "jj" => jj::run(args, self.repos, &mut world)?,
            "gh" | "glab" | "hub" | "curl" => {
                forge::run(&name, args, self.repos, &mut world)?;
                world.disk.edited |= name == "curl";
                world.print(UNKNOWN);
            }
            "gainsay" => gainsay::run(args, self.repos, &mut world)?,
            "env" => return self.env(args, world),
            "xargs" => return self.xargs(args, world),
            "find" => return self.find(args, world),
            "parallel" => {
                let command =
                    Options::leading(args, "j|jobs= n= N=").1.split(|word| word.starts_with(":::")).next();
                let line = command.unwrap_or_default().join(" ");
                let marker = derived_from(
                    args.iter().map(String::as_str).filter(|_| line.is_empty()).chain([&*world.stdin]),
                );
                return self.new_shell(
                    &format!("{} {marker}", line.replace("{}", marker)),
                    &argv[..1],
                    world,
                );
            }
            "cat" | "tee" => copy(&name, &Options::parse(args, "a|append"), &mut world),
            "mktemp" => world.print(&format!("/tmp/gainsay-imagined/{}\n", self.steps)),
            shell if is_among(shell, SHELLS) => return self.shell(argv, world),
            _ => return self.other(&name, argv, world),
        }
        Ok(vec![world])
    }

    fn git(&mut self, args: &[String], mut world: World) -> Walked<Worlds> {
        match git::run(args, self.repos, &mut world)? {
            git::Then::Done => {}
            git::Then::Script(script, arguments) => return self.new_shell(&script, &arguments, world),
            git::Then::Extension(args) => {
                if !tools::run("git", &args, self.repos, &mut world)? {
                    world.disk.edited = true;
                    world.print(UNKNOWN);
                }
            }
        }
        Ok(vec![world])
    }

    fn other(&mut self, name: &str, argv: &[String], mut world: World) -> Walked<Worlds> {
        let args = &argv[1..];
        let with = |program: &str, first: Option<&str>| -> Vec<String> {
            [program].into_iter().chain(first).map(Into::into).chain(args.iter().cloned()).collect()
        };
        if argv[0].contains(SUSPECT) {
            return Err(Doubt::Command.into());
        }
        if let Some(verb) = name.strip_prefix("git-") {
            return self.program(&with("git", Some(verb)), world);
        }
        // A program whose name is unknown is taken for the one that its arguments suit.
        match args.first().filter(|_| known(name).is_none() || name.contains(['*', '?'])).map(String::as_str)
        {
            Some("accept" | "waive") => return self.program(&with("gainsay", None), world),
            Some("pr") => return self.program(&with("gh", None), world),
            Some(verb) if is_landing_verb(verb) || is_among(verb, "-C -c") => {
                return self.program(&with("git", None), world);
            }
            _ => {}
        }
        for inner in wrappers::inside(name, argv, &mut world) {
            match inner {
                Inner::Command(argv) => return self.deeper(|walker| walker.program(argv, world)),
                Inner::Script(script) => return self.new_shell(script, &argv[..1], world),
                Inner::Guess(argv) => drop(self.deeper(|walker| walker.program(argv, world.clone()))?),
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
                &mut world,
            )?;
        }
        if let (true, [.., from, to]) = (is_among(name, "cp mv"), args)
            && let Some(text) = world.written(from)
        {
            world.write(to, &text, false);
        }
        if world.stdout.is_some() {
            let files: Vec<_> =
                args.iter().filter_map(|word| world.written(word)).chain([world.stdin.clone()]).collect();
            self.spend(files.iter().map(|text| text.len()).sum())?;
            let inputs = args.iter().map(String::as_str).chain(files.iter().map(|text| &**text));
            world.print(if is_among(name, "base64 xxd rev") { SUSPECT } else { derived_from(inputs) });
        }
        world.disk.edited |= !is_among(name, READERS);
        Ok(vec![world])
    }

    /// `sh -c SCRIPT`, `sh FILE`, or a script on stdin.
    fn shell(&mut self, argv: &[String], mut world: World) -> Walked<Worlds> {
        let args: Vec<_> =
            argv[1..].iter().map(|word| if word == "+o" { "-o".into() } else { word.clone() }).collect();
        let (options, rest) = Options::leading(&args, "c s n o= O= rcfile= init-file= version help");
        let rest = &rest[rest.iter().take_while(|word| word.starts_with('+')).count()..];
        let with_name = |arguments: &[String]| [&argv[..1], arguments].concat();
        match rest {
            _ if options.has("n version help") => Ok(vec![world]),
            [script] if options.has("c") => self.new_shell(script, &argv[..1], world),
            [script, arguments @ ..] if options.has("c") => self.new_shell(script, arguments, world),
            [file, ..] if !options.has("s") => {
                self.new_shell(&world.written(file).unwrap_or(UNKNOWN.into()), rest, world)
            }
            _ => self.new_shell(&std::mem::take(&mut world.stdin), &with_name(rest), world),
        }
    }

    /// A shell of its own, which inherits only what is exported.
    fn new_shell(&mut self, script: &str, arguments: &[String], mut world: World) -> Walked<Worlds> {
        let shell = &mut world.shell;
        shell.variables.retain(|name, _| shell.exported.contains(name) || std::env::var_os(name).is_some());
        shell.functions.retain(|name, _| shell.exported.contains(name));
        shell.aliases.clear();
        shell.is_in_function = false;
        shell.arguments = arguments.into();
        self.subshell(world, |walker, world| walker.script(script, world))
    }

    fn env(&mut self, args: &[String], mut world: World) -> Walked<Worlds> {
        let (options, mut rest) = Options::leading(args, "u|unset= C|chdir= S|split-string= P=");
        options.values("unset").for_each(|name| drop(world.shell.variables.insert(name.into(), Vec::new())));
        options.values("chdir").for_each(|dir| world.enter(dir));
        if let Some(line) = options.value("split-string") {
            return self.script(&format!("env {line} {}", shell_words::join(rest)), world);
        }
        while let Some((name, value)) =
            rest.first().and_then(|word| word.split_once('=').or((word == "-").then_some(("-", ""))))
        {
            world.export(name, value);
            rest = &rest[1..];
        }
        self.deeper(|walker| walker.call(rest, world))
    }

    fn xargs(&mut self, args: &[String], mut world: World) -> Walked<Worlds> {
        const SPEC: &str =
            "I= i|replace? J= n|max-args= L|max-lines= P|max-procs= d|delimiter= a|arg-file= s= E= 0|null";
        let (options, command) = Options::leading(args, SPEC);
        let stdin = std::mem::take(&mut world.stdin);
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
        let batches = items.chunks(if placeholder.is_some() { 1 } else { most.max(1) });
        let mut worlds = vec![world];
        for batch in batches.chain(items.is_empty().then_some(&[][..])) {
            let mut argv: Vec<_> = if command.is_empty() { vec!["echo".into()] } else { command.into() };
            match placeholder {
                Some(placeholder) => {
                    argv.iter_mut().for_each(|word| *word = word.replace(placeholder, &batch.concat()))
                }
                None => argv.extend(batch.iter().map(|item| item.to_string())),
            }
            self.spend(argv.iter().map(String::len).sum())?;
            worlds = self.each(worlds, |walker, world| walker.deeper(|walker| walker.call(&argv, world)))?;
        }
        Ok(worlds.into_iter().map(|world| World { succeeded: None, ..world }).collect())
    }

    fn find(&mut self, args: &[String], mut world: World) -> Walked<Worlds> {
        world.print(UNKNOWN);
        world.disk.edited |= args.iter().any(|word| word == "-delete");
        for action in args.split(|word| word == ";" || word == "+") {
            let Some(at) = action.iter().position(|word| is_among(word, "-exec -execdir -ok -okdir")) else {
                continue;
            };
            let argv: Vec<_> = action[at + 1..].iter().map(|word| word.replace("{}", UNKNOWN)).collect();
            let mut inner = world.clone();
            if action[at].ends_with("dir") {
                inner.enter(UNKNOWN);
            }
            let after =
                self.subshell(inner, |walker, world| walker.deeper(|walker| walker.call(&argv, world)))?;
            world = after.into_iter().fold(world, World::blur);
        }
        Ok(vec![world])
    }
}

/// `cat` and `tee`.
fn copy(name: &str, options: &Options, world: &mut World) {
    let stdin = world.stdin.clone();
    if name == "tee" || options.operands.is_empty() {
        options.operands.iter().for_each(|file| world.write(file, &stdin, options.has("append")));
        return world.print(&stdin);
    }
    let texts: Vec<_> =
        options.operands.iter().take(8).map(|file| world.written(file).unwrap_or(UNKNOWN.into())).collect();
    world.print(&texts.concat());
    if options.operands.len() > texts.len() {
        world.print(UNKNOWN);
    }
}
