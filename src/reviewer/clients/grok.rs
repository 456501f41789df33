//! xAI's Grok Build, from its headless guide. It has not been run against the real client.

use super::{Client, answer, busiest_model, failure, names, objects};
use crate::process::Finished;
use crate::reviewer::call::{Request, Said};
use crate::reviewer::launch::Launch;
use crate::reviewer::{Failure, MAX_PROMPT_BYTES, Sight};

pub const CLIENT: Client = Client {
    name: "grok",
    vendor: "xai",
    confined: false,
    login: "Run `grok login` or set XAI_API_KEY",
    sight: Sight::Folder,
    models: || names("grok-4.6 grok-4.5"),
    max_prompt_bytes: MAX_PROMPT_BYTES,
    variables: "XAI_* GROK_HOME GROK_CODE_XAI_API_KEY GROK_DEPLOYMENT_KEY GROK_AUTH_* GROK_OIDC_* \
        GROK_CLI_CHAT_PROXY_BASE_URL GROK_MODELS_*",
    default_model: || None,
    alias: |_| None,
    effort: |_, _| None,
    prepare,
    is_offline: |_| false,
    read,
};

/// MCP tools survive `--tools`, hence the rule that denies them.
const FLAGS: &str = "--verbatim --output-format json --tools read_file,grep,list_dir --deny MCPTool \
    --disable-web-search --no-subagents --no-memory --no-auto-update --sandbox strict";

fn prepare(launch: &mut Launch, request: &Request) -> Result<(), Failure> {
    // Grok does not read stdin, and its sandbox lets it read the temporary folder.
    launch.stdin = "".into();
    let prompt = launch.write("tmp/prompt.txt", request.prompt)?;
    launch.command.args(FLAGS.split_whitespace()).arg("--prompt-file").arg(prompt);
    launch.command.arg("--json-schema").arg(request.schema.to_string());
    if request.export.is_none() {
        launch.command.args(["--deny", "Read", "--deny", "Grep"]);
    }
    Ok(())
}

fn read(finished: &Finished) -> Said {
    let envelope = objects(&finished.stdout).pop().unwrap_or_default();
    let text = match envelope["type"].as_str() {
        Some("error") => Err(failure(&[&envelope["message"]])),
        _ => answer(&envelope["structuredOutput"], &envelope["text"]),
    };
    Said {
        text,
        model: busiest_model(&envelope["modelUsage"]),
        tokens: envelope["usage"]["total_tokens"].as_u64(),
        cost: envelope["total_cost_usd"].as_f64(),
    }
}
