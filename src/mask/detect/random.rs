//! Tells what a generator made from what a person wrote.
//!
//! A text is spelled twice, and the bits are counted: once as names and words are usually written,
//! and once as if each character were drawn from a hat. Names are cheaper the first way, by about two
//! bits a character, and generated values the second, by as much.

use super::name::words;
use super::slices::after;

/// The bits that it takes to spell each letter, `a` to `z`, after the letter of the row. They were
/// counted in the names and comments of eight public projects, in as many languages.
const LETTER_BITS: [&[u8; 26]; 26] = [
    b"95449759597353959342567769",
    b"37673999458268389446389969",
    b"39693993594469279563599979",
    b"37752879299587479547579759",
    b"47436569799553756334866579",
    b"49763479299476379455499969",
    b"48692854399564479346479988",
    b"27772899399667389464589979",
    b"56445559999452369543959795",
    b"49771898697999378929395999",
    b"58851566399585679735676989",
    b"38852788398388379855579949",
    b"25762999398748439957599989",
    b"48433539496776479732569989",
    b"66448669686442549354455899",
    b"39773886498488349354599969",
    b"89989899969588799659197999",
    b"37552769396655379544568959",
    b"58572884396677448842487969",
    b"39572794299678469345598859",
    b"54554569599443749333999899",
    b"29791889299999589967999999",
    b"38663784399694369346996999",
    b"46353586399769729752788659",
    b"66564576499443429734776977",
    b"39991999499798499959699964",
];
/// Terms that make a name look generated, as in `PBKDF2WithHmacSHA256`.
const JARGON: [&str; 14] = [
    "sha1", "sha2", "sha384", "sha512", "aes128", "aes256", "a128", "a256", "pbkdf", "x509", "base64",
    "25519", "pkcs", "secp",
];
/// The letters in the formats of dates, and in those of packed structures.
const LAYOUT_LETTERS: [&str; 2] = ["yYMdDEHhmsSfaTXZz", "xcbBhHiIlLqQfdsp"];
/// How much of a value is looked at.
pub(super) const SAMPLE: usize = 256;

/// Whether a value is more likely generated than written.
pub(super) fn is_random(value: &str) -> bool {
    // Names seldom hold a digit, so a value with one needs less evidence.
    let bits = match value.len() {
        _ if has_digit(value) => 2,
        16.. => 7,
        _ => 12,
    };
    is_odder_than(value, bits)
}

/// Whether a value, or a long part of it, is cheaper by `bits` to spell as random.
pub(super) fn is_odder_than(value: &str, bits: i32) -> bool {
    let value = after(value, 0, SAMPLE);
    if value.len() < 8 || !value.is_ascii() {
        return false;
    }
    let mut long_parts = parts(value).filter(|part| part.len() >= 16 && part.len() < value.len());
    let is_odd = |value: &str, bits| match oddness(value) {
        odd if odd < bits => false,
        // Acronyms and numbers make a name dear to spell, as in `last30DaysCostUSD`.
        odd if odd < 16 => !is_mostly_words(value),
        _ => true,
    };
    (is_odd(value, bits) || long_parts.any(|part| is_odd(part, bits.max(12))))
        && variety(value) >= 6
        && !is_jargon(value)
}

fn is_mostly_words(value: &str) -> bool {
    let reads_well = |word: &&str| {
        let bits: i32 = word.as_bytes().windows(2).map(|pair| letter_bits(pair[0], pair[1])).sum();
        word.len() >= 4 && bits as usize * 2 <= (word.len() - 1) * 9
    };
    words(value).filter(reads_well).map(str::len).sum::<usize>() * 2 > value.len()
}

fn letter_bits(last: u8, next: u8) -> i32 {
    let index = |letter: u8| usize::from(letter.to_ascii_lowercase() - b'a');
    i32::from(LETTER_BITS[index(last)][index(next)] - b'0')
}

