//! `gainsay generate`: documents that are derived from the code, so that they cannot fall behind it.
//!
//! The references under `docs/` are this command's output, and a test fails when they are stale.

use serde_json::Value;

use crate::error::{Context, Result};
use crate::policy::Settings;
use crate::text;
use crate::ui::Ui;

/// Print shell completions, the man page, a JSON Schema or a reference.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay generate completions zsh > ~/.zfunc/_gainsay
  gainsay generate man | man -l -
  gainsay generate schema > gainsay.schema.json
  gainsay generate workflow gate > .github/workflows/gainsay.yml")]
pub struct Args {
    #[command(subcommand)]
    document: Document,
}

#[derive(clap::Subcommand)]
enum Document {
    /// Completions for a shell.
    Completions {
        /// The shell that will load them.
        shell: clap_complete::Shell,
    },
    /// The man page, with every command.
    Man,
    /// The JSON Schema of the settings files.
    Schema,
    /// The JSON Schema of `--format json` reports.
    ReportSchema,
    /// The reference of settings, in Markdown.
    Settings,
    /// The reference of commands, in Markdown.
    Commands,
    /// A GitHub Actions workflow.
    Workflow {
        /// What it does for each pull request.
        job: Workflow,
    },
}

#[derive(Clone, clap::ValueEnum)]
enum Workflow {
    /// Check the signed verdict, with no model.
    Gate,
    /// Do that, review what no verdict covers, and upload the findings as SARIF.
    Review,
}

/// `root` describes the whole command line.
pub fn run(args: &Args, mut root: clap::Command, ui: &Ui) -> Result<u8> {
    let text = match &args.document {
        Document::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut root, "gainsay", &mut script);
            text::decode(&script).into_owned()
        }
        Document::Man => man_page(root).context("cannot render the man page")?,
        Document::Schema => format!("{:#}", schema()),
        Document::ReportSchema => format!("{:#}", crate::report::schema()),
        Document::Settings => settings_reference(),
        Document::Commands => command_reference(root),
        Document::Workflow { job: Workflow::Gate } => include_str!("../../install/ci/gate.yml").into(),
        Document::Workflow { job: Workflow::Review } => include_str!("../../install/ci/review.yml").into(),
    };
    ui.say(text.trim_end());
    Ok(0)
}

/// The commands under `root`, ready to render their help.
fn commands(root: clap::Command) -> Vec<clap::Command> {
    // A fixed width, so that the text does not depend on the terminal.
    let mut root = root.disable_help_subcommand(true).term_width(100);
    root.build();
    root.get_subcommands().filter(|command| !command.is_hide_set()).cloned().collect()
}

fn man_page(root: clap::Command) -> std::io::Result<String> {
    let mut page = Vec::new();
    let man = clap_mangen::Man::new(root.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    for command in commands(root) {
        let name = command.get_name().to_uppercase();
        let examples = command.get_after_help().map(ToString::to_string);
        let man = clap_mangen::Man::new(command);
        let mut part = Vec::new();
        man.render_synopsis_section(&mut part)?;
        man.render_description_section(&mut part)?;
        man.render_options_section(&mut part)?;
        let part = text::decode(&part).replace("\n.SH ", "\n.SS ");
        let examples =
            examples.unwrap_or_default().replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq");
        page.extend(format!(".SH \"GAINSAY {name}\"\n{part}.PP\n.nf\n{examples}\n.fi\n").bytes());
    }
    Ok(text::decode(&page).into_owned())
}

fn command_reference(root: clap::Command) -> String {
    let sections = commands(root).into_iter().map(|mut command| {
        let help = command.render_long_help().to_string();
        let lines: Vec<_> = help.lines().map(str::trim_end).collect();
        format!("\n## gainsay {}\n\n```text\n{}\n```\n", command.get_name(), lines.join("\n"))
    });
    format!(
        "# Commands\n\nEach command's `--help`, as `gainsay generate commands` prints it.\n{}",
        String::from_iter(sections)
    )
}

fn schema() -> Value {
    schemars::schema_for!(Settings).to_value()
}

fn settings_reference() -> String {
    let schema = schema();
    let table = |properties: &Value| -> String {
        let rows = properties.as_object().into_iter().flatten().map(|(key, property)| {
            let default = match &property["default"] {
                Value::Null => "none".into(),
                value => format!("`{value}`"),
            };
            let meaning = property["description"].as_str().unwrap_or_default().replace('\n', " ");
            format!(
                "| `{key}` | {default} | {}{} |\n",
                meaning.replace('|', "\\|"),
                choices(&schema, property)
            )
        });
        format!("| Key | Default | Meaning |\n|---|---|---|\n{}", String::from_iter(rows))
    };
    format!(
        "{}\n## Keys\n\n{}\n## Keys under `[reviewer.NAME]`\n\n{}",
        include_str!("../../install/settings-preface.md"),
        table(&schema["properties"]),
        table(&schema["$defs"]["ReviewerSettings"]["properties"]),
    )
}

/// The values that a setting may have, if it is one of a few words.
fn choices(schema: &Value, property: &Value) -> String {
    let Some(kind) = property["$ref"].as_str().and_then(|name| schema.pointer(&name[1..])) else {
        return String::new();
    };
    let list = |key: &str| kind[key].as_array().into_iter().flatten();
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let plain = list("enum").map(|value| format!("<br>`{}`", word(value)));
    let described =
        list("oneOf").map(|one| format!("<br>`{}`: {}", word(&one["const"]), word(&one["description"])));
    plain.chain(described).collect()
}
