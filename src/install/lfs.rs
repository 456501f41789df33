//! Git LFS uploads a push's large files from its own pre-push hook, which it writes only where there
//! is none. With ours there first, a push would send pointers and no content. So our hook does that
//! upload, and uninstall hands the job back.

use std::path::Path;

use super::draft::peek;
use super::edit::SHEBANG;
use super::layout::{Layout, entries, resolve};
use crate::git::Repo;

const UPLOAD: &str = include_str!("../../hooks/lfs.sh");

/// The lines that upload. `rest` is shell text for the script that runs after them.
pub fn upload_lines(rest: &str) -> String {
    UPLOAD[SHEBANG.len()..].replace("@REST@", rest)
}

/// Whether this clone may hold large files that a push has to upload. `hooks/lfs.sh` asks the same.
pub fn is_in_use(repo: &Repo) -> bool {
    let has_objects = !entries(&repo.common_dir().join("lfs/objects")).is_empty();
    (has_objects || repo.git(&["config", "lfs.storage"]).is_ok())
        && repo.git(&["config", "--get-regexp", r"^filter\.lfs\."]).is_ok()
}

/// Whether a hook's text names the upload, be it in our lines or in Git LFS's own.
pub fn uploads(script: &str) -> bool {
    let mut code = script.lines().filter_map(|line| line.split('#').next());
    code.any(|line| line.replace('\'', "").contains("lfs pre-push"))
}

/// Has Git LFS write its hooks, once ours is gone. Gives what the user must know of that.
pub fn hand_back(repo: &Repo, layout: &Layout, hooks_folder: &Path) -> Option<String> {
    let folder = resolve(hooks_folder);
    let hook = folder.join("pre-push");
    if !is_in_use(repo) || uploads(&peek(&hook)) {
        return None;
    }
    let name = layout.show(&hook);
    // Any other folder may be tracked, or shared with other repositories.
    if folder.starts_with(&layout.git) && !hook.exists() {
        // It fails at another hook that is taken, after it has written this one. So look at the file.
        let _ = repo.git(&["lfs", "update"]);
        if uploads(&peek(&hook)) {
            return Some(format!("Git LFS now has its own hook in {name}, to upload your large files."));
        }
    }
    Some(format!(
        "Warning: gainsay no longer uploads your Git LFS files. Before you push, see that {name} does: \
         `git lfs update --manual` prints the lines."
    ))
}
