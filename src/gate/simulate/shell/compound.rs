//! Conditions and loops.

use shuck_ast::{BuiltinCommand, IfCommand, Pattern, PatternPart, StmtSeq, Word};
use shuck_ast::{
    CaseCommand, CaseTerminator, CompoundCommand, ConditionalBinaryOp, ConditionalExpr, ConditionalUnaryOp,
};

use super::builtins::test;
use super::{Walker, Worlds, add, blur};
use crate::gate::simulate::doubt::Walked;
use crate::gate::simulate::unknown::{UNKNOWN, derived_from, known};
use crate::gate::simulate::world::{Jump, World};

/// How many rounds of a loop are followed exactly, before one that stands for all the rest.
const EXACT_ROUNDS: usize = 4;

impl Walker<'_> {
    pub(super) fn compound(&mut self, command: &CompoundCommand, mut world: World) -> Walked<Worlds> {
        let maybe = |_: &mut Self, world| Ok(vec![World { succeeded: None, ..world }]);
        match command {
            CompoundCommand::BraceGroup(body) => self.sequence(body, world),
            CompoundCommand::Subshell(body) => {
                self.subshell(world, |walker, world| walker.sequence(body, world))
            }
            CompoundCommand::Coproc(job) => {
                self.subshell(world, |walker, world| walker.statement(&job.body, world))
            }
            CompoundCommand::Time(time) => match &time.command {
                Some(timed) => self.statement(timed, world),
                None => Ok(vec![world]),
            },
            CompoundCommand::Always(both) => {
                let mut worlds = self.sequence(&both.body, world)?;
                worlds.iter_mut().for_each(|world| world.jump = None);
                self.each(worlds, |walker, world| walker.sequence(&both.always_body, world))
            }
            CompoundCommand::If(choice) => self.choose(choice, 0, world),
            CompoundCommand::Case(case) => self.case(case, world),
            CompoundCommand::While(looped) => self
                .repeat(&looped.body, true, world, |walker, world| walker.sequence(&looped.condition, world)),
            CompoundCommand::Until(looped) => self.repeat(&looped.body, false, world, |walker, world| {
                walker.sequence(&looped.condition, world)
            }),
            CompoundCommand::For(looped) => {
                let name =
                    looped.targets.first().and_then(|target| target.name.as_deref()).unwrap_or_default();
                self.for_each(name, looped.words.as_deref(), &looped.body, world)
            }
            CompoundCommand::Foreach(looped) => {
                self.for_each(&looped.variable, Some(&looped.words), &looped.body, world)
            }
            CompoundCommand::Select(menu) => {
                self.for_each(&menu.variable, Some(&menu.words), &menu.body, world)
            }
            CompoundCommand::Repeat(looped) => self.repeat(&looped.body, true, world, maybe),
            CompoundCommand::ArithmeticFor(looped) => {
                let source = self.source.clone();
                self.arithmetic(
                    looped.left_paren_span.merge(looped.right_paren_span).slice(&source),
                    &mut world,
                )?;
                self.repeat(&looped.body, true, world, maybe)
            }
            CompoundCommand::Arithmetic(sum) => {
                self.arithmetic(sum.span.slice(&self.source.clone()), &mut world)?;
                maybe(self, world)
            }
            CompoundCommand::Conditional(condition) => {
                let succeeded = self.condition(&condition.expression, &mut world)?;
                Ok(vec![World { succeeded, ..world }])
            }
        }
    }

    /// An `if`, from its `arm`th condition on.
    fn choose(&mut self, choice: &IfCommand, arm: usize, world: World) -> Walked<Worlds> {
        let later = choice.elif_branches.iter().map(|(condition, body)| (condition, body));
        match (
            [(&choice.condition, &choice.then_branch)].into_iter().chain(later).nth(arm),
            &choice.else_branch,
        ) {
            (Some((condition, body)), _) => {
                let tested = self.sequence(condition, world)?;
                let next =
                    |walker: &mut Self, world| walker.deeper(|walker| walker.choose(choice, arm + 1, world));
                self.branch(tested, true, |walker, world| walker.sequence(body, world), next)
            }
            (None, Some(body)) => self.sequence(body, world),
            (None, None) => Ok(vec![World { succeeded: Some(true), ..world }]),
        }
    }

    fn case(&mut self, case: &CaseCommand, mut world: World) -> Walked<Worlds> {
        let subject = self.text(&case.word, &mut world)?;
        let mut worlds = Worlds::new();
        let mut falling = Worlds::new();
        let mut is_matched = false;
        for item in &case.cases {
            let mut fits = Vec::new();
            for pattern in &item.patterns {
                fits.push(self.fits(&subject, pattern, &mut world)?);
            }
            if !is_matched && fits.iter().any(|fits| *fits != Some(false)) {
                falling.push(world.clone());
            }
            falling = self.each(falling, |walker, world| walker.sequence(&item.body, world))?;
            if item.terminator == CaseTerminator::Break {
                is_matched |= fits.contains(&Some(true));
                worlds.append(&mut falling);
            } else {
                worlds.extend(falling.iter().cloned());
            }
        }
        if !is_matched {
            worlds.push(world);
        }
        Ok(worlds.into_iter().map(|world| World { succeeded: None, ..world }).collect())
    }

    /// Whether `subject` matches a pattern of plain text with a `*` at either end. Others are left open.
    fn fits(&mut self, subject: &str, pattern: &Pattern, world: &mut World) -> Walked<Option<bool>> {
        let mut glob = String::new();
        for part in &pattern.parts {
            match &part.kind {
                PatternPart::Literal(text) => glob += text.as_str(&self.source, part.span),
                PatternPart::Word(word) => glob += &self.text(word, world)?.replace('*', UNKNOWN),
                PatternPart::AnyString => glob.push('*'),
                _ => glob += UNKNOWN,
            }
        }
        let core = glob.trim_matches('*');
        if glob == "*" {
            return Ok(Some(true));
        }
        Ok(known(subject).and(known(core)).filter(|core| !core.contains(['*', '?', '[', '\\'])).map(|core| {
            match (glob.starts_with('*'), glob.ends_with('*')) {
                (true, true) => subject.contains(core),
                (true, false) => subject.ends_with(core),
                (false, true) => subject.starts_with(core),
                (false, false) => subject == core,
            }
        }))
    }

    /// `[[ ... ]]`.
    fn condition(&mut self, expression: &ConditionalExpr, world: &mut World) -> Walked<Option<bool>> {
        use ConditionalBinaryOp::{And, Or, PatternEq, PatternEqShort, PatternNe};
        Ok(match expression {
            ConditionalExpr::Parenthesized(inner) => self.condition(&inner.expr, world)?,
            ConditionalExpr::Unary(unary) => match (unary.op, &*unary.expr) {
                (ConditionalUnaryOp::Not, inner) => self.condition(inner, world)?.map(|holds| !holds),
                (op, ConditionalExpr::Word(word)) => test(&[op.as_str(), &self.text(word, world)?], world),
                (_, inner) => self.condition(inner, world)?.and(None),
            },
            ConditionalExpr::Binary(pair) => match (&*pair.left, pair.op, &*pair.right) {
                (
                    ConditionalExpr::Word(word),
                    PatternEq | PatternEqShort | PatternNe,
                    ConditionalExpr::Pattern(pattern),
                ) => {
                    let subject = self.text(word, world)?;
                    self.fits(&subject, pattern, world)?.map(|fits| fits != (pair.op == PatternNe))
                }
                (left, op, right) => {
                    match (self.condition(left, world)?, op, self.condition(right, world)?) {
                        (Some(left), And, Some(right)) => Some(left && right),
                        (Some(left), Or, Some(right)) => Some(left || right),
                        _ => None,
                    }
                }
            },
            ConditionalExpr::Word(word) | ConditionalExpr::Regex(word) => {
                self.text(word, world).map(|_| None)?
            }
            ConditionalExpr::Pattern(pattern) => self.fits("", pattern, world)?.and(None),
            ConditionalExpr::VarRef(_) => None,
        })
    }

    fn for_each(
        &mut self,
        name: &str,
        words: Option<&[Word]>,
        body: &StmtSeq,
        mut world: World,
    ) -> Walked<Worlds> {
        let items = match words {
            Some(words) => self.fields(words, &mut world)?,
            None => world.shell.arguments[1..].into(),
        };
        if items.iter().any(|item| known(item).is_none() || item.contains(['*', '?', '['])) {
            return self.repeat(body, true, world, |_, mut world| {
                world.set(name, derived_from(&items));
                Ok(vec![World { succeeded: None, ..world }])
            });
        }
        let mut worlds = vec![world];
        for item in items {
            worlds = self.each(worlds, |walker, mut world| {
                world.set(name, &item);
                walker.round(body, world)
            })?;
        }
        Ok(after_loop(worlds))
    }

    /// Runs `body` for as long as `condition` may end as `wanted`.
    fn repeat(
        &mut self,
        body: &StmtSeq,
        wanted: bool,
        world: World,
        mut condition: impl FnMut(&mut Self, World) -> Walked<Worlds>,
    ) -> Walked<Worlds> {
        let mut going = vec![world];
        let mut seen = Worlds::new();
        let mut done = Worlds::new();
        for round in 0..=EXACT_ROUNDS {
            going.iter_mut().for_each(|world| world.succeeded = None);
            going.retain(|world| !seen.contains(world));
            seen.extend(going.iter().cloned());
            if round == EXACT_ROUNDS && !going.is_empty() {
                going = vec![blur(seen.clone())];
            }
            let tested = self.each(going, &mut condition)?;
            let go_on = |walker: &mut Self, world| walker.round(body, world);
            let leave = |_: &mut Self, world| Ok(vec![World { jump: Some(Jump::Break(1)), ..world }]);
            let left: Worlds;
            (left, going) = self
                .branch(tested, wanted, go_on, leave)?
                .into_iter()
                .partition(|world| world.jump.is_some());
            left.into_iter().for_each(|world| add(&mut done, world));
        }
        // A loop with no way out may still be ended by a signal.
        done.extend(if done.is_empty() { seen } else { going });
        Ok(after_loop(done).into_iter().map(|world| World { succeeded: None, ..world }).collect())
    }

    /// One round of a loop's body.
    fn round(&mut self, body: &StmtSeq, mut world: World) -> Walked<Worlds> {
        let loops = world.shell.loops;
        world.shell.loops += 1;
        let mut worlds = self.sequence(body, world)?;
        for world in &mut worlds {
            world.shell.loops = loops;
            world.jump = world.jump.filter(|jump| *jump != Jump::Continue(1));
        }
        Ok(worlds)
    }

    /// `break`, `continue`, `return` and `exit`. With nothing to leave, the shell complains and reads on.
    pub(super) fn jump(&mut self, builtin: &BuiltinCommand, mut world: World) -> Walked<Worlds> {
        let operand = match builtin {
            BuiltinCommand::Break(command) => &command.depth,
            BuiltinCommand::Continue(command) => &command.depth,
            BuiltinCommand::Return(command) => &command.code,
            BuiltinCommand::Exit(command) => &command.code,
        };
        let number = self.fields(operand.as_slice(), &mut world)?.concat().parse::<u8>().ok();
        let loops = Some(usize::from(number.unwrap_or(1)).min(world.shell.loops)).filter(|loops| *loops > 0);
        let succeeded = number.map(|code| code == 0);
        let (jump, succeeded) = match builtin {
            BuiltinCommand::Break(_) => (loops.map(Jump::Break), None),
            BuiltinCommand::Continue(_) => (loops.map(Jump::Continue), None),
            BuiltinCommand::Return(_) if !world.shell.is_in_function => (None, None),
            BuiltinCommand::Return(_) => (Some(Jump::Return), succeeded),
            BuiltinCommand::Exit(_) => (Some(Jump::Exit), succeeded),
        };
        Ok(vec![World { jump, succeeded, ..world }])
    }
}

fn after_loop(mut worlds: Worlds) -> Worlds {
    for world in &mut worlds {
        world.jump = match world.jump {
            Some(Jump::Break(1)) => None,
            Some(Jump::Break(loops)) => Some(Jump::Break(loops - 1)),
            Some(Jump::Continue(loops)) => (loops > 1).then(|| Jump::Continue(loops - 1)),
            other => other,
        };
    }
    worlds
}
