//! Walks a shell line along every path that it could take, and runs none of it.

mod builtins;
mod compound;
mod programs;
mod words;
mod wrappers;

use std::rc::Rc;

use shuck_ast::{Assignment, AssignmentValue, BinaryOp, Command, DeclClause, DeclOperand};
use shuck_ast::{Redirect, RedirectKind, RedirectTarget, SimpleCommand, Stmt, StmtSeq, StmtTerminator};
use shuck_parser::parser::{Parser, ShellDialect};

use super::doubt::{Doubt, Stop, Walked};
use super::repos::Repos;
use super::unknown::{UNKNOWN, derived_from, mentions_landing};
use super::world::{Jump, World};

/// Past any of these, a line is judged by its words alone.
const MAX_LINE_BYTES: usize = 8 << 20;
const MAX_STEPS: usize = 20_000;
const MAX_DEPTH: usize = 400;
const MAX_TEXT_BYTES: usize = 32 << 20;
/// The parser's time grows much faster than the depth of `$(` and `${`.
const MAX_NESTING: usize = 24;
/// Past this many ways for a line to have gone, they are blurred into one.
const MAX_WORLDS: usize = 12;

type Worlds = Vec<World>;

pub fn walk(line: &str, world: World, repos: &Repos) -> Walked<()> {
    if line.len() > MAX_LINE_BYTES {
        return Err(Stop::TooComplex);
    }
    let mut walker =
        Walker { repos, source: "".into(), functions: Vec::new(), steps: 0, depth: 0, text_bytes: 0 };
    walker.subshell(world, |walker, world| walker.script(line, world)).map(drop)
}

struct Walker<'a> {
    repos: &'a Repos<'a>,
    /// The text that the syntax tree being walked points into.
    source: Rc<str>,
    functions: Vec<Rc<(Rc<str>, Stmt)>>,
    steps: usize,
    depth: usize,
    text_bytes: usize,
}

