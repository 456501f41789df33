//! Walks a shell line along every path that it could take, and runs none of it.
//!
//! Each step takes a state and returns all the states that it could lead to. This file follows
//! statements, pipes, functions and assignments. `compound` adds conditions and loops, `words`
//! expansion, `builtins` the shell's own commands, and `programs` the rest. Steps, depth and text are
//! all counted, so that no line can make the walk slow.

mod builtins;
mod compound;
mod programs;
mod words;
mod wrappers;

use std::rc::Rc;

use shuck_ast::{
    Assignment, AssignmentValue, BinaryOp, Command, DeclClause, DeclOperand, Redirect, RedirectKind,
    RedirectTarget, SimpleCommand, Stmt, StmtSeq, StmtTerminator,
};
use shuck_parser::parser::{Parser, ShellDialect};

use super::doubt::{Doubt, Halt, Walked};
use super::repos::Repos;
use super::state::{Jump, LineState};
use super::truth::Truth;
use super::unknown::{UNKNOWN, derived_from, mentions_landing};

/// Past any of these, a line is judged by its words alone.
const MAX_LINE_BYTES: usize = 8 << 20;
const MAX_STEPS: usize = 20_000;
const MAX_DEPTH: usize = 400;
const MAX_TEXT_BYTES: usize = 32 << 20;
/// The parser's time grows much faster than the depth of `$(` and `${`.
const MAX_NESTING: usize = 24;
/// Past this many ways for a line to have gone, they are blurred into one.
const MAX_STATES: usize = 12;

type States = Vec<LineState>;

