//! `--synthesize`: one reviewer's paragraph about a verdict that is already decided.

use super::outcome::{Finding, Report};
use super::panel::{Ask, Panel};
use super::prompt::Draft;
use crate::error::Result;
use crate::reviewer::Summary;
use crate::store::Store;
use crate::text;

const MAX_FINDINGS: usize = 50;

pub fn write(report: &Report, panel: &mut Panel, store: &Store) -> Result<Option<String>> {
    let line = |finding: &Finding| {
        let (disposition, severity) = (finding.disposition.as_str(), finding.severity.as_str());
        format!("- {disposition} {severity} at {}: {}\n", finding.place(), finding.claim)
    };
    let findings: String = report.findings.iter().take(MAX_FINDINGS).map(line).collect();
    let prompt = Draft::new(include_str!("prompts/summary.md"))
        .untrusted("The result", format!("{}: {}\n{findings}", report.verdict.as_str(), report.reason))
        .trusted("Your answer", include_str!("prompts/summary-answer.md"))
        .seal()?;
    let name = format!("answers/summaries/{}", text::digest([prompt.as_str()]));
    let mut summary: Option<Summary> = store.read(&name).ok().flatten();
    if summary.is_none() {
        let seats = (0..panel.seats.len()).filter(|&seat| !panel.seats[seat].is_out()).take(1).collect();
        let ask = Ask { seats, prompt, paths: Vec::new(), about: "summary".into() };
        // A summary that fails must not make its writer look like a failed reviewer.
        let failures: Vec<_> = panel.seats.iter().map(|seat| seat.failure.clone()).collect();
        panel.ask_all(&[ask], |_, _, _, answer| store.write(&name, &*summary.insert(answer)))?;
        panel.seats.iter_mut().zip(failures).for_each(|(seat, failure)| seat.failure = failure);
    }
    Ok(summary.map(|summary| summary.summary))
}
