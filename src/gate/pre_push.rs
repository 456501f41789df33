//! git's pre-push hook: one line for each ref, `LOCAL-NAME LOCAL-ID REMOTE-NAME REMOTE-ID`.

use super::judge::{Gate, Role};
use super::landing::{Destination, Landing};
use super::project::Project;
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};
use crate::text::one_line;

pub fn judge(remote: &str, url: &str, lines: &str) -> Result<()> {
    if lines.trim().is_empty() {
        return Ok(());
    }
    let project = Project::new(Repo::current()?);
    let gate = Gate::new(&project, Role::PrePush);
    let lines = lines.lines().filter(|line| !line.trim().is_empty());
    let landings = lines.map(|line| landing(gate.repo, remote, line)).collect::<Result<Vec<_>>>()?;
    gate.scan_push(remote, url, &landings)?;
    gate.judge_all(&landings)
}

fn landing(repo: &Repo, remote: &str, line: &str) -> Result<Landing> {
    let unreadable =
        || Error::new("blocked: this is not what git gives a pre-push hook.").hint("Run `gainsay doctor`.");
    // From the right, because the first field is whatever was typed, such as `HEAD@{1 day ago}`.
    let [old, full_name, new, named] = line.trim().rsplitn(4, ' ').collect::<Vec<_>>()[..] else {
        return Err(unreadable());
    };
    let id =
        |hex: &str| hex.parse().map(|id: ObjectId| (!id.is_null()).then_some(id)).map_err(|_| unreadable());
    let not_a_commit = || {
        Error::new(format!("blocked: {} is not a commit, so it cannot be reviewed.", one_line(named)))
            .hint("A person can push it alone with `git push --no-verify`.")
    };
    Ok(Landing {
        source: id(new)?.map(|id| repo.commit_of(id).ok_or_else(not_a_commit)).transpose()?,
        named: named.into(),
        // git leaves out a ref that it would reject, so whatever is not a fast-forward is forced.
        onto: Destination::Remote { remote: remote.into(), full_name: full_name.into(), forced: true },
        old: id(old)?,
    })
}
