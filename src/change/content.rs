//! What a file's bytes are: text, data or a program. Text is decoded so that nothing is lost, which
//! makes a diff of the text a diff of the bytes.

use std::fmt::Write;

use encoding_rs::{UTF_16BE, UTF_16LE};

/// How much of a file is enough to tell what it is.
pub const OPENING_BYTES: usize = 8000;

/// Stands before the two hex digits of a byte that is not part of a UTF-8 character.
pub const BYTE_MARK: char = '\u{fffd}';

/// How executables, libraries and bytecode begin: ELF, Mach-O, Java, Windows, WebAssembly, `ar`,
/// Dalvik, Lua, LLVM, and a script that carries binary data.
const PROGRAM_OPENINGS: [&[u8]; 13] = [
    b"\x7fELF",
    b"\xfe\xed\xfa\xce",
    b"\xfe\xed\xfa\xcf",
    b"\xce\xfa\xed\xfe",
    b"\xcf\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    b"MZ",
    b"\0asm",
    b"!<arch>\n",
    b"dex\n",
    b"\x1bLua",
    b"BC\xc0\xde",
    b"#!",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Text(String),
    /// Never sent. The bytes are kept so that the guard can look for secrets in them.
    Binary(Vec<u8>),
    /// With the pointer's own text.
    LfsPointer(String),
    Submodule,
    /// Only its opening was looked at.
    TooLarge(Nature),
    /// Set by the guard: never sent.
    Withheld,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    Text,
    Data,
    Program,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    /// Any bytes that are not UTF-8 are spelled with [`BYTE_MARK`].
    #[default]
    Utf8,
    Utf8WithMark,
    Utf16 {
        big_endian: bool,
        with_mark: bool,
    },
    Utf32 {
        big_endian: bool,
    },
}

impl Content {
    pub fn from_bytes(bytes: Vec<u8>) -> (Self, Encoding) {
        match decode(&bytes) {
            None => (Self::Binary(bytes), Encoding::default()),
            Some((text, encoding)) if is_lfs_pointer(&text) => (Self::LfsPointer(text), encoding),
            Some((text, encoding)) => (Self::Text(text), encoding),
        }
    }
}

impl Nature {
    /// What a file is, going by its first bytes.
    pub fn of_opening(bytes: &[u8]) -> Self {
        match decode(bytes) {
            Some(_) => Self::Text,
            None => Self::of_binary(bytes),
        }
    }

    pub fn of_binary(bytes: &[u8]) -> Self {
        if PROGRAM_OPENINGS.iter().any(|opening| bytes.starts_with(opening)) {
            Self::Program
        } else {
            Self::Data
        }
    }
}

impl Encoding {
    pub fn describe(self) -> String {
        match self {
            Self::Utf8 => "UTF-8".into(),
            Self::Utf8WithMark => "UTF-8 with a byte order mark".into(),
            Self::Utf16 { big_endian, with_mark } => {
                let order = if big_endian { "BE" } else { "LE" };
                format!("UTF-16{order} {} a byte order mark", if with_mark { "with" } else { "without" })
            }
            Self::Utf32 { big_endian } => format!("UTF-32{}", if big_endian { "BE" } else { "LE" }),
        }
    }
}

/// The text, unless the bytes are binary.
pub fn decode(bytes: &[u8]) -> Option<(String, Encoding)> {
    if let Some(wide) = utf32(bytes).or_else(|| utf16(bytes)).filter(|(text, _)| !is_binary(text.as_bytes()))
    {
        return Some(wide);
    }
    if is_binary(bytes) {
        return None;
    }
    Some(match bytes.strip_prefix(b"\xef\xbb\xbf") {
        Some(rest) => (spell_stray_bytes(rest), Encoding::Utf8WithMark),
        None => (spell_stray_bytes(bytes), Encoding::Utf8),
    })
}

fn utf32(bytes: &[u8]) -> Option<(String, Encoding)> {
    let ([mark, units @ ..], []) = bytes.as_chunks::<4>() else { return None };
    let big_endian = mark[0] == 0;
    let number = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
    if number(*mark) != 0xfeff {
        return None;
    }
    let text = units.iter().map(|unit| char::from_u32(number(*unit))).collect::<Option<_>>()?;
    Some((text, Encoding::Utf32 { big_endian }))
}

