//! A command's options, read as git and GNU tools read them.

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

impl<'a> Options<'a> {
    /// Options may stand anywhere before `--`.
    pub fn parse(args: &'a [String], spec: &'static str) -> Self {
        Self::read(args, spec, false)
    }

    /// Options end at the first operand, as for a program that runs another.
    pub fn leading(args: &'a [String], spec: &'static str) -> (Self, &'a [String]) {
        let options = Self::read(args, spec, true);
        let rest = &args[args.len() - options.operands.len()..];
        (options, rest)
    }

    fn read(args: &'a [String], spec: &'static str, leading: bool) -> Self {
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
                if leading {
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
            let longs = || entries(spec).filter(|(_, name, _)| name.len() > 1);
            longs()
                .find(|(_, name, _)| *name == typed)
                .or_else(|| longs().find(|(_, name, _)| name.starts_with(typed)))
        };
        if let Some((_, name, takes)) = find(typed) {
            let value = attached.or_else(|| (takes == "=").then(|| rest.next()).flatten());
            self.given.push((name, value.unwrap_or_default()));
        } else if let Some((_, name, _)) =
            typed.strip_prefix("no-").and_then(find).or_else(|| find(&format!("no-{typed}")))
        {
            self.given.retain(|(given, _)| *given != name);
        }
    }

    fn short(&mut self, letters: &'a str, spec: &'static str, rest: &mut impl Iterator<Item = &'a str>) {
        for (at, letter) in letters.char_indices() {
            let Some((_, name, takes)) = entries(spec).find(|(short, ..)| *short == Some(letter)) else {
                continue;
            };
            match (takes, &letters[at + 1..]) {
                ("", _) => self.given.push((name, "")),
                ("=", "") => return self.given.push((name, rest.next().unwrap_or_default())),
                (_, attached) => return self.given.push((name, attached)),
            }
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

/// Each option's letter, name and mark.
fn entries(spec: &'static str) -> impl Iterator<Item = (Option<char>, &'static str, &'static str)> {
    spec.split_whitespace().map(|entry| {
        let (names, takes) = entry.split_at(entry.trim_end_matches(['=', '?']).len());
        let (first, name) = names.split_once('|').unwrap_or((names, names));
        (first.chars().next().filter(|_| first.len() == 1), name, takes)
    })
}

/// Whether `word` is in a list that is parted by spaces.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
