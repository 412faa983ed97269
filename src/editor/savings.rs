//! The findings of an audit as the page shows them, each with the edit that applies its fix.

use super::project::Project;
use super::protocol::{AtlasId, Edit, Saving, Selection};
use crate::model::Result;
use crate::review::audit::TargetAudit;
use crate::run::{Batch, RunOptions};

/// Audits the target that the project shows.
pub(super) fn of(project: &Project) -> Result<Vec<Saving>> {
    let mut batch = Batch::of_config(project.config.clone(), &project.file);
    batch.targets.extend(project.target.clone());
    let audit = TargetAudit::of(&batch, &RunOptions::default(), false)?;
    let mut savings = Vec::new();
    for (atlas, finding, fields) in audit.findings() {
        let atlas = AtlasId { table: atlas.table.clone(), folder: atlas.subfolder.clone() };
        let edit = finding.fix.setting().map(|(key, value)| Edit::SetSprites {
            atlas: atlas.clone(),
            selection: Selection::Sprites { paths: finding.sprites.iter().map(|sprite| sprite.path.clone()).collect() },
            key: key.to_owned(),
            value,
            only_for_target: finding.fix.is_for_target(),
        });
        savings.push(Saving { atlas, finding: fields, edit });
    }
    Ok(savings)
}