/// Without a mark, UTF-16 is known by the zero that it puts beside each ASCII character.
fn utf16(bytes: &[u8]) -> Option<(String, Encoding)> {
    let (big_endian, with_mark) = match bytes {
        [0xff, 0xfe, ..] => (false, true),
        [0xfe, 0xff, ..] => (true, true),
        [1..=0x7f, 0, 1..=0x7f, 0, 1..=0x7f, 0, 1..=0x7f, 0, ..] => (false, false),
        [0, 1..=0x7f, 0, 1..=0x7f, 0, 1..=0x7f, 0, 1..=0x7f, ..] => (true, false),
        _ => return None,
    };
    let body = if with_mark { &bytes[2..] } else { bytes };
    let decoder = if big_endian { UTF_16BE } else { UTF_16LE };
    let text = decoder.decode_without_bom_handling_and_without_replacement(body)?;
    Some((text.into_owned(), Encoding::Utf16 { big_endian, with_mark }))
}

/// One stray NUL must not hide a source file from review, so it takes many odd bytes to make a binary.
fn is_binary(bytes: &[u8]) -> bool {
    if memchr::memchr(0, bytes).is_none() {
        return false;
    }
    let is_odd = |byte: &&u8| byte.is_ascii_control() && !matches!(byte, b'\t'..=b'\r' | 0x1b);
    bytes.iter().filter(is_odd).count() * 20 > bytes.len()
}

/// The mark itself is spelled as its three bytes, so that no two inputs give one text.
fn spell_stray_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        if chunk.valid().contains(BYTE_MARK) {
            text += &chunk.valid().replace(BYTE_MARK, "\u{fffd}ef\u{fffd}bf\u{fffd}bd");
        } else {
            text += chunk.valid();
        }
        for byte in chunk.invalid() {
            write!(text, "{BYTE_MARK}{byte:02x}").expect("a string takes any text");
        }
    }
    text
}

fn is_lfs_pointer(text: &str) -> bool {
    let mut lines = text.lines();
    text.len() < 1024
        && lines.next() == Some("version https://git-lfs.github.com/spec/v1")
        && lines.all(|line| {
            line.split_once(' ').is_some_and(|(key, value)| {
                (matches!(key, "oid" | "size") || key.starts_with("ext-"))
                    && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b':')
            })
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_inputs_decode_alike() {
        let pieces: [&[u8]; 8] = [
            b"a",
            b"e9",
            b"\xe9",
            "é".as_bytes(),
            "\u{fffd}".as_bytes(),
            b"\xef\xbb\xbf",
            b"\xff\xfe",
            b"\xef",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut seen = std::collections::HashMap::new();
        for _ in 0..5000 {
            let bytes: Vec<u8> =
                (0..random.usize(..5)).flat_map(|_| pieces[random.usize(..8)].to_vec()).collect();
            let (text, encoding) = decode(&bytes).expect("it has no NUL");
            assert_eq!(*seen.entry((text, encoding.describe())).or_insert(bytes.clone()), bytes);
        }
    }

    #[test]
    fn utf16_is_text_with_or_without_its_mark_and_utf32_with_it() {
        let little: Vec<u8> = "exit 1\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "\u{feff}exit 1\n".encode_utf16().flat_map(u16::to_be_bytes).collect();
        let wide = "\u{feff}exit 1\n".chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
        for bytes in [little, big, wide] {
            assert_eq!(decode(&bytes).unwrap().0, "exit 1\n");
        }
    }

    #[test]
    fn a_program_is_told_from_data() {
        assert_eq!(Nature::of_opening(b"\x7fELF\x02\x01\x01\0\0\0\0"), Nature::Program);
        assert_eq!(Nature::of_opening(b"PK\x03\x04\0\0\0\0"), Nature::Data);
        assert_eq!(Nature::of_opening(b"#!/bin/sh\n"), Nature::Text);
    }
}
