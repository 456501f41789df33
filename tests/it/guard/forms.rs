//! The everyday places of secrets in `forms.txt`, each with fresh values.

use super::Bench;
use super::detection::rounds;
use super::secrets::Maker;

const FORMS: &str = include_str!("forms.txt");
const WORDS: &str = "amber badger candle dragon ember falcon garden harbor island jungle kettle lantern meadow nickel \
                     orchid pepper quartz river summer timber velvet walnut winter yellow";

/// A value of a kind that `Maker` has, or of one that people make up themselves.
fn value(kind: &'static str, maker: &mut Maker, random: &mut fastrand::Rng) -> String {
    let words: Vec<_> = WORDS.split(' ').collect();
    let mut phrase = |count| (0..count).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>();
    match kind {
        "{words}" => phrase(4).join(" "),
        "{wallet}" => phrase(12).join(" "),
        "{bytes}" => (0..16).map(|_| format!("0x{:02x}", random.u8(..))).collect::<Vec<_>>().join(", "),
        "{human}" => {
            let word = phrase(1)[0];
            let sign = ["!", "", "#", "!", "$"][random.usize(..5)];
            format!("{}{}{}{sign}", word[..1].to_uppercase(), &word[1..], random.u16(1000..))
        }
        _ => maker.fill(kind).text,
    }
}

#[test]
#[allow(clippy::print_stdout)]
fn no_everyday_form_shows_its_secret() {
    let bench = Bench::new();
    let mut maker = Maker::new(60);
    let mut random = fastrand::Rng::with_seed(60);
    let mut leaks = Vec::new();
    let mut used = std::collections::HashSet::new();
    let forms: Vec<_> = FORMS.lines().filter(|line| !line.starts_with('#')).collect();
    for line in &forms {
        let [path, kind, form] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let mut shown_in = Vec::new();
        for _ in 0..rounds() {
            // The guard remembers values, so a second use of one would prove nothing.
            let mut fresh = std::iter::repeat_with(|| value(kind, &mut maker, &mut random));
            let value =
                fresh.find(|value| used.insert(value.trim_end_matches(['!', '#', '$']).to_owned())).unwrap();
            let (shown, _) = bench.add(path, &(form.replacen("@@", &value, 1).replace('⏎', "\n") + "\n"));
            assert!(!shown.is_empty(), "{path} is withheld, so its form is not tried");
            if (0..=value.len() - 8).any(|at| shown.contains(&value[at..at + 8])) {
                shown_in.push(shown);
            }
        }
        assert!(shown_in.len() as u64 * 2 < rounds(), "{path} often leaks: {shown_in:#?}");
        leaks.extend(shown_in);
    }
    // Now and then a short random value with no digit reads like a name.
    let draws = forms.len() * rounds() as usize;
    println!("{} of {draws} leaked: {leaks:#?}", leaks.len());
    assert!(leaks.len() * 300 <= draws);
}
