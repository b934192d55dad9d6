//! A profile's records, in the bounded chunks that they are stored in. Nothing here touches the cluster.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use kube::ResourceExt;
use kube::api::ObjectMeta;

use super::record::{self, Record};
use super::retention;
use crate::api::{RunHistory, names};
use crate::data::Run;

/// Each new record rewrites the newest chunk, so chunks are far smaller than the API server allows.
const CHUNK_BYTES: usize = 48 * 1024;

/// Every stored attempt of one profile.
#[derive(Debug, Clone)]
pub struct Archive {
    profile: String,
    pub(super) chunks: Vec<Chunk>,
}

#[derive(Debug, Clone)]
pub(super) struct Chunk {
    pub metadata: ObjectMeta,
    pub records: Vec<Record>,
    /// Why it cannot be read. Such a chunk has no records here, and is never written.
    fault: Option<String>,
    pub is_changed: bool,
}

impl Archive {
    pub(super) fn new(profile: &str, objects: Vec<RunHistory>) -> Self {
        let chunks = objects.into_iter().sorted_by_key(|object| object.name_any()).map(|object| {
            let (records, fault) = match record::decode(&object.spec) {
                Ok(records) => (records, None),
                Err(fault) => (Vec::new(), Some(format!("RunHistory {} is left out: {fault}", object.name_any()))),
            };
            Chunk { metadata: object.metadata, records, fault, is_changed: false }
        });
        Self { profile: profile.to_owned(), chunks: chunks.collect() }
    }

    /// The records, in the order in which they were stored.
    pub fn records(&self) -> impl DoubleEndedIterator<Item = &Record> + Clone {
        self.chunks.iter().flat_map(|chunk| &chunk.records)
    }

    /// A message for each chunk that cannot be read.
    pub fn unreadable(&self) -> impl Iterator<Item = &str> {
        self.chunks.iter().filter_map(|chunk| chunk.fault.as_deref())
    }