impl Walker<'_> {
    /// Reads `text` as bash, or else as zsh.
    fn script(&mut self, text: &str, world: World) -> Walked<Worlds> {
        self.spend(text.len())?;
        if nesting(text) > MAX_NESTING {
            return Err(Stop::TooComplex);
        }
        let mut parsed = Parser::new(text).parse();
        if parsed.is_err() {
            parsed = Some(Parser::with_dialect(text, ShellDialect::Zsh).parse())
                .filter(|zsh| zsh.is_ok())
                .unwrap_or(parsed);
        }
        // A shell runs what comes before a syntax error, and may read on where the parser cannot.
        let worlds = self.reading(text.into(), |walker| walker.sequence(&parsed.file.body, world))?;
        if parsed.is_err() && mentions_landing(text) {
            return Err(Doubt::Syntax.into());
        }
        Ok(worlds)
    }

    fn reading<T>(&mut self, source: Rc<str>, walk: impl FnOnce(&mut Self) -> Walked<T>) -> Walked<T> {
        let outer = std::mem::replace(&mut self.source, source);
        let walked = self.deeper(walk);
        self.source = outer;
        walked
    }

    fn deeper<T>(&mut self, walk: impl FnOnce(&mut Self) -> Walked<T>) -> Walked<T> {
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        if self.steps > MAX_STEPS || self.depth > MAX_DEPTH {
            return Err(Stop::TooComplex);
        }
        let walked = walk(self);
        self.depth -= 1;
        walked
    }

    fn spend(&mut self, bytes: usize) -> Walked<()> {
        self.text_bytes += bytes;
        if self.text_bytes > MAX_TEXT_BYTES { Err(Stop::TooComplex) } else { Ok(()) }
    }

    /// Takes one step in each world that is not on its way out of a loop, function or shell.
    fn each(
        &mut self,
        worlds: Worlds,
        mut step: impl FnMut(&mut Self, World) -> Walked<Worlds>,
    ) -> Walked<Worlds> {
        let mut after = Worlds::new();
        for world in worlds {
            for world in if world.jump.is_some() { vec![world] } else { step(self, world)? } {
                add(&mut after, world);
            }
        }
        Ok(if after.len() > MAX_WORLDS { vec![blur(after)] } else { after })
    }

    fn sequence(&mut self, statements: &StmtSeq, world: World) -> Walked<Worlds> {
        statements.iter().try_fold(vec![world], |worlds, next| {
            self.each(worlds, |walker, world| walker.statement(next, world))
        })
    }

    /// Only what `walk` prints, and does to the disk, outlasts it.
    fn subshell(
        &mut self,
        mut world: World,
        walk: impl FnOnce(&mut Self, World) -> Walked<Worlds>,
    ) -> Walked<Worlds> {
        let shell = world.shell.clone();
        world.shell.traps.clear();
        world.shell.loops = 0;
        let mut worlds = walk(self, world)?;
        worlds.iter_mut().for_each(|world| world.jump = None);
        let worlds = self.each(worlds, |walker, mut world| {
            match Vec::from_iter(std::mem::take(&mut world.shell.traps).into_values()).join("\n") {
                traps if traps.is_empty() => Ok(vec![world]),
                traps => Ok(walker
                    .script(&traps, world)?
                    .into_iter()
                    .map(|world| World { succeeded: None, ..world })
                    .collect()),
            }
        })?;
        Ok(worlds.into_iter().map(|world| World { shell: shell.clone(), jump: None, ..world }).collect())
    }

    /// What `walk` would print in a subshell.
    fn capture(
        &mut self,
        world: &mut World,
        walk: impl FnOnce(&mut Self, World) -> Walked<Worlds>,
    ) -> Walked<String> {
        let outer = world.stdout.replace(String::new());
        *world = blur(self.subshell(std::mem::take(world), walk)?);
        let printed = std::mem::replace(&mut world.stdout, outer).unwrap_or_default();
        self.spend(printed.len())?;
        Ok(printed)
    }

    fn statement(&mut self, statement: &Stmt, mut world: World) -> Walked<Worlds> {
        let (stdin, file) = self.redirects(&statement.redirects, &mut world)?;
        let outer_stdin = stdin.map(|stdin| std::mem::replace(&mut world.stdin, stdin));
        let outer_stdout = file.as_ref().map(|_| world.stdout.replace(String::new()));
        let is_background = matches!(statement.terminator, Some(StmtTerminator::Background(_)));
        let mut worlds = self.deeper(|walker| {
            if is_background {
                walker.subshell(world, |walker, world| walker.command(&statement.command, world))
            } else {
                walker.command(&statement.command, world)
            }
        })?;
        for world in &mut worlds {
            if let (Some(file), Some(outer)) = (&file, &outer_stdout) {
                let printed = std::mem::replace(&mut world.stdout, outer.clone()).unwrap_or_default();
                world.write(file, &printed, true);
                self.spend(world.written(file).map_or(0, |text| text.len()))?;
            }
            world.stdin = outer_stdin.clone().unwrap_or(world.stdin.clone());
            world.succeeded =
                if is_background { Some(true) } else { world.succeeded.map(|ok| ok != statement.negated) };
        }
        Ok(worlds)
    }

    /// The new stdin, and the file that takes stdout.
    fn redirects(
        &mut self,
        redirects: &[Redirect],
        world: &mut World,
    ) -> Walked<(Option<Rc<str>>, Option<String>)> {
        let mut stdin = None;
        let mut file = None;
        for redirect in redirects {
            let text = match &redirect.target {
                RedirectTarget::Heredoc(heredoc) => self.heredoc(&heredoc.body, world)?,
                RedirectTarget::Word(word) => self.text(word, world)?,
            };
            let is_stdout = matches!(redirect.fd, None | Some(1));
            match redirect.kind {
                RedirectKind::HereDoc | RedirectKind::HereDocStrip => stdin = Some(text.into()),
                RedirectKind::HereString => stdin = Some(format!("{text}\n").into()),
                RedirectKind::Input | RedirectKind::ReadWrite => {
                    stdin = world.written(&text).or(Some(UNKNOWN.into()))
                }
                RedirectKind::DupOutput if is_stdout => file = Some("/dev/null".into()),
                RedirectKind::DupOutput | RedirectKind::DupInput => {}
                kind => {
                    world.write(&text, if is_stdout { "" } else { UNKNOWN }, kind == RedirectKind::Append);
                    file = if is_stdout { Some(text) } else { file };
                }
            }
        }
        Ok((stdin, file))
    }

    fn command(&mut self, command: &Command, mut world: World) -> Walked<Worlds> {
        match command {
            Command::Simple(simple) => return self.simple(simple, world),
            Command::Compound(compound) => return self.compound(compound, world),
            Command::Binary(pair) if matches!(pair.op, BinaryOp::And | BinaryOp::Or) => {
                let left = self.statement(&pair.left, world)?;
                let right = |walker: &mut Self, world| walker.statement(&pair.right, world);
                return self.branch(left, pair.op == BinaryOp::And, right, |_, world| Ok(vec![world]));
            }
            Command::Binary(pipe) => {
                let piped = self.capture(&mut world, |walker, world| walker.statement(&pipe.left, world))?;
                let stdin = std::mem::replace(&mut world.stdin, piped.into());
                let first = world.succeeded;
                let worlds = self.subshell(world, |walker, world| walker.statement(&pipe.right, world))?;
                // With `pipefail`, either side decides.
                let after = |world: World| World {
                    stdin: stdin.clone(),
                    succeeded: world.succeeded.filter(|_| first == Some(true)),
                    ..world
                };
                return Ok(worlds.into_iter().map(after).collect());
            }
            Command::AnonymousFunction(function) => {
                let mut argv = vec![String::new()];
                argv.extend(self.fields(&function.args, &mut world)?);
                return self.function(&(self.source.clone(), (*function.body).clone()), &argv, world);
            }
            Command::Function(function) => {
                world
                    .shell
                    .functions
                    .extend(function.static_names().map(|name| (name.to_string(), self.functions.len())));
                self.functions.push(Rc::new((self.source.clone(), (*function.body).clone())));
            }
            Command::Decl(declaration) => self.declare(declaration, &mut world)?,
            Command::Builtin(builtin) => return self.jump(builtin, world),
        }
        Ok(vec![World { succeeded: Some(true), ..world }])
    }

    /// Goes on with `then` where the last command's success may be `wanted`, and with `otherwise` where it may not.
    fn branch(
        &mut self,
        worlds: Worlds,
        wanted: bool,
        mut then: impl FnMut(&mut Self, World) -> Walked<Worlds>,
        mut otherwise: impl FnMut(&mut Self, World) -> Walked<Worlds>,
    ) -> Walked<Worlds> {
        self.each(worlds, |walker, world| {
            let mut worlds = Worlds::new();
            if world.succeeded != Some(!wanted) {
                worlds = then(walker, World { succeeded: Some(wanted), ..world.clone() })?;
            }
            if world.succeeded != Some(wanted) {
                worlds.extend(otherwise(walker, World { succeeded: Some(!wanted), ..world })?);
            }
            Ok(worlds)
        })
    }

    fn simple(&mut self, command: &SimpleCommand, mut world: World) -> Walked<Worlds> {
        let mut argv = self.fields(std::slice::from_ref(&command.name), &mut world)?;
        argv.extend(self.fields(&command.args, &mut world)?);
        let names = command.assignments.iter().map(|assignment| assignment.target.name.to_string());
        let before: Vec<_> = names.map(|name| (world.shell.variables.get(&name).cloned(), name)).collect();
        for assignment in &command.assignments {
            self.assign(assignment, !argv.is_empty(), &mut world)?;
        }
        let Some(name) = argv.first() else { return Ok(vec![World { succeeded: None, ..world }]) };
        let mut worlds = if let Some(alias) = world.shell.aliases.remove(name) {
            let mut worlds = self.script(&format!("{alias} {}", shell_words::join(&argv[1..])), world)?;
            worlds.iter_mut().for_each(|world| drop(world.shell.aliases.insert(name.clone(), alias.clone())));
            worlds
        } else if let Some(&index) = world.shell.functions.get(name) {
            self.function(&self.functions[index].clone(), &argv, world)?
        } else {
            self.call(&argv, world)?
        };
        // Assignments before a command last only as long as it does.
        for world in &mut worlds {
            for (value, name) in before.iter().cloned() {
                match value {
                    Some(value) => world.shell.variables.insert(name, value),
                    None => world.shell.variables.remove(&name),
                };
            }
        }
        Ok(worlds)
    }

    fn function(
        &mut self,
        (source, body): &(Rc<str>, Stmt),
        argv: &[String],
        mut world: World,
    ) -> Walked<Worlds> {
        let arguments = std::mem::replace(&mut world.shell.arguments, argv.into());
        let place = (
            std::mem::take(&mut world.shell.loops),
            std::mem::replace(&mut world.shell.is_in_function, true),
        );
        let outer_locals = std::mem::take(&mut world.shell.shadowed);
        let mut worlds = self.reading(source.clone(), |walker| walker.statement(body, world))?;
        for world in &mut worlds {
            world.shell.arguments = arguments.clone();
            (world.shell.loops, world.shell.is_in_function) = place;
            world.shell.variables.extend(std::mem::replace(&mut world.shell.shadowed, outer_locals.clone()));
            world.jump = world.jump.filter(|jump| *jump == Jump::Exit);
        }
        Ok(worlds)
    }

    /// `export`, `local` and their kin.
    fn declare(&mut self, declaration: &DeclClause, world: &mut World) -> Walked<()> {
        let mut export = declaration.variant == "export";
        for operand in &declaration.operands {
            match operand {
                DeclOperand::Assignment(assignment) => {
                    let name = assignment.target.name.as_str();
                    if declaration.variant == "local" && !world.shell.shadowed.contains_key(name) {
                        world.shell.shadowed.insert(name.into(), world.items(name).unwrap_or_default());
                    }
                    self.assign(assignment, export, world)?;
                }
                DeclOperand::Name(variable) => {
                    world.shell.exported.extend(export.then(|| variable.name.to_string()))
                }
                DeclOperand::Flag(word) => export |= self.text(word, world)?.contains('x'),
                DeclOperand::Dynamic(word) => {
                    if let Some((name, value)) = self.text(word, world)?.split_once('=') {
                        world.export(name, value);
                    }
                }
            }
        }
        Ok(())
    }

    fn assign(&mut self, assignment: &Assignment, export: bool, world: &mut World) -> Walked<()> {
        let name = assignment.target.name.as_str();
        let mut items = if assignment.append { world.items(name).unwrap_or_default() } else { Vec::new() };
        match &assignment.value {
            AssignmentValue::Scalar(word) => items = vec![items.concat() + &self.text(word, world)?],
            AssignmentValue::Compound(array) => {
                for element in &array.elements {
                    items.extend(self.fields(std::slice::from_ref(&element.value().word), world)?);
                }
            }
        }
        if assignment.target.subscript.is_some() {
            items = vec![derived_from(world.items(name).into_iter().flatten().chain(items)).into()];
        }
        self.spend(items.iter().map(|item| item.len() + 32).sum())?;
        world.shell.variables.insert(name.into(), items);
        if export {
            world.shell.exported.insert(name.into());
        }
        Ok(())
    }
}

/// Roughly how deep the expansions in `text` go. Any closing bracket ends one, so that prose does not add up.
fn nesting(text: &str) -> usize {
    let depths = text.as_bytes().windows(2).scan(0_usize, |depth, pair| {
        *depth = match pair {
            [b'$', b'(' | b'{'] | [b'<' | b'>', b'('] => *depth + 1,
            [_, b')' | b'}'] => depth.saturating_sub(1),
            _ => *depth,
        };
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// Adds a world, unless one that differs at most in its status is there already.
fn add(worlds: &mut Worlds, world: World) {
    let is_alike = |other: &&mut World| {
        (other.jump, &other.shell, &other.disk, &other.stdin, &other.stdout)
            == (world.jump, &world.shell, &world.disk, &world.stdin, &world.stdout)
    };
    match worlds.iter_mut().find(is_alike) {
        Some(alike) if alike.succeeded != world.succeeded => alike.succeeded = None,
        Some(_) => {}
        None => worlds.push(world),
    }
}

fn blur(worlds: Worlds) -> World {
    worlds.into_iter().reduce(World::blur).expect("every walk leads to a world")
}
