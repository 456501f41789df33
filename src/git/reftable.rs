//! The refs of a repository that keeps them in a reftable.
//!
//! gix cannot read that format, so git lists all refs once, and `refs` answers from the list.

use std::collections::BTreeMap;

use gix::ObjectId;

/// By full name.
pub(super) type RefTable = BTreeMap<String, ListedRef>;

pub(super) struct ListedRef {
    /// What it points at, with tags peeled.
    pub object: Option<ObjectId>,
    /// The ref that it stands for, if it is symbolic.
    pub target: Option<String>,
}

/// The arguments of the git command whose output [`parse`] reads.
pub(super) const LIST: [&str; 2] =
    ["for-each-ref", "--format=%(refname) %(symref) %(objectname) %(*objectname)"];

pub(super) fn parse(printed: &[u8]) -> RefTable {
    let mut table = RefTable::new();
    for line in String::from_utf8_lossy(printed).lines() {
        if let [name, target, id, peeled] = line.split(' ').collect::<Vec<_>>()[..] {
            let object = peeled.parse().or(id.parse()).ok();
            let target = if target.is_empty() { None } else { Some(target.into()) };
            table.insert(name.into(), ListedRef { object, target });
        }
    }
    table
}
