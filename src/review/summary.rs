//! `--synthesize`: one reviewer's paragraph about a verdict that is already decided.
//!
//! The model is shown the result and not the code, and nothing that it says can change the verdict. The
//! paragraph is stored by its prompt, so the same result is not summed up twice.

use super::outcome::{Finding, Report};
use super::prompt::Draft;
use super::round::Panel;
use crate::error::Result;
use crate::reviewer::Summary;
use crate::store::Store;
use crate::text;

const MAX_FINDINGS: usize = 50;

pub fn write(report: &Report, panel: &mut Panel, store: &Store) -> Result<Option<String>> {
    let line = |finding: &Finding| {
        let disposition = finding.disposition.as_str();
        format!("- {disposition} {} at {}: {}\n", finding.severity.as_str(), finding.place(), finding.claim)
    };
    let findings: String = report.findings.iter().take(MAX_FINDINGS).map(line).collect();
    let prompt = Draft::new(include_str!("prompt/texts/summary.md"))
        .untrusted("The result", format!("{}: {}\n{findings}", report.verdict.as_str(), report.reason))
        .trusted("Your answer", include_str!("prompt/texts/summary-answer.md"))
        .seal()?;
    let name = format!("answers/summaries/{}", text::digest([prompt.as_str()]));
    if let Ok(Some(Summary { summary })) = store.read(&name) {
        return Ok(Some(summary));
    }
    let Some(answer) = panel.ask_anyone::<Summary>(prompt, "summary")? else { return Ok(None) };
    store.write(&name, &answer)?;
    Ok(Some(answer.summary))
}
