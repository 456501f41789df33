//! Reads the lines of a file such as `.env`.
//!
//! Both the test for a copy of a secret file and the test for what one holds go by these lines, so
//! comments and blank lines make no difference to either.

pub(super) fn sets_variable(line: &str) -> bool {
    line.trim_start_matches("export ").split_once('=').is_some_and(|(name, _)| is_constant(name))
}

pub(super) fn is_constant(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

/// The lines that are neither blank nor comments.
pub(super) fn statements(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The name and the value of a line such as `A="b"`.
pub(super) fn setting(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim_start_matches("export ").split_once('=')?;
    let name = name.trim_end();
    let is_name =
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
    if is_name { Some((name, value.trim().trim_matches(['"', '\'']))) } else { None }
}
