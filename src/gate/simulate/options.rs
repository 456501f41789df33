//! A command's options, read as git and GNU tools read them.
//!
//! The simulation must tell an operand from an option's value in hundreds of commands, and must not
//! fail on an option that it has never heard of. So each command has a one-line spec, and all that the
//! spec leaves out is taken for a plain flag.

/// A spec lists the options that matter, and all that take a value: `n|dry-run o|push-option= x=`.
/// `S?` takes a value only if it is attached. A long name may be cut short, or negated by `no-`.
#[derive(Default)]
pub struct Options<'a> {
    /// Under the last name that the spec gives each.
    given: Vec<(&'static str, &'a str)>,
    pub operands: Vec<&'a str>,
    /// How many operands came before `--`.
    pub dashes: Option<usize>,
}

#[derive(PartialEq)]
enum Placement {
    Anywhere,
    BeforeOperands,
}

/// One option of a spec.
struct Declared {
    letter: Option<char>,
    name: &'static str,
    value: TakesValue,
}

#[derive(PartialEq)]
enum TakesValue {
    No,
    Always,
    IfAttached,
}

impl<'a> Options<'a> {
    /// Options may stand anywhere before `--`.
    pub fn parse(args: &'a [String], spec: &'static str) -> Self {
        Self::read(args, spec, Placement::Anywhere)
    }

    /// Options end at the first operand, as for a program that runs another.
    pub fn leading(args: &'a [String], spec: &'static str) -> (Self, &'a [String]) {
        let options = Self::read(args, spec, Placement::BeforeOperands);
        let rest = &args[args.len() - options.operands.len()..];
        (options, rest)
    }

    fn read(args: &'a [String], spec: &'static str, placement: Placement) -> Self {
        let mut options = Self::default();
        let mut args = args.iter().map(String::as_str);
        while let Some(arg) = args.next() {
            if arg == "--" {
                options.dashes = Some(options.operands.len());
                break;
            } else if let Some(long) = arg.strip_prefix("--") {
                options.long(long, spec, &mut args);
            } else if let Some(letters) = arg.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                options.short(letters, spec, &mut args);
            } else {
                options.operands.push(arg);
                if placement == Placement::BeforeOperands {
                    break;
                }
            }
        }
        options.operands.extend(args);
        options
    }

    fn long(&mut self, long: &'a str, spec: &'static str, rest: &mut impl Iterator<Item = &'a str>) {
        let (typed, attached) =
            long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
        let find = |typed: &str| {
            let longs = || declared(spec).filter(|option| option.name.len() > 1);
            longs()
                .find(|option| option.name == typed)
                .or_else(|| longs().find(|option| option.name.starts_with(typed)))
        };
        if let Some(option) = find(typed) {
            let value =
                if attached.is_none() && option.value == TakesValue::Always { rest.next() } else { attached };
            self.given.push((option.name, value.unwrap_or_default()));
        } else if let Some(negated) =
            typed.strip_prefix("no-").and_then(find).or_else(|| find(&format!("no-{typed}")))
        {
            self.given.retain(|(given, _)| *given != negated.name);
        }
    }

    fn short(&mut self, letters: &'a str, spec: &'static str, rest: &mut impl Iterator<Item = &'a str>) {
        for (at, letter) in letters.char_indices() {
            let Some(option) = declared(spec).find(|option| option.letter == Some(letter)) else { continue };
            if option.value == TakesValue::No {
                self.given.push((option.name, ""));
                continue;
            }
            // The other letters are its value.
            let mut value = &letters[at + 1..];
            if value.is_empty() && option.value == TakesValue::Always {
                value = rest.next().unwrap_or_default();
            }
            self.given.push((option.name, value));
            return;
        }
    }

    /// Whether any of these names, parted by spaces, was given.
    pub fn has(&self, names: &str) -> bool {
        names.split(' ').any(|name| self.value(name).is_some())
    }

    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.values(name).last()
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.given.iter().filter(move |(given, _)| *given == name).map(|(_, value)| *value)
    }

    pub fn operand(&self, index: usize) -> Option<&'a str> {
        self.operands.get(index).copied()
    }
}

fn declared(spec: &'static str) -> impl Iterator<Item = Declared> {
    spec.split_whitespace().map(|entry| {
        let value = match entry.chars().next_back() {
            Some('=') => TakesValue::Always,
            Some('?') => TakesValue::IfAttached,
            _ => TakesValue::No,
        };
        let names = entry.trim_end_matches(['=', '?']);
        let (first, name) = names.split_once('|').unwrap_or((names, names));
        let letter = if first.len() == 1 { first.chars().next() } else { None };
        Declared { letter, name, value }
    })
}

/// Whether `word` is in a list that is parted by spaces.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
