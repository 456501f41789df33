//! Wires the hooks and skills in and out.
