//! Reads JSON with the slips that models make and that have only one meaning: a raw tab or line break in
//! a string, a backslash that starts no escape, and a comma before a closing bracket. Nothing is ever
//! added to close a string or an object, so a reply that was cut off stays broken.

use std::collections::VecDeque;
use std::io::{self, Read};

/// Gives the bytes of a text one at a time, with those slips put right.
pub struct Lenient<'a> {
    /// What has not been taken from the text yet.
    pub unread: &'a [u8],
    in_string: bool,
    ready: VecDeque<u8>,
}

impl<'a> Lenient<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { unread: text, in_string: false, ready: VecDeque::new() }
    }

    fn take_one(&mut self) {
        let Some((&byte, rest)) = self.unread.split_first() else { return };
        self.unread = rest;
        match byte {
            b'"' => {
                self.in_string = !self.in_string;
                self.ready.push_back(byte);
            }
            b'\\' if self.in_string && starts_an_escape(rest) => {
                self.ready.extend([byte, rest[0]]);
                self.unread = &rest[1..];
            }
            b'\\' if self.in_string => self.ready.extend(br"\\"),
            ..0x20 if self.in_string => self.ready.extend(format!(r"\u{byte:04x}").bytes()),
            b',' if !self.in_string && matches!(rest.trim_ascii_start().first(), Some(b'}' | b']')) => {
                self.ready.push_back(b' ');
            }
            _ => self.ready.push_back(byte),
        }
    }
}

fn starts_an_escape(after_backslash: &[u8]) -> bool {
    match after_backslash {
        [b'u', digits @ ..] => digits.get(..4).is_some_and(|four| four.iter().all(u8::is_ascii_hexdigit)),
        [next, ..] => br#""\/bfnrt"#.contains(next),
        [] => false,
    }
}

impl Read for Lenient<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.is_empty() {
            self.take_one();
        }
        self.ready.read(buffer)
    }
}
