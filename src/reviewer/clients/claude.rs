//! Claude Code.

use serde_json::Value;

use super::{
    Client, answer, busiest_model, failure, names, objects, plain, string, sum, user_folder, user_json,
};
use crate::process::Finished;
use crate::reviewer::answer::relaxed;
use crate::reviewer::call::{Request, Said};
use crate::reviewer::environment::{CONNECTION, GOOGLE_CLOUD, inherited, is_listed, variable};
use crate::reviewer::launch::Launch;
use crate::reviewer::{Failure, MAX_PROMPT_BYTES, Sight, effort};

pub const CLIENT: Client = Client {
    name: "claude",
    vendor: "anthropic",
    confined: true,
    login: "Run `claude auth login` or set ANTHROPIC_API_KEY",
    sight: Sight::Tools,
    models: || names("opus sonnet"),
    max_prompt_bytes: MAX_PROMPT_BYTES,
    variables: "ANTHROPIC_* CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_* CLAUDE_CODE_SKIP_* \
        CLAUDE_CODE_CLIENT_* CLAUDE_CODE_CERT_STORE CLAUDE_CODE_PROXY_RESOLVES_HOSTS CLAUDE_CODE_MAX_OUTPUT_TOKENS \
        CLAUDE_CODE_DISABLE_* DISABLE_TELEMETRY DISABLE_ERROR_REPORTING DISABLE_PROMPT_CACHING API_TIMEOUT_MS \
        CLOUD_ML_REGION VERTEX_REGION_*",
    default_model: || setting("ANTHROPIC_MODEL").or_else(|| string(&user_settings().ok()?["model"])),
    alias: |name| setting(&format!("ANTHROPIC_DEFAULT_{}_MODEL", name.to_uppercase())),
    effort: |wanted, _| Some(effort::at_least(wanted, None)),
    prepare,
    is_offline: |_| false,
    read,
};

/// A cloud's credentials are passed only when claude is set to use that cloud.
const CLOUDS: [(&str, &str); 4] = [
    ("CLAUDE_CODE_USE_BEDROCK", "AWS_*"),
    ("CLAUDE_CODE_USE_MANTLE", "AWS_*"),
    ("CLAUDE_CODE_USE_VERTEX", GOOGLE_CLOUD),
    ("CLAUDE_CODE_USE_FOUNDRY", "AZURE_*"),
];

const FLAGS: &str = "-p --output-format stream-json --verbose --no-session-persistence --safe-mode --restricted \
    --strict-mcp-config --disable-slash-commands --permission-mode dontAsk";

/// The provider, login and model parts of the user's settings, which the flags would drop with the rest.
fn user_settings() -> Result<Value, Failure> {
    let keys =
        "env model modelOverrides effortLevel apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh";
    user_json(&user_folder("CLAUDE_CONFIG_DIR", ".claude").join("settings.json"), keys)
}

/// A variable as claude would see it: its settings win over the environment.
fn setting(name: &str) -> Option<String> {
    user_settings().unwrap_or_default()["env"].get(name).map(plain).or_else(|| variable(name))
}

fn prepare(launch: &mut Launch, request: &Request) -> Result<(), Failure> {
    let in_use = |switch: &str| setting(switch).is_some_and(|value| !matches!(&*value, "" | "0" | "false"));
    let cloud = CLOUDS.map(|(switch, variables)| if in_use(switch) { variables } else { "" }).join(" ");
    let mut settings = user_settings()?;
    let own = settings.as_object_mut().and_then(|settings| settings.remove("env")).unwrap_or_default();
    let allowed = format!("{} {CONNECTION} {cloud}", CLIENT.variables);
    let own = own.as_object().into_iter().flatten().filter(|(name, _)| is_listed(name, &allowed));
    let settings = launch.write("settings.json", settings.to_string())?;

    let command = &mut launch.command;
    command.envs(inherited(&cloud)).envs(own.map(|(name, value)| (name, plain(value))));
    // Without the first, claude attaches any file that the diff names as `@path`.
    command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1").env("CLAUDE_CODE_MAX_RETRIES", "2");
    command.args(FLAGS.split_whitespace()).args(["--setting-sources", ""]).arg("--settings").arg(settings);
    command.args(["--tools", request.export.map_or("", |_| "Read,Grep,Glob")]);
    command.args(request.effort.into_iter().flat_map(|effort| ["--effort", effort]));
    command.arg("--json-schema").arg(relaxed(request.schema).to_string());
    Ok(())
}

fn read(finished: &Finished) -> Said {
    let events = objects(&finished.stdout);
    let last = |kind: &str| events.iter().rfind(|event| event["type"] == kind);
    let Some(result) = last("result").or(events.last().filter(|event| event["type"].is_null())) else {
        return Said::only(Err(Failure::Silent));
    };
    let text = if result["subtype"] == "error_max_structured_output_retries" {
        Err(Failure::Unparseable)
    } else if result["is_error"] == true {
        Err(failure(&[
            &result["api_error_status"],
            &result["api_error"],
            &result["result"],
            &result["errors"],
        ]))
    } else {
        answer(&result["structured_output"], &result["result"])
    };
    // `modelUsage` names the model that was asked for; only a message names the one that answered.
    let served = last("assistant").and_then(|event| string(&event["message"]["model"]));
    let counts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
    Said {
        text,
        model: served.filter(|model| model != "<synthetic>").or_else(|| busiest_model(&result["modelUsage"])),
        tokens: sum(counts.map(|count| &result["usage"][count])),
        cost: result["total_cost_usd"].as_f64(),
    }
}
