//! Writes `RUNS.csv`.

use std::borrow::Cow;
use std::io;

use super::column::{Column, outcome_name};
use super::distinct;
use super::text::{guarded, is_unsafe, parameter_hazard};
use crate::data::{Run, Value};

/// Writes a line for each run. [`read`](super::read) gives the same runs back.
pub fn write(runs: &[Run], out: impl io::Write) -> io::Result<()> {
    let parameters = distinct(runs.iter().flat_map(|run| run.setting.parameters.keys()));
    let observed = distinct(runs.iter().flat_map(|run| run.observed.keys()));
    let mut columns = Column::FIXED.to_vec();
    columns.splice(1..1, parameters.into_iter().cloned().map(Column::Parameter));
    columns.extend(observed.into_iter().cloned().map(Column::Observed));

    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(columns.iter().map(Column::name))?;
    for run in runs {
        let cells: Vec<_> = columns.iter().map(|column| cell(run, column).unwrap_or_default()).collect();
        writer.write_record(cells.iter().map(|cell| cell.as_bytes()))?;
    }
    writer.flush()
}

fn cell<'a>(run: &'a Run, column: &Column) -> Option<Cow<'a, str>> {
    let setting = &run.setting;
    Some(match column {
        Column::Id => guarded(run.id.as_ref()?, is_unsafe),
        Column::Kind => guarded(Some(&setting.kind).filter(|kind| !kind.is_empty())?, is_unsafe),
        Column::Image => guarded(setting.image.as_ref()?, is_unsafe),
        Column::Cpus => setting.cpus?.to_string().into(),
        Column::Ranks => setting.ranks?.to_string().into(),
        Column::RequestedMemory => run.requested_memory_bytes?.to_string().into(),
        Column::Outcome => outcome_name(run.outcome).into(),
        Column::PeakMemory => run.peak_memory_bytes?.to_string().into(),
        Column::Runtime => run.runtime_seconds?.to_string().into(),
        Column::FinishedAt => run.finished_at?.to_string().into(),
        Column::Parameter(name) => match setting.parameters.get(name)? {
            Value::Number(number) => number.to_string().into(),
            Value::Text(text) => guarded(text, parameter_hazard(name)),
        },
        Column::Observed(name) => run.observed.get(name)?.to_string().into(),
        Column::Nameless => return None,
    })
}
