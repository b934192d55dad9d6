//! Keeps one profile's models up to date in the background, so that no run waits for a refit.

use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock};
use std::thread::available_parallelism;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::{Semaphore, mpsc, watch};
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::{Archive, Change, Methods, Models};

/// After a restart every profile is fitted. All at once, they would take more memory and be no sooner.
static FITS: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(available_parallelism().map_or(1, NonZeroUsize::get)));

pub(super) enum Lesson {
    Afresh(Archive),
    Changes(Vec<Change>),
}

/// The latest models, and the number of lessons behind them.
type Progress = Option<(Arc<Models>, usize)>;

/// Its task ends when it is dropped.
pub(super) struct Study {
    methods: Methods,
    lessons: mpsc::UnboundedSender<Lesson>,
    learning: Learning,
}

/// Models that may still be learning the last runs that were stored.
#[derive(Clone)]
pub struct Learning {
    progress: watch::Receiver<Progress>,
    lessons_given: usize,
}

impl Study {
    pub fn new(archive: Archive, methods: Methods) -> Self {
        let ((lessons, inbox), (outbox, progress)) = (mpsc::unbounded_channel(), watch::channel(None));
        tokio::spawn(learn(methods, inbox, outbox));
        let mut study = Self { methods, lessons, learning: Learning { progress, lessons_given: 0 } };
        study.give(Lesson::Afresh(archive));
        study
    }

    pub fn give(&mut self, lesson: Lesson) {
        // If the task has ended, whoever waits for the models is told.
        self.lessons.send(lesson).ok();
        self.learning.lessons_given += 1;
    }

    /// Whether it has the models that these methods call for, and no fit has failed.
    pub fn serves(&self, methods: Methods) -> bool {
        let with_own_runtime = Methods { runtime: methods.runtime.or(self.methods.runtime), ..methods };
        with_own_runtime == self.methods && !self.lessons.is_closed()
    }

    pub fn learning(&self) -> Learning {
        self.learning.clone()
    }
}

impl Learning {
    /// The models that have learnt everything.
    pub async fn finished(mut self) -> Result<Arc<Models>> {
        self.after(self.lessons_given).await
    }

    /// The same if that takes no longer than `patience`, and else the latest that there are.
    pub async fn within(mut self, patience: Duration) -> Result<Arc<Models>> {
        match timeout(patience, self.after(self.lessons_given)).await {
            Ok(models) => models,
            Err(_) => self.after(1).await,
        }
    }

    async fn after(&mut self, lessons: usize) -> Result<Arc<Models>> {
        let reached = self.progress.wait_for(|progress| progress.as_ref().is_some_and(|it| it.1 >= lessons)).await;
        reached.ok().and_then(|progress| Some(progress.as_ref()?.0.clone())).context("the models could not be fitted")
    }
}

async fn learn(methods: Methods, mut inbox: mpsc::UnboundedReceiver<Lesson>, outbox: watch::Sender<Progress>) {
    let mut lessons = Vec::new();
    while inbox.recv_many(&mut lessons, usize::MAX).await > 0 && !outbox.is_closed() {
        let (known, count) = outbox.borrow().clone().unzip();
        let (lessons, count) = (std::mem::take(&mut lessons), count.unwrap_or_default());
        let count = count + lessons.len();
        let is_long = lessons.iter().any(|lesson| matches!(lesson, Lesson::Afresh(_)));
        let _permit = if is_long { FITS.acquire().await.ok() } else { None };
        let learnt = spawn_blocking(move || lessons.into_iter().fold(known, |known, it| take(it, known, methods)));
        let Ok(Some(models)) = learnt.await else { return };
        outbox.send_replace(Some((models, count)));
    }
}

fn take(lesson: Lesson, known: Option<Arc<Models>>, methods: Methods) -> Option<Arc<Models>> {
    match lesson {
        Lesson::Afresh(archive) => {
            Some(Arc::new(Models::fit(archive.profile(), archive.records().map(|it| it.run).collect(), methods)))
        }
        Lesson::Changes(changes) => known.map(|mut models| {
            changes.iter().for_each(|change| Arc::make_mut(&mut models).observe(change));
            models
        }),
    }
}