/// The bits that it takes to spell a value as a name, less those that it takes as random characters.
fn oddness(value: &str) -> i32 {
    let mut as_written = 0;
    let mut earlier = [b' '; 2];
    let mut has_small = false;
    let mut has_capital = false;
    let mut has_digit = false;
    let mut has_sign = false;
    for byte in value.bytes() {
        as_written += written_bits(earlier, byte);
        earlier = [earlier[1], byte];
        match byte {
            b'a'..=b'z' => has_small = true,
            b'A'..=b'Z' => has_capital = true,
            b'0'..=b'9' => has_digit = true,
            b'+' | b'=' => {}
            _ => has_sign |= !is_separator(byte.into()),
        }
    }
    let classes = [(has_small, 26.0), (has_capital, 26.0), (has_digit, 10.0), (has_sign, 30.0)];
    let alphabet: f32 = classes.iter().filter(|(is_used, _)| *is_used).map(|(_, size)| size).sum();
    as_written - (value.len() as f32 * alphabet.max(10.0).log2()) as i32
}

/// What it takes to spell `next` in a name or a sentence.
fn written_bits([before_last, last]: [u8; 2], next: u8) -> i32 {
    let letter = || letter_bits(last, next);
    match (last, next) {
        (b'a'..=b'z', b'a'..=b'z') => letter(),
        (b'A'..=b'Z', b'a'..=b'z') if before_last.is_ascii_uppercase() => letter() + 6,
        (b'A'..=b'Z', b'A'..=b'Z') if matches!(before_last, b'a'..=b'z' | b'0'..=b'9') => letter() + 5,
        (b'A'..=b'Z', b'a'..=b'z' | b'A'..=b'Z') => letter(),
        (b'a'..=b'z', b'A'..=b'Z') => 10,
        (b'0'..=b'9', b'0'..=b'9') => 4,
        _ if is_separator(next.into()) || next == b' ' => 5,
        _ if !next.is_ascii_alphanumeric() => 10,
        _ if is_separator(last.into()) || last == b' ' => 4,
        _ if !last.is_ascii_alphanumeric() => 7,
        // From a letter to a digit, or back.
        _ => 9,
    }
}

pub(super) fn is_jargon(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    value.len() <= 32 && (JARGON.iter().any(|term| lower.contains(term)) || is_layout(value))
}

/// `yyyyMMdd` or `<4sHHI`: a format with a letter for each field, from a small alphabet.
fn is_layout(value: &str) -> bool {
    let is_spelled_with =
        |alphabet: &&str| value.chars().filter(char::is_ascii_alphabetic).all(|c| alphabet.contains(c));
    let repeats = value.as_bytes().windows(2).any(|pair| pair[0] == pair[1] && pair[0].is_ascii_alphabetic());
    (repeats || value.starts_with(['<', '>', '!', '=']))
        && LAYOUT_LETTERS.iter().any(is_spelled_with)
        && value.contains(|c: char| c.is_ascii_alphabetic() && !c.is_ascii_hexdigit())
}

/// How many different characters a value has.
pub(super) fn variety(value: &str) -> usize {
    value.bytes().fold(0_u128, |seen, byte| seen | 1 << (byte & 127)).count_ones() as usize
}

/// The stretches of letters and digits in a value.
pub(super) fn parts(value: &str) -> impl Iterator<Item = &str> {
    value.split(|c: char| !c.is_ascii_alphanumeric())
}

pub(super) fn is_separator(c: char) -> bool {
    matches!(c, '_' | '-' | '.' | '/' | ':')
}

pub(super) fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}

pub(super) fn has_both_cases(value: &str) -> bool {
    value.contains(char::is_uppercase) && value.contains(char::is_lowercase)
}

/// Hex digits, perhaps behind `0x` or grouped as in a UUID. Their form cannot tell a key from a digest.
pub(super) fn is_hex(value: &str) -> bool {
    let digits = value.strip_prefix("0x").unwrap_or(value);
    digits.len() >= 16
        && digits.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
        && digits.contains(char::is_alphabetic)
        && variety(digits) >= 6
}
