//! JSON and SARIF against their schemas.

use std::path::Path;

use gainsay::report::Format;

use super::hostile::poisoned;
use super::{each_verdict, full, render};
use crate::support::{Sandbox, real_tool, run};

const OURS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/report.schema.json");

#[test]
#[ignore = "needs .ci/tools"]
fn json_and_sarif_are_valid_for_every_verdict() {
    let scratch = Sandbox::empty();
    scratch.add_real_tools(&["check-jsonschema"]);
    let mut json = Vec::new();
    let mut sarif = Vec::new();
    each_verdict(|sandbox, args, _, code| {
        sandbox.gainsay(&[args, &["--out", "../out"]].concat()).expect(code);
        json.push(sandbox.read("../out/gainsay-report.json"));
        sarif.push(sandbox.read("../out/gainsay-report.sarif"));
    });
    for report in [full(), poisoned("/ a%b#[\u{1b}é\n")] {
        json.push(render(&report, Format::Json));
        sarif.push(render(&report, Format::Sarif));
    }
    let validate = |schema: &Path, documents: &[String]| {
        let mut command = scratch.command("check-jsonschema");
        // The official schema has a stray `]`, which a pattern in Unicode mode may not.
        command.args(["--regex-variant", "nonunicode", "--schemafile"]).arg(schema);
        command
            .args(documents.iter().enumerate().map(|(at, text)| scratch.write(format!("{at}.json"), text)));
        run(command, "")
    };
    let ours = Path::new(OURS);
    let official = real_tool("sarif-2.1.0.json");
    validate(ours, &json).expect(0);
    validate(&official, &sarif).expect(0);
    // Neither schema takes just anything.
    validate(ours, &[json[0].replace("\"coverage\"", "\"other\"")]).expect(1);
    validate(&official, &[sarif[0].replace("\"driver\"", "\"other\"")]).expect(1);
}
