//! Outside linters. Each sees masked copies of the changed files and none of the project's
//! configuration, which can be code, and none may use the network.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::change::{FileChange, Mode};
use crate::process::{self, Job};
use crate::review::outcome::{Lead, ToolState};
use crate::review::prompt::diff::is_fragment;
use crate::reviewer;

const DEADLINE: Duration = Duration::from_secs(60);
const SEMGREP_RULES: &str = "semgrep-rules.yml";

pub struct Linter {
    pub name: &'static str,
    extensions: &'static [&'static str],
    /// Run in a folder whose `src` holds the files.
    arguments: &'static str,
    output: Pointers,
}

/// Where things are in a linter's JSON. `path` and the next three are within one result.
struct Pointers {
    results: &'static str,
    path: &'static str,
    line: &'static str,
    rule: &'static str,
    message: &'static str,
    /// The files that it could not read.
    errors: &'static str,
}

pub const ALL: [Linter; 5] = [
    Linter {
        name: "ruff",
        extensions: &["py", "pyi"],
        arguments: "check --isolated --no-cache --no-respect-gitignore --ignore-noqa --select F,B,PLE \
                    --output-format json src",
        output: Pointers {
            results: "",
            path: "/filename",
            line: "/location/row",
            rule: "/code",
            message: "/message",
            errors: "/errors",
        },
    },
    Linter {
        name: "bandit",
        extensions: &["py"],
        // B101 is every `assert`.
        arguments: "--quiet --ignore-nosec --skip B101 --format json --recursive src",
        output: Pointers {
            results: "/results",
            path: "/filename",
            line: "/line_number",
            rule: "/test_id",
            message: "/issue_text",
            errors: "/errors",
        },
    },
    Linter {
        name: "eslint",
        extensions: &["js", "mjs", "cjs"],
        arguments: "--no-config-lookup --no-inline-config --format json --rule no-eval:2 --rule no-unreachable:2 \
                    --rule no-dupe-keys:2 --rule no-const-assign:2 --rule no-cond-assign:2 --rule no-self-compare:2 \
                    --rule no-fallthrough:2 --rule no-unsafe-finally:2 --rule no-unsafe-negation:2 \
                    --rule no-unsafe-optional-chaining:2 --rule use-isnan:2 --rule valid-typeof:2 src",
        output: Pointers {
            results: "",
            path: "/filePath",
            line: "/line",
            rule: "/ruleId",
            message: "/message",
            errors: "/errors",
        },
    },
    Linter {
        name: "gosec",
        extensions: &["go"],
        arguments: "-fmt json -no-fail -nosec -tests ./src/...",
        output: Pointers {
            results: "/Issues",
            path: "/file",
            line: "/line",
            rule: "/rule_id",
            message: "/details",
            errors: "/Golang errors",
        },
    },
    Linter {
        name: "semgrep",
        extensions: &[
            "py", "js", "jsx", "ts", "tsx", "go", "java", "rb", "c", "cpp", "cs", "php", "rs", "kt",
        ],
        arguments: "scan --config semgrep-rules.yml --metrics off --disable-version-check --disable-nosem \
                    --no-git-ignore --quiet --json src",
        output: Pointers {
            results: "/results",
            path: "/path",
            line: "/start/line",
            rule: "/check_id",
            message: "/extra/message",
            errors: "/errors",
        },
    },
];

impl Linter {
    pub fn reads(&self, file: &FileChange) -> bool {
        let is_file = file.new.as_ref().is_some_and(|side| side.mode != Mode::Link);
        is_file && !file.hunks.is_empty() && !is_fragment(file) && self.extensions.contains(&extension(file))
    }

    pub fn run(&self, files: &[&FileChange], semgrep_rules: Option<&[u8]>) -> (ToolState, Vec<Lead>) {
        // semgrep's stock rules are on the network.
        let has_rules = semgrep_rules.is_some() || !self.arguments.contains(SEMGREP_RULES);
        let program = match reviewer::find_program(self.name) {
            Some(program) if has_rules => program,
            _ => return (ToolState::Unavailable, Vec::new()),
        };
        let files: Vec<_> = files.iter().copied().filter(|file| self.reads(file)).collect();
        let Some(output) = self.printed(&program, &files, semgrep_rules) else {
            return (ToolState::Partial, Vec::new());
        };
        let Pointers { results, path, line, rule, message, errors } = self.output;
        let mut is_partial =
            output.pointer(errors).is_some_and(|errors| errors.to_string().len() > "null".len());
        let mut leads = Vec::new();
        for result in output.pointer(results).and_then(Value::as_array).into_iter().flatten() {
            let text = |value: &Value, pointer| {
                value.pointer(pointer).map(|at| at.as_str().map_or(at.to_string(), Into::into))
            };
            let folder = text(result, path).and_then(|path| path.rsplit('/').nth(1)?.parse::<usize>().ok());
            let Some(file) = folder.and_then(|index| files.get(index)) else { continue };
            // eslint nests each file's results.
            for one in result["messages"].as_array().map_or(std::slice::from_ref(result), Vec::as_slice) {
                is_partial |= one["fatal"] == true;
                let line = text(one, line).and_then(|line| line.split('-').next()?.parse::<usize>().ok());
                leads.extend(line.filter(|&line| line > 0 && file.adds_line(line - 1)).map(|line| Lead {
                    file: file.path.clone(),
                    line,
                    tool: self.name.into(),
                    rule: text(one, rule).filter(|rule| rule != "null").unwrap_or("syntax".into()),
                    message: text(one, message).unwrap_or_default().chars().take(300).collect(),
                }));
            }
        }
        (if is_partial { ToolState::Partial } else { ToolState::Complete }, leads)
    }

    fn printed(&self, program: &Path, files: &[&FileChange], semgrep_rules: Option<&[u8]>) -> Option<Value> {
        let dir = process::scratch_dir().ok()?;
        // Numbered folders and plain names: no file can pass for configuration, or be ignored by its path.
        for (index, file) in files.iter().enumerate() {
            let folder = dir.path().join(format!("src/{index}"));
            let stem = if file.path.ends_with("__init__.py") { "__init__" } else { "changed" };
            std::fs::create_dir_all(&folder).ok()?;
            std::fs::write(folder.join(format!("{stem}.{}", extension(file))), file.new_text()).ok()?;
        }
        std::fs::write(dir.path().join(SEMGREP_RULES), semgrep_rules.unwrap_or_default()).ok()?;
        std::fs::write(dir.path().join("go.mod"), "module changed\n\ngo 1.22\n").ok()?;
        let mut command = Command::new(program);
        command
            .args(self.arguments.split_whitespace())
            .current_dir(&dir)
            .env_clear()
            .envs(reviewer::basic_environment());
        command.envs([
            ("GOPROXY", "off"),
            ("GOTOOLCHAIN", "local"),
            ("CGO_ENABLED", "0"),
            ("SEMGREP_SEND_METRICS", "off"),
        ]);
        serde_json::from_slice(&process::run(&mut command, &Job::within(DEADLINE)).ok()?.stdout).ok()
    }
}

fn extension(file: &FileChange) -> &str {
    file.path.rsplit_once('.').map_or("", |(_, extension)| extension)
}
