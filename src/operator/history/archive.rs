//! A profile's records, in the bounded chunks that they are stored in. Nothing here touches the cluster.

use std::collections::{HashMap, HashSet};

use itertools::{EitherOrBoth, Itertools};
use kube::api::ObjectMeta;

use super::chunk::{Chunk, Key};
use super::record::{Change, Record};
use super::retention;
use crate::api::{RunHistory, names};
use crate::data::{Run, id_digest};

/// Each new record rewrites the newest chunk, so chunks are far smaller than the API server allows.
const CHUNK_BYTES: usize = 48 * 1024;

/// Every stored attempt of one profile. A clone shares the records.
#[derive(Debug, Clone)]
pub struct Archive {
    profile: String,
    /// In order of name.
    pub(super) chunks: Vec<Chunk>,
}

impl Archive {
    pub(super) fn new(profile: &str, objects: Vec<RunHistory>) -> Self {
        Self { profile: profile.to_owned(), chunks: Vec::new() }.with(&[], objects)
    }

    /// The same, with these objects in place of the chunks of those names.
    pub(super) fn with(&self, names: &[String], objects: Vec<RunHistory>) -> Self {
        let kept = self.chunks.iter().filter(|chunk| !names.iter().any(|name| name == chunk.name())).cloned();
        let chunks = kept.chain(objects.into_iter().map(Chunk::from)).sorted_by(|a, b| a.name().cmp(b.name()));
        Self { profile: self.profile.clone(), chunks: chunks.collect() }
    }

    pub(super) fn profile(&self) -> &str {
        &self.profile
    }

    /// The records, in the order in which they were stored. Each chunk is unpacked as it is reached.
    pub fn records(&self) -> impl DoubleEndedIterator<Item = Record> {
        self.chunks.iter().flat_map(Chunk::records)
    }