    /// Whether a listing of the chunks shows nothing that this lacks. It may lag behind this archive's own writes.
    pub(super) fn is_as_new_as<'a>(&self, listed: impl ExactSizeIterator<Item = &'a ObjectMeta>) -> bool {
        let held: HashMap<_, _> =
            self.chunks.iter().map(|chunk| (&chunk.metadata.uid, chunk.metadata.generation)).collect();
        listed.len() == held.len()
            && listed.into_iter().all(|chunk| held.get(&chunk.uid).is_some_and(|&ours| ours >= chunk.generation))
    }

    /// Those of some records, each once, that are neither here nor so old that they may have made way already.
    pub(in crate::operator) fn unrecorded(&self, records: &[Record]) -> Vec<Record> {
        if records.is_empty() {
            return Vec::new();
        }
        let mut ids: HashSet<_> = self.records().map(|record| &record.run.id).collect();
        let newest = self.records().map(|record| record.run.finished_at).k_largest(retention::NEWEST_KEPT);
        let horizon = newest.into_iter().nth(retention::NEWEST_KEPT - 1).flatten();
        records
            .iter()
            .filter(|record| record.run.finished_at >= horizon && ids.insert(&record.run.id))
            .cloned()
            .collect()
    }

    /// Stores a record in place of the one with its id, which it returns, or else as the newest.
    pub(super) fn put(&mut self, record: Record) -> Option<Record> {
        for chunk in self.chunks.iter_mut().rev() {
            if let Some(stored) = chunk.records.iter_mut().find(|stored| stored.run.id == record.run.id) {
                chunk.is_changed |= *stored != record;
                return Some(std::mem::replace(stored, record));
            }
        }
        self.append([record]);
        None
    }

    /// Adds the runs that are not here yet, and counts them.
    ///
    /// Without an id, a run is here once for each equal one: repeats with equal results are separate evidence.
    pub(super) fn import(&mut self, runs: &[Run]) -> usize {
        let mut ids: HashSet<_> = self.records().filter_map(|record| record.run.id.clone()).collect();
        let mut unnamed = self.records().filter(|record| record.run.id.is_none()).map(Record::line).counts();
        let records = runs.iter().map(|run| Record { run: run.clone(), origin: None, adopted: None });
        let is_new = |record: &Record| match &record.run.id {
            Some(id) => ids.insert(id.clone()),
            None => unnamed.get_mut(&record.line()).filter(|left| **left > 0).map(|left| *left -= 1).is_none(),
        };
        let new = records.filter(is_new).collect_vec();
        let count = new.len();
        self.append(new);
        count
    }

    /// Drops what retention does not keep, and counts it.
    pub(super) fn trim(&mut self) -> usize {
        // Imported runs may be older than those stored before them.
        let by_age = self.records().map(|record| &record.run).enumerate().sorted_by_key(|(_, run)| run.finished_at);
        let (indices, runs): (Vec<_>, Vec<_>) = by_age.unzip();
        let dropped: HashSet<_> =
            indices.into_iter().zip(retention::survivors(&runs)).filter(|pair| !pair.1).map(|pair| pair.0).collect();
        let mut indices = 0..;
        for chunk in &mut self.chunks {
            let before = chunk.records.len();
            chunk.records.retain(|_| indices.next().is_some_and(|index| !dropped.contains(&index)));
            chunk.is_changed |= chunk.records.len() < before;
        }
        dropped.len()
    }

    fn append(&mut self, records: impl IntoIterator<Item = Record>) {
        let open = self.chunks.last().filter(|chunk| chunk.fault.is_none());
        let mut bytes = open.map_or(CHUNK_BYTES, |chunk| chunk.records.iter().map(|record| record.line().len()).sum());
        for record in records {
            if bytes >= CHUNK_BYTES {
                self.chunks.push(self.next_chunk());
                bytes = 0;
            }
            bytes += record.line().len();
            if let Some(chunk) = self.chunks.last_mut() {
                chunk.records.push(record);
                chunk.is_changed = true;
            }
        }
    }

    fn next_chunk(&self) -> Chunk {
        let number = |chunk: &Chunk| chunk.metadata.name.as_ref()?.rsplit_once('-')?.1.parse::<u32>().ok();
        let next = self.chunks.iter().filter_map(number).max().map_or(0, |last| u64::from(last) + 1);
        let metadata = ObjectMeta {
            name: Some(format!("{}-{next:08}", self.profile)),
            labels: Some([(names::PROFILE.to_owned(), self.profile.clone())].into()),
            ..ObjectMeta::default()
        };
        Chunk { metadata, records: Vec::new(), fault: None, is_changed: true }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::RunHistorySpec;

    fn run(id: Option<&str>, peak: u64) -> Run {
        Run { id: id.map(String::from), peak_memory_bytes: Some(peak), ..Run::default() }
    }

    fn peaks(archive: &Archive) -> Vec<u64> {
        archive.records().filter_map(|record| record.run.peak_memory_bytes).collect()
    }

    #[test]
    fn an_attempt_is_recorded_once_however_often_it_is_put() {
        let mut archive = Archive::new("melt", Vec::new());
        for (id, peak) in [("a", 1), ("b", 2), ("a", 3)] {
            archive.put(Record { run: run(Some(id), peak), origin: None, adopted: None });
        }
        assert_eq!(peaks(&archive), [3, 2]);
    }

    #[test]
    fn importing_a_file_again_adds_only_what_is_new_in_it() {
        let mut archive = Archive::new("melt", Vec::new());
        let mut runs = vec![run(None, 1), run(None, 1), run(Some("a"), 2)];
        assert_eq!((archive.import(&runs), archive.import(&runs)), (3, 0));
        runs.push(run(None, 1));
        assert_eq!((archive.import(&runs), peaks(&archive)), (1, vec![1, 1, 2, 1]));
    }

    #[test]
    fn an_unreadable_chunk_is_reported_and_never_written() {
        let newer = RunHistory::new("melt-00000004", RunHistorySpec { format: 2, records: "?".into() });
        let mut archive = Archive::new("melt", vec![newer]);
        archive.import(&[run(None, 1)]);
        archive.trim();
        let changed = archive.chunks.iter().filter(|chunk| chunk.is_changed);
        assert_eq!(changed.filter_map(|chunk| chunk.metadata.name.as_deref()).collect_vec(), ["melt-00000005"]);
        assert!(archive.unreadable().exactly_one().is_ok_and(|fault| fault.contains("melt-00000004")));
    }

    #[test]
    fn fifty_thousand_pods_of_unique_kinds_leave_a_bounded_history_even_when_listed_again() {
        let record = |pod: i64| {
            let mut run = Run { finished_at: jiff::Timestamp::from_second(pod).ok(), ..run(Some(&pod.to_string()), 1) };
            run.setting.kind = pod.to_string();
            Record { run, origin: None, adopted: None }
        };
        let (mut archive, pods) = (Archive::new("melt", Vec::new()), (0..50_000).map(record).collect_vec());
        for page in pods.chunks(5000) {
            archive.append(archive.unrecorded(page));
            archive.trim();
            assert!(archive.records().count() <= retention::MOST_RECORDS);
        }
        assert!(archive.unrecorded(&pods).is_empty());
    }

    #[test]
    fn chunks_and_their_total_are_bounded() {
        let mut archive = Archive::new("melt", Vec::new());
        archive.import(&(0..12_000).map(|peak| run(None, peak)).collect_vec());
        assert_eq!(archive.trim(), 2_999);
        assert_eq!(peaks(&archive), [0].into_iter().chain(3_000..12_000).collect_vec());
        assert!(archive.chunks.iter().all(|chunk| record::encode(&chunk.records).records.len() < CHUNK_BYTES + 1024));
    }
}