pub fn walk(line: &str, state: LineState, repos: &Repos) -> Walked<()> {
    if line.len() > MAX_LINE_BYTES {
        return Err(Halt::TooComplex);
    }
    let mut walker =
        Walker { repos, source: "".into(), functions: Vec::new(), steps: 0, depth: 0, text_bytes: 0 };
    walker.subshell(state, |walker, state| walker.script(line, state)).map(drop)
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
    fn script(&mut self, text: &str, state: LineState) -> Walked<States> {
        self.spend(text.len())?;
        if nesting(text) > MAX_NESTING {
            return Err(Halt::TooComplex);
        }
        let mut parsed = Parser::new(text).parse();
        if parsed.is_err() {
            let as_zsh = Parser::with_dialect(text, ShellDialect::Zsh).parse();
            if as_zsh.is_ok() {
                parsed = as_zsh;
            }
        }
        // A shell runs what comes before a syntax error, and may read on where the parser cannot.
        let states = self.reading(text.into(), |walker| walker.sequence(&parsed.file.body, state))?;
        if parsed.is_err() && mentions_landing(text) {
            return Err(Doubt::Syntax.into());
        }
        Ok(states)
    }

    /// Walks a syntax tree that points into `source`.
    fn reading<T>(&mut self, source: Rc<str>, walk: impl FnOnce(&mut Self) -> Walked<T>) -> Walked<T> {
        let outer = std::mem::replace(&mut self.source, source);
        let walked = self.deeper(walk);
        self.source = outer;
        walked
    }

    /// Counts one step, and one level of depth while it lasts.
    fn deeper<T>(&mut self, walk: impl FnOnce(&mut Self) -> Walked<T>) -> Walked<T> {
        self.steps += 1;
        self.depth += 1;
        if self.steps > MAX_STEPS || self.depth > MAX_DEPTH {
            return Err(Halt::TooComplex);
        }
        let walked = walk(self);
        self.depth -= 1;
        walked
    }

    /// Counts text that the walk has made.
    fn spend(&mut self, bytes: usize) -> Walked<()> {
        self.text_bytes += bytes;
        if self.text_bytes > MAX_TEXT_BYTES { Err(Halt::TooComplex) } else { Ok(()) }
    }

    /// Takes one step in each state that is not on its way out of a loop, function or shell.
    fn each(
        &mut self,
        states: States,
        mut step: impl FnMut(&mut Self, LineState) -> Walked<States>,
    ) -> Walked<States> {
        let mut after = States::new();
        for state in states {
            for state in if state.jump.is_some() { vec![state] } else { step(self, state)? } {
                add(&mut after, state);
            }
        }
        Ok(if after.len() > MAX_STATES { vec![blur(after)] } else { after })
    }

    fn sequence(&mut self, statements: &StmtSeq, state: LineState) -> Walked<States> {
        statements.iter().try_fold(vec![state], |states, next| {
            self.each(states, |walker, state| walker.statement(next, state))
        })
    }

    /// Only what `walk` prints, and does to the disk, outlasts it.
    fn subshell(
        &mut self,
        mut state: LineState,
        walk: impl FnOnce(&mut Self, LineState) -> Walked<States>,
    ) -> Walked<States> {
        let shell = state.shell.clone();
        state.shell.traps.clear();
        state.shell.loops = 0;
        let mut states = walk(self, state)?;
        for state in &mut states {
            state.jump = None;
        }
        let states = self.each(states, |walker, mut state| {
            let traps = Vec::from_iter(std::mem::take(&mut state.shell.traps).into_values()).join("\n");
            if traps.is_empty() {
                Ok(vec![state])
            } else {
                Ok(with_unknown_status(walker.script(&traps, state)?))
            }
        })?;
        Ok(states.into_iter().map(|state| LineState { shell: shell.clone(), jump: None, ..state }).collect())
    }

    /// What `walk` would print in a subshell.
    fn capture(
        &mut self,
        state: &mut LineState,
        walk: impl FnOnce(&mut Self, LineState) -> Walked<States>,
    ) -> Walked<String> {
        let outer = state.stdout.replace(String::new());
        *state = blur(self.subshell(std::mem::take(state), walk)?);
        let printed = std::mem::replace(&mut state.stdout, outer).unwrap_or_default();
        self.spend(printed.len())?;
        Ok(printed)
    }

    fn statement(&mut self, statement: &Stmt, mut state: LineState) -> Walked<States> {
        let (stdin, file) = self.redirects(&statement.redirects, &mut state)?;
        let outer_stdin = stdin.map(|stdin| std::mem::replace(&mut state.stdin, stdin));
        let outer_stdout = file.as_ref().map(|_| state.stdout.replace(String::new()));
        let is_background = matches!(statement.terminator, Some(StmtTerminator::Background(_)));
        let mut states = self.deeper(|walker| {
            if is_background {
                walker.subshell(state, |walker, state| walker.command(&statement.command, state))
            } else {
                walker.command(&statement.command, state)
            }
        })?;
        for state in &mut states {
            if let (Some(file), Some(outer)) = (&file, &outer_stdout) {
                let printed = std::mem::replace(&mut state.stdout, outer.clone()).unwrap_or_default();
                state.append(file, &printed);
                self.spend(state.written(file).map_or(0, |text| text.len()))?;
            }
            state.stdin = outer_stdin.clone().unwrap_or(state.stdin.clone());
            if is_background {
                state.succeeded = Truth::Yes;
            } else if statement.negated {
                state.succeeded = !state.succeeded;
            }
        }
        Ok(states)
    }

    /// The new stdin, and the file that takes stdout.
    fn redirects(
        &mut self,
        redirects: &[Redirect],
        state: &mut LineState,
    ) -> Walked<(Option<Rc<str>>, Option<String>)> {
        let mut stdin = None;
        let mut file = None;
        for redirect in redirects {
            let text = match &redirect.target {
                RedirectTarget::Heredoc(heredoc) => self.heredoc(&heredoc.body, state)?,
                RedirectTarget::Word(word) => self.text(word, state)?,
            };
            let is_stdout = matches!(redirect.fd, None | Some(1));
            match redirect.kind {
                RedirectKind::HereDoc | RedirectKind::HereDocStrip => stdin = Some(text.into()),
                RedirectKind::HereString => stdin = Some(format!("{text}\n").into()),
                RedirectKind::Input | RedirectKind::ReadWrite => {
                    stdin = state.written(&text).or(Some(UNKNOWN.into()))
                }
                RedirectKind::DupOutput if is_stdout => file = Some("/dev/null".into()),
                RedirectKind::DupOutput | RedirectKind::DupInput => {}
                kind => {
                    let content = if is_stdout { "" } else { UNKNOWN };
                    if kind == RedirectKind::Append {
                        state.append(&text, content);
                    } else {
                        state.write(&text, content);
                    }
                    if is_stdout {
                        file = Some(text);
                    }
                }
            }
        }
        Ok((stdin, file))
    }

    fn command(&mut self, command: &Command, mut state: LineState) -> Walked<States> {
        match command {
            Command::Simple(simple) => return self.simple(simple, state),
            Command::Compound(compound) => return self.compound(compound, state),
            Command::Binary(pair) if matches!(pair.op, BinaryOp::And | BinaryOp::Or) => {
                let left = self.statement(&pair.left, state)?;
                let right = |walker: &mut Self, state| walker.statement(&pair.right, state);
                return self
                    .branch(left, (pair.op == BinaryOp::And).into(), right, |_, state| Ok(vec![state]));
            }
            Command::Binary(pipe) => {
                let piped = self.capture(&mut state, |walker, state| walker.statement(&pipe.left, state))?;
                let stdin = std::mem::replace(&mut state.stdin, piped.into());
                let first = state.succeeded;
                let states = self.subshell(state, |walker, state| walker.statement(&pipe.right, state))?;
                // With `pipefail`, either side decides.
                let after = |state: LineState| LineState {
                    stdin: stdin.clone(),
                    succeeded: if first == Truth::Yes { state.succeeded } else { Truth::Unknown },
                    ..state
                };
                return Ok(states.into_iter().map(after).collect());
            }
            Command::AnonymousFunction(function) => {
                let mut argv = vec![String::new()];
                argv.extend(self.fields(&function.args, &mut state)?);
                return self.function(&(self.source.clone(), (*function.body).clone()), &argv, state);
            }
            Command::Function(function) => {
                state
                    .shell
                    .functions
                    .extend(function.static_names().map(|name| (name.to_string(), self.functions.len())));
                self.functions.push(Rc::new((self.source.clone(), (*function.body).clone())));
            }
            Command::Decl(declaration) => self.declare(declaration, &mut state)?,
            Command::Builtin(builtin) => return self.jump(builtin, state),
        }
        Ok(vec![LineState { succeeded: Truth::Yes, ..state }])
    }

    /// Goes on with `then` where the last command's success may be `outcome`, and with `otherwise` where it may not.
    fn branch(
        &mut self,
        states: States,
        outcome: Truth,
        mut then: impl FnMut(&mut Self, LineState) -> Walked<States>,
        mut otherwise: impl FnMut(&mut Self, LineState) -> Walked<States>,
    ) -> Walked<States> {
        self.each(states, |walker, state| {
            let mut states = States::new();
            if state.succeeded.may_be(outcome) {
                states = then(walker, LineState { succeeded: outcome, ..state.clone() })?;
            }
            if state.succeeded.may_be(!outcome) {
                states.extend(otherwise(walker, LineState { succeeded: !outcome, ..state })?);
            }
            Ok(states)
        })
    }

    fn simple(&mut self, command: &SimpleCommand, mut state: LineState) -> Walked<States> {
        let mut argv = self.fields(std::slice::from_ref(&command.name), &mut state)?;
        argv.extend(self.fields(&command.args, &mut state)?);
        let names = command.assignments.iter().map(|assignment| assignment.target.name.to_string());
        let before: Vec<_> = names.map(|name| (state.shell.variables.get(&name).cloned(), name)).collect();
        for assignment in &command.assignments {
            self.assign(assignment, &mut state)?;
            if !argv.is_empty() {
                state.shell.exported.insert(assignment.target.name.to_string());
            }
        }
        let Some(name) = argv.first() else {
            return Ok(vec![LineState { succeeded: Truth::Unknown, ..state }]);
        };
        let mut states = if let Some(alias) = state.shell.aliases.remove(name) {
            let mut states = self.script(&format!("{alias} {}", shell_words::join(&argv[1..])), state)?;
            for state in &mut states {
                state.shell.aliases.insert(name.clone(), alias.clone());
            }
            states
        } else if let Some(&index) = state.shell.functions.get(name) {
            self.function(&self.functions[index].clone(), &argv, state)?
        } else {
            self.call(&argv, state)?
        };
        // Assignments before a command last only as long as it does.
        for state in &mut states {
            for (value, name) in before.iter().cloned() {
                match value {
                    Some(value) => state.shell.variables.insert(name, value),
                    None => state.shell.variables.remove(&name),
                };
            }
        }
        Ok(states)
    }

    fn function(
        &mut self,
        (source, body): &(Rc<str>, Stmt),
        argv: &[String],
        mut state: LineState,
    ) -> Walked<States> {
        let arguments = std::mem::replace(&mut state.shell.arguments, argv.into());
        let outer_loops = std::mem::take(&mut state.shell.loops);
        let was_in_function = std::mem::replace(&mut state.shell.is_in_function, true);
        let outer_locals = std::mem::take(&mut state.shell.shadowed);
        let mut states = self.reading(source.clone(), |walker| walker.statement(body, state))?;
        for state in &mut states {
            state.shell.arguments = arguments.clone();
            state.shell.loops = outer_loops;
            state.shell.is_in_function = was_in_function;
            state.shell.variables.extend(std::mem::replace(&mut state.shell.shadowed, outer_locals.clone()));
            state.jump = state.jump.filter(|jump| *jump == Jump::Exit);
        }
        Ok(states)
    }

    /// `export`, `local` and their kin.
    fn declare(&mut self, declaration: &DeclClause, state: &mut LineState) -> Walked<()> {
        let mut export = declaration.variant == "export";
        for operand in &declaration.operands {
            match operand {
                DeclOperand::Assignment(assignment) => {
                    let name = assignment.target.name.as_str();
                    if declaration.variant == "local" && !state.shell.shadowed.contains_key(name) {
                        state.shell.shadowed.insert(name.into(), state.items(name).unwrap_or_default());
                    }
                    self.assign(assignment, state)?;
                    if export {
                        state.shell.exported.insert(name.into());
                    }
                }
                DeclOperand::Name(variable) if export => {
                    state.shell.exported.insert(variable.name.to_string());
                }
                DeclOperand::Name(_) => {}
                DeclOperand::Flag(word) => export |= self.text(word, state)?.contains('x'),
                DeclOperand::Dynamic(word) => {
                    if let Some((name, value)) = self.text(word, state)?.split_once('=') {
                        state.export(name, value);
                    }
                }
            }
        }
        Ok(())
    }

    fn assign(&mut self, assignment: &Assignment, state: &mut LineState) -> Walked<()> {
        let name = assignment.target.name.as_str();
        let mut items = if assignment.append { state.items(name).unwrap_or_default() } else { Vec::new() };
        match &assignment.value {
            AssignmentValue::Scalar(word) => items = vec![items.concat() + &self.text(word, state)?],
            AssignmentValue::Compound(array) => {
                for element in &array.elements {
                    items.extend(self.fields(std::slice::from_ref(&element.value().word), state)?);
                }
            }
        }
        if assignment.target.subscript.is_some() {
            items = vec![derived_from(state.items(name).into_iter().flatten().chain(items)).into()];
        }
        self.spend(items.iter().map(|item| item.len() + 32).sum())?;
        state.shell.variables.insert(name.into(), items);
        Ok(())
    }
}

/// Roughly how deep the expansions in `text` go. Any closing bracket ends one, so that prose does not add up.
fn nesting(text: &str) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    for pair in text.as_bytes().windows(2) {
        match pair {
            [b'$', b'(' | b'{'] | [b'<' | b'>', b'('] => depth += 1,
            [_, b')' | b'}'] => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// Adds a state, unless one that differs at most in its status is there already.
fn add(states: &mut States, state: LineState) {
    let is_alike = |other: &&mut LineState| {
        (other.jump, &other.shell, &other.disk, &other.stdin, &other.stdout)
            == (state.jump, &state.shell, &state.disk, &state.stdin, &state.stdout)
    };
    match states.iter_mut().find(is_alike) {
        Some(alike) if alike.succeeded != state.succeeded => alike.succeeded = Truth::Unknown,
        Some(_) => {}
        None => states.push(state),
    }
}

fn blur(states: States) -> LineState {
    states.into_iter().reduce(LineState::blur).expect("every walk leads to a state")
}

fn with_unknown_status(states: States) -> States {
    states.into_iter().map(|state| LineState { succeeded: Truth::Unknown, ..state }).collect()
}