    /// The number of records.
    pub fn count(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.keys.len()).sum()
    }

    /// The records that have these ids.
    pub(in crate::operator) fn find<'a>(&self, ids: impl Iterator<Item = &'a String>) -> impl Iterator<Item = Record> {
        let ids: HashSet<_> = ids.map(|id| Some(id_digest(id))).collect();
        let chunks =
            self.chunks.iter().filter(|chunk| chunk.keys.iter().any(|key| ids.contains(&key.id))).collect_vec();
        chunks.into_iter().flat_map(Chunk::records).filter(move |it| ids.contains(&it.run.id_digest()))
    }

    /// A message for each chunk that cannot be read.
    pub fn unreadable(&self) -> impl Iterator<Item = &str> {
        self.chunks.iter().filter_map(|chunk| chunk.fault.as_deref())
    }

    /// The names of the chunks that a listing shows as new, newer or gone. It may lag behind this archive's writes.
    pub(super) fn doubtful<'a>(&self, listed: impl Iterator<Item = &'a ObjectMeta>) -> Vec<String> {
        let mut unlisted: HashMap<_, _> = self.chunks.iter().map(|it| (&it.metadata.name, &it.metadata)).collect();
        let is_known = |held: &ObjectMeta, it: &ObjectMeta| held.uid == it.uid && held.generation >= it.generation;
        let newer = listed.filter(|it| !unlisted.remove(&it.name).is_some_and(|held| is_known(held, it))).collect_vec();
        newer.into_iter().chain(unlisted.into_values()).filter_map(|chunk| chunk.name.clone()).collect()
    }

    /// What the leader has recorded since an earlier state, or none if more has changed, as by an import or a purge.
    pub(super) fn recorded_since(&self, earlier: &Self) -> Option<Vec<Change>> {
        let mut changes = Vec::new();
        for chunks in self.chunks.iter().zip_longest(&earlier.chunks) {
            if chunks.both().is_some_and(|(now, then)| now.has_records_of(then)) {
                continue;
            }
            let (now, then) = chunks.map_any(Chunk::records, Chunk::records).or_default();
            for records in now.into_iter().zip_longest(then) {
                match records {
                    EitherOrBoth::Both(record, before) if record == before => {}
                    EitherOrBoth::Both(record, before) if record.run.id.is_some() && record.run.id == before.run.id => {
                        changes.push(Change { record, before: Some(before) });
                    }
                    EitherOrBoth::Left(record) if record.origin.is_some() || record.adopted.is_some() => {
                        changes.push(Change { record, before: None });
                    }
                    _ => return None,
                }
            }
        }
        Some(changes)
    }

    /// Those of some records, each once, that are neither here nor so old that they may have made way already.
    pub(in crate::operator) fn unrecorded(&self, records: &[Record]) -> Vec<Record> {
        if records.is_empty() {
            return Vec::new();
        }
        let mut ids: HashSet<_> = self.keys().map(|key| key.id).collect();
        let newest = self.keys().map(|key| key.finished_at).k_largest(retention::NEWEST_KEPT);
        let horizon = newest.into_iter().nth(retention::NEWEST_KEPT - 1).flatten();
        let is_new = |it: &&Record| it.run.finished_at >= horizon && ids.insert(it.run.id_digest());
        records.iter().filter(is_new).cloned().collect()
    }

    /// Stores each record in place of the one with its id, or else as the newest.
    pub(super) fn put(&mut self, records: Vec<Record>) -> Vec<Change> {
        let mut changes = records.into_iter().map(|record| Change { record, before: None }).collect_vec();
        let ids: HashSet<_> = changes.iter().map(|change| change.record.run.id_digest()).collect();
        for chunk in self.chunks.iter_mut().filter(|chunk| chunk.keys.iter().any(|key| ids.contains(&key.id))) {
            let mut stored = chunk.records();
            let mut differs = false;
            for Change { record, before } in &mut changes {
                if let Some(stored) = stored.iter_mut().find(|stored| stored.run.id == record.run.id) {
                    differs |= stored != record;
                    *before = Some(std::mem::replace(stored, record.clone()));
                }
            }
            if differs {
                chunk.replace(&stored);
            }
        }
        self.append(changes.iter().filter(|it| it.before.is_none()).map(|it| it.record.clone()).collect());
        changes
    }

    /// Adds the runs that are not here yet, and counts them.
    ///
    /// Without an id, a run is here once for each equal one: repeats with equal results are separate evidence.
    pub(super) fn import(&mut self, runs: &[Run]) -> usize {
        let mut ids: HashSet<_> = self.keys().map(|key| key.id).collect();
        let mut unnamed = self.records().filter(|record| record.run.id.is_none()).map(|it| it.line()).counts();
        let is_new = |record: &Record| match &record.run.id {
            Some(id) => ids.insert(Some(id_digest(id))),
            None => unnamed.get_mut(&record.line()).filter(|left| **left > 0).map(|left| *left -= 1).is_none(),
        };
        let new = runs.iter().cloned().map(Record::from).filter(is_new).collect_vec();
        let count = new.len();
        self.append(new);
        count
    }

    /// Drops what retention does not keep, and counts it.
    pub(super) fn trim(&mut self) -> usize {
        let runs = self.records().map(|record| record.run).collect_vec();
        // Imported runs may be older than those stored before them.
        let (indices, runs): (Vec<_>, Vec<_>) =
            runs.iter().enumerate().sorted_by_key(|(_, run)| run.finished_at).unzip();
        let dropped: HashSet<_> =
            indices.into_iter().zip(retention::survivors(&runs)).filter(|pair| !pair.1).map(|pair| pair.0).collect();
        let mut first = 0;
        for chunk in &mut self.chunks {
            let indices = first..first + chunk.keys.len();
            first = indices.end;
            if indices.clone().any(|index| dropped.contains(&index)) {
                let kept = chunk.records().into_iter().zip(indices).filter(|(_, index)| !dropped.contains(index));
                chunk.replace(&kept.map(|(record, _)| record).collect_vec());
            }
        }
        dropped.len()
    }

    fn keys(&self) -> impl Iterator<Item = &Key> {
        self.chunks.iter().flat_map(|chunk| chunk.keys.iter())
    }

    fn append(&mut self, records: Vec<Record>) {
        let mut records = records.into_iter().peekable();
        while records.peek().is_some() {
            let open = self.chunks.pop_if(|chunk| chunk.fault.is_none() && chunk.spec().records.len() < CHUNK_BYTES);
            let mut chunk = open.unwrap_or_else(|| self.next_chunk());
            let (mut held, mut bytes) = (chunk.records(), chunk.spec().records.len());
            while let Some(record) = records.next_if(|_| bytes < CHUNK_BYTES) {
                bytes += record.line().len();
                held.push(record);
            }
            chunk.replace(&held);
            self.chunks.push(chunk);
        }
    }

    /// The name that the next new chunk gets.
    pub(super) fn next_name(&self) -> String {
        let number = |chunk: &Chunk| chunk.name().rsplit_once('-')?.1.parse::<u32>().ok();
        let next = self.chunks.iter().filter_map(number).max().map_or(0, |last| u64::from(last) + 1);
        format!("{}-{next:08}", self.profile)
    }

    fn next_chunk(&self) -> Chunk {
        Chunk::empty(ObjectMeta {
            name: Some(self.next_name()),
            labels: Some([(names::PROFILE.to_owned(), self.profile.clone())].into()),
            ..ObjectMeta::default()
        })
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
            archive.put(vec![run(Some(id), peak).into()]);
        }
        assert_eq!(peaks(&archive), [3, 2]);
    }

    #[test]
    fn a_follower_learns_just_what_the_leader_recorded_and_starts_afresh_after_anything_else() {
        let record =
            |id: u64, peak| Record { origin: Some(Default::default()), ..run(Some(&id.to_string()), peak).into() };
        let mut archive = Archive::new("melt", Vec::new());
        archive.put((0..400).map(|id| record(id, 1)).collect());
        let earlier = archive.clone();
        let changes = archive.put([3].into_iter().chain(400..800).map(|id| record(id, 2)).collect());
        assert_eq!((archive.recorded_since(&earlier), earlier.recorded_since(&archive)), (Some(changes), None));
        archive.import(&[run(None, 1)]);
        assert_eq!(archive.recorded_since(&earlier), None);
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
            Record::from(run)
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
        assert!(archive.chunks.iter().all(|chunk| chunk.spec().records.len() < CHUNK_BYTES + 1024));
    }
}
