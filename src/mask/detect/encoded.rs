//! Text that is wrapped in base64 or hex. It is masked like any random literal, but only decoding
//! shows whether it holds a sure secret.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::slices::{after, is_token_byte, leading};

const SHORTEST: usize = 24;
/// How much is decoded to tell text from other data.
const PROBE: usize = 24;

/// Each of the `odd_runs` runs that decodes to text, with that text.
pub(super) fn texts(text: &str, odd_runs: &[Range<usize>]) -> Vec<(Range<usize>, String)> {
    let mut texts = Vec::new();
    let mut done = 0;
    for run in odd_runs {
        if run.start < done || run.len() < SHORTEST {
            continue;
        }
        // What is in front may have run into it: the `n` of `\n`, a diff's `+`, or a URL's path.
        let slashes = after(text, run.start, 64).match_indices('/').map(|(at, _)| at + 1);
        let mut starts = [0, 1].into_iter().chain(slashes).map(|skip| run.start + skip);
        let reads = |start: usize, decode: Decoder| {
            let probe = text[..run.end].get(start..start + PROBE).and_then(decode);
            probe.is_some_and(|bytes| {
                bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
            })
        };
        let decoders = [from_hex as Decoder, from_base64];
        let found =
            starts.find_map(|start| Some((start, *decoders.iter().find(|decode| reads(start, **decode))?)));
        let Some((start, decode)) = found else { continue };
        let (digits, end) = unwrapped(text, start..run.end);
        done = end + leading(&text[end..], |c| c == '=').len();
        texts.extend(decode(&digits).map(|bytes| (start..done, crate::text::decode(&bytes).into_owned())));
    }
    texts
}

type Decoder = fn(&str) -> Option<Vec<u8>>;

/// Encoders wrap their output. Gives the digits of all lines from `first` on, and where they end.
fn unwrapped(text: &str, first: Range<usize>) -> (String, usize) {
    let mut digits = text[first.clone()].to_owned();
    let mut end = first.end;
    let mut width = first.len();
    while matches!(width, 60 | 64 | 76) && text[end..].starts_with(['\r', '\n']) {
        let start = end + leading(&text[end..], char::is_whitespace).len();
        let line = leading(&text[start..], |c| c.is_ascii() && is_token_byte(c as u8));
        let tail = text[start + line.len()..].trim_start_matches('=');
        if line.is_empty() || !(tail.is_empty() || tail.starts_with(['\r', '\n', '"', '\''])) {
            break;
        }
        digits.push_str(line);
        end = start + line.len();
        width = line.len();
    }
    (digits, end)
}

pub(super) fn from_base64(digits: &str) -> Option<Vec<u8>> {
    let mut standard = digits.replace('-', "+").replace('_', "/");
    // Filling the last group with zero bits accepts a text that was cut anywhere.
    standard.push_str(&"AAA"[..(4 - digits.len() % 4) % 4]);
    let mut bytes = STANDARD_NO_PAD.decode(standard).ok()?;
    bytes.truncate(digits.len() * 3 / 4);
    Some(bytes)
}

fn from_hex(digits: &str) -> Option<Vec<u8>> {
    (0..digits.len() / 2).map(|at| u8::from_str_radix(&digits[at * 2..at * 2 + 2], 16).ok()).collect()
}
