use clap::Args;
use git_rework_core::inspect::doctor::{Diagnosis, examine};
use git_rework_core::model::{Finding, Result, SCHEMA};

use super::TextOrJson;
use crate::args::Repositories;
use crate::failure::Outcome;
use crate::fleet::Fleet;
use crate::fleet::remote::Need;
use crate::output::{self, Output};
use crate::render::{Document, Style, Text};

const CHECKED: &str = "Checked: depth, missing objects, dates, branches, git-ai notes, \
                       identities, formatter commits, generated files and markers.";

/// Whether this history can be trusted, with the command or config line that mends each finding
#[derive(Args)]
pub struct DoctorArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<TextOrJson>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    repositories: Repositories,
}

impl DoctorArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let fleet = self.repositories.fleet()?;
        let diagnosis =
            output::with_progress("Diffing files", &fleet.progress, || diagnose(&fleet))?;
        let failures: Vec<_> = diagnosis
            .findings
            .iter()
            .filter(|finding| finding.is_failure())
            .cloned()
            .collect();
        output::warn(&failures);
        format.write(&self.output, &diagnosis, || document(&diagnosis))?;
        self.repositories.shared.conclude(&diagnosis.findings)
    }
}

fn diagnose(fleet: &Fleet) -> Result<Diagnosis> {
    let visited = fleet.visit(Need::Files, |annotated| {
        Ok((annotated.project.name.clone(), examine(annotated)?))
    })?;
    let mut diagnosis = Diagnosis {
        schema: SCHEMA,
        repositories: Vec::new(),
        findings: visited.findings,
    };
    for (name, findings) in visited.results {
        diagnosis.repositories.push(name);
        diagnosis.findings.extend(findings);
    }
    Ok(diagnosis)
}

fn document(diagnosis: &Diagnosis) -> Document {
    let mut document = Document::default();
    for findings in diagnosis
        .findings
        .chunk_by(|a, b| a.repository == b.repository)
    {
        document.heading(Style::Foreign.of(&findings[0].repository));
        for finding in findings {
            let label = if finding.is_doubt {
                Style::Caution.of("doubt: ")
            } else {
                Style::Faint.of("advice: ")
            };
            document.list([
                label + Style::Foreign.of(&finding.message) + ".",
                Text::from("  ") + remedy(finding),
            ]);
        }
    }
    let verdict = if diagnosis.findings.iter().any(|finding| finding.is_doubt) {
        "Some data is missing."
    } else {
        "No data is missing."
    };
    document.paragraph(Style::Strong.of(verdict) + " " + CHECKED);
    document
}

/// Remedies mark their commands with backticks.
pub fn remedy(finding: &Finding) -> Text {
    let styles = [Style::Plain, Style::Code].into_iter().cycle();
    finding
        .remedy
        .split('`')
        .zip(styles)
        .fold(Text::default(), |text, (part, style)| text + style.of(part))
}
