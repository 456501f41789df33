//! Conditions and loops.
//!
//! A condition that cannot be decided leads both ways. A loop over known words is unrolled. Any other
//! is followed for a few rounds, and then once more in a state that is blurred from them all, which
//! stands for the rest.

use shuck_ast::{
    BuiltinCommand, CaseCommand, CaseTerminator, CompoundCommand, ConditionalBinaryOp, ConditionalExpr,
    ConditionalUnaryOp, IfCommand, Pattern, PatternPart, StmtSeq, Word,
};

use super::builtins::test;
use super::{States, Walker, add, blur, with_unknown_status};
use crate::gate::simulate::doubt::Walked;
use crate::gate::simulate::state::{Jump, LineState};
use crate::gate::simulate::truth::Truth;
use crate::gate::simulate::unknown::{UNKNOWN, derived_from, known};

/// How many rounds of a loop are followed exactly, before one that stands for all the rest.
const EXACT_ROUNDS: usize = 4;

impl Walker<'_> {
    pub(super) fn compound(&mut self, command: &CompoundCommand, mut state: LineState) -> Walked<States> {
        let maybe = |_: &mut Self, state| Ok(vec![LineState { succeeded: Truth::Unknown, ..state }]);
        match command {
            CompoundCommand::BraceGroup(body) => self.sequence(body, state),
            CompoundCommand::Subshell(body) => {
                self.subshell(state, |walker, state| walker.sequence(body, state))
            }
            CompoundCommand::Coproc(job) => {
                self.subshell(state, |walker, state| walker.statement(&job.body, state))
            }
            CompoundCommand::Time(time) => match &time.command {
                Some(timed) => self.statement(timed, state),
                None => Ok(vec![state]),
            },
            CompoundCommand::Always(both) => {
                let mut states = self.sequence(&both.body, state)?;
                for state in &mut states {
                    state.jump = None;
                }
                self.each(states, |walker, state| walker.sequence(&both.always_body, state))
            }
            CompoundCommand::If(choice) => self.choose(choice, 0, state),
            CompoundCommand::Case(case) => self.case(case, state),
            CompoundCommand::While(looped) => {
                self.repeat(&looped.body, Truth::Yes, state, |walker, state| {
                    walker.sequence(&looped.condition, state)
                })
            }
            CompoundCommand::Until(looped) => self.repeat(&looped.body, Truth::No, state, |walker, state| {
                walker.sequence(&looped.condition, state)
            }),
            CompoundCommand::For(looped) => {
                let name =
                    looped.targets.first().and_then(|target| target.name.as_deref()).unwrap_or_default();
                self.for_each(name, looped.words.as_deref(), &looped.body, state)
            }
            CompoundCommand::Foreach(looped) => {
                self.for_each(&looped.variable, Some(&looped.words), &looped.body, state)
            }
            CompoundCommand::Select(menu) => {
                self.for_each(&menu.variable, Some(&menu.words), &menu.body, state)
            }
            CompoundCommand::Repeat(looped) => self.repeat(&looped.body, Truth::Yes, state, maybe),
            CompoundCommand::ArithmeticFor(looped) => {
                let source = self.source.clone();
                self.arithmetic(
                    looped.left_paren_span.merge(looped.right_paren_span).slice(&source),
                    &mut state,
                )?;
                self.repeat(&looped.body, Truth::Yes, state, maybe)
            }
            CompoundCommand::Arithmetic(sum) => {
                self.arithmetic(sum.span.slice(&self.source.clone()), &mut state)?;
                maybe(self, state)
            }
            CompoundCommand::Conditional(condition) => {
                let succeeded = self.condition(&condition.expression, &mut state)?;
                Ok(vec![LineState { succeeded, ..state }])
            }
        }
    }

    /// An `if`, from its `arm`th condition on.
    fn choose(&mut self, choice: &IfCommand, arm: usize, state: LineState) -> Walked<States> {
        let later = choice.elif_branches.iter().map(|(condition, body)| (condition, body));
        let mut arms = std::iter::once((&choice.condition, &choice.then_branch)).chain(later);
        match (arms.nth(arm), &choice.else_branch) {
            (Some((condition, body)), _) => {
                let tested = self.sequence(condition, state)?;
                let next =
                    |walker: &mut Self, state| walker.deeper(|walker| walker.choose(choice, arm + 1, state));
                self.branch(tested, Truth::Yes, |walker, state| walker.sequence(body, state), next)
            }
            (None, Some(body)) => self.sequence(body, state),
            (None, None) => Ok(vec![LineState { succeeded: Truth::Yes, ..state }]),
        }
    }

    fn case(&mut self, case: &CaseCommand, mut state: LineState) -> Walked<States> {
        let subject = self.text(&case.word, &mut state)?;
        let mut states = States::new();
        let mut falling = States::new();
        let mut is_matched = false;
        for item in &case.cases {
            let mut fits = Vec::new();
            for pattern in &item.patterns {
                fits.push(self.fits(&subject, pattern, &mut state)?);
            }
            if !is_matched && fits.iter().any(|fits| fits.may_be(Truth::Yes)) {
                falling.push(state.clone());
            }
            falling = self.each(falling, |walker, state| walker.sequence(&item.body, state))?;
            if item.terminator == CaseTerminator::Break {
                is_matched |= fits.contains(&Truth::Yes);
                states.append(&mut falling);
            } else {
                states.extend(falling.iter().cloned());
            }
        }
        if !is_matched {
            states.push(state);
        }
        Ok(with_unknown_status(states))
    }

    /// Whether `subject` matches a pattern of plain text with a `*` at either end. Others are left open.
    fn fits(&mut self, subject: &str, pattern: &Pattern, state: &mut LineState) -> Walked<Truth> {
        let mut glob = String::new();
        for part in &pattern.parts {
            match &part.kind {
                PatternPart::Literal(text) => glob += text.as_str(&self.source, part.span),
                PatternPart::Word(word) => glob += &self.text(word, state)?.replace('*', UNKNOWN),
                PatternPart::AnyString => glob.push('*'),
                _ => glob += UNKNOWN,
            }
        }
        let core = glob.trim_matches('*');
        if glob == "*" {
            return Ok(Truth::Yes);
        }
        if known(subject).is_none() || known(core).is_none() || core.contains(['*', '?', '[', '\\']) {
            return Ok(Truth::Unknown);
        }
        let fits = match (glob.starts_with('*'), glob.ends_with('*')) {
            (true, true) => subject.contains(core),
            (true, false) => subject.ends_with(core),
            (false, true) => subject.starts_with(core),
            (false, false) => subject == core,
        };
        Ok(fits.into())
    }

    /// `[[ ... ]]`. Every part is expanded, even where its value is of no use, because it may run a
    /// command.
    fn condition(&mut self, expression: &ConditionalExpr, state: &mut LineState) -> Walked<Truth> {
        use ConditionalBinaryOp::{And, Or, PatternEq, PatternEqShort, PatternNe};
        Ok(match expression {
            ConditionalExpr::Parenthesized(inner) => self.condition(&inner.expr, state)?,
            ConditionalExpr::Unary(unary) => match (unary.op, &*unary.expr) {
                (ConditionalUnaryOp::Not, inner) => !self.condition(inner, state)?,
                (op, ConditionalExpr::Word(word)) => test(&[op.as_str(), &self.text(word, state)?], state),
                (_, inner) => {
                    self.condition(inner, state)?;
                    Truth::Unknown
                }
            },
            ConditionalExpr::Binary(pair) => match (&*pair.left, pair.op, &*pair.right) {
                (
                    ConditionalExpr::Word(word),
                    PatternEq | PatternEqShort | PatternNe,
                    ConditionalExpr::Pattern(pattern),
                ) => {
                    let subject = self.text(word, state)?;
                    let fits = self.fits(&subject, pattern, state)?;
                    if pair.op == PatternNe { !fits } else { fits }
                }
                (left, op, right) => {
                    match (self.condition(left, state)?, op, self.condition(right, state)?) {
                        (Truth::Unknown, ..) | (.., Truth::Unknown) => Truth::Unknown,
                        (left, And, right) => (left == Truth::Yes && right == Truth::Yes).into(),
                        (left, Or, right) => (left == Truth::Yes || right == Truth::Yes).into(),
                        _ => Truth::Unknown,
                    }
                }
            },
            ConditionalExpr::Word(word) | ConditionalExpr::Regex(word) => {
                self.text(word, state)?;
                Truth::Unknown
            }
            ConditionalExpr::Pattern(pattern) => {
                self.fits("", pattern, state)?;
                Truth::Unknown
            }
            ConditionalExpr::VarRef(_) => Truth::Unknown,
        })
    }

    fn for_each(
        &mut self,
        name: &str,
        words: Option<&[Word]>,
        body: &StmtSeq,
        mut state: LineState,
    ) -> Walked<States> {
        let items = match words {
            Some(words) => self.fields(words, &mut state)?,
            None => state.shell.arguments[1..].into(),
        };
        if items.iter().any(|item| known(item).is_none() || item.contains(['*', '?', '['])) {
            return self.repeat(body, Truth::Yes, state, |_, mut state| {
                state.set(name, derived_from(&items));
                Ok(vec![LineState { succeeded: Truth::Unknown, ..state }])
            });
        }
        let mut states = vec![state];
        for item in items {
            states = self.each(states, |walker, mut state| {
                state.set(name, &item);
                walker.round(body, state)
            })?;
        }
        Ok(after_loop(states))
    }

    /// Runs `body` for as long as `condition` may end as `outcome`.
    fn repeat(
        &mut self,
        body: &StmtSeq,
        outcome: Truth,
        state: LineState,
        mut condition: impl FnMut(&mut Self, LineState) -> Walked<States>,
    ) -> Walked<States> {
        let mut going = vec![state];
        let mut seen = States::new();
        let mut done = States::new();
        for round in 0..=EXACT_ROUNDS {
            going = with_unknown_status(going);
            going.retain(|state| !seen.contains(state));
            seen.extend(going.iter().cloned());
            if round == EXACT_ROUNDS && !going.is_empty() {
                going = vec![blur(seen.clone())];
            }
            let tested = self.each(going, &mut condition)?;
            let go_on = |walker: &mut Self, state| walker.round(body, state);
            let leave = |_: &mut Self, state| Ok(vec![LineState { jump: Some(Jump::Break(1)), ..state }]);
            going = States::new();
            for state in self.branch(tested, outcome, go_on, leave)? {
                if state.jump.is_some() {
                    add(&mut done, state);
                } else {
                    going.push(state);
                }
            }
        }
        // A loop with no way out may still be ended by a signal.
        done.extend(if done.is_empty() { seen } else { going });
        Ok(with_unknown_status(after_loop(done)))
    }

    /// One round of a loop's body.
    fn round(&mut self, body: &StmtSeq, mut state: LineState) -> Walked<States> {
        let loops = state.shell.loops;
        state.shell.loops += 1;
        let mut states = self.sequence(body, state)?;
        for state in &mut states {
            state.shell.loops = loops;
            state.jump = state.jump.filter(|jump| *jump != Jump::Continue(1));
        }
        Ok(states)
    }

    /// `break`, `continue`, `return` and `exit`. With nothing to leave, the shell complains and reads on.
    pub(super) fn jump(&mut self, builtin: &BuiltinCommand, mut state: LineState) -> Walked<States> {
        let operand = match builtin {
            BuiltinCommand::Break(command) => &command.depth,
            BuiltinCommand::Continue(command) => &command.depth,
            BuiltinCommand::Return(command) => &command.code,
            BuiltinCommand::Exit(command) => &command.code,
        };
        let number = self.fields(operand.as_slice(), &mut state)?.concat().parse::<u8>().ok();
        let loops = Some(usize::from(number.unwrap_or(1)).min(state.shell.loops)).filter(|loops| *loops > 0);
        let succeeded = number.map_or(Truth::Unknown, |code| (code == 0).into());
        let (jump, succeeded) = match builtin {
            BuiltinCommand::Break(_) => (loops.map(Jump::Break), Truth::Unknown),
            BuiltinCommand::Continue(_) => (loops.map(Jump::Continue), Truth::Unknown),
            BuiltinCommand::Return(_) if !state.shell.is_in_function => (None, Truth::Unknown),
            BuiltinCommand::Return(_) => (Some(Jump::Return), succeeded),
            BuiltinCommand::Exit(_) => (Some(Jump::Exit), succeeded),
        };
        Ok(vec![LineState { jump, succeeded, ..state }])
    }
}

fn after_loop(mut states: States) -> States {
    for state in &mut states {
        state.jump = match state.jump {
            Some(Jump::Break(1)) => None,
            Some(Jump::Break(loops)) => Some(Jump::Break(loops - 1)),
            Some(Jump::Continue(0 | 1)) => None,
            Some(Jump::Continue(loops)) => Some(Jump::Continue(loops - 1)),
            other => other,
        };
    }
    states
}
