//! The time to group 50,000 runs, and that of a LoadPolicy's round on 1,000 nodes.

use std::time::Instant;

use itertools::Itertools;
use ndarray::Array1;
use rand::RngExt;
use simsize::balance::{self, Index, Method, Predictor, Rota, Scorer, ahp};
use simsize::data::tasks::Task;
use simsize::groups::{Clusterer, Grouping};
use simsize::learn::seeded;

const ROUNDS: usize = 300;

fn main() -> anyhow::Result<()> {
    let mut rng = seeded(0);
    for count in [5_000, 50_000] {
        let task = |job: usize| {
            let [cpu, memory, seconds] = [(); 3].map(|()| rng.random_range(0.0..5.0_f64).exp());
            Task { job: job % 300, cpu, memory, seconds, pods: 1, ..Task::default() }
        };
        let (tasks, start) = ((0..count).map(task).collect_vec(), Instant::now());
        Grouping::of(&tasks, 3, Clusterer::Dec)?;
        println!("Grouping {count} runs: {:.2?}", start.elapsed());
    }

    for nodes in [100, 1000] {
        let mut predictor = Predictor::new(Scorer::new(&ahp::weights(&[])?, &Index::ALL), Method::Auto);
        let (names, mut rota) = ((0..nodes).map(|node| format!("node-{node:04}")).collect_vec(), Rota::default());
        let rounds = (0..ROUNDS).map(|_| {
            let rows = names
                .iter()
                .map(|name| (name.clone(), Array1::from_shape_simple_fn(Index::ALL.len(), || rng.random())));
            let (rows, start) = (rows.collect(), Instant::now());
            let loads = predictor.round(rows).into_iter().map(|load| (16.0, load)).collect_vec();
            rota.reweigh(names.iter().cloned().zip(balance::weights(Method::Auto, &loads)), 16.0);
            start.elapsed()
        });
        let rounds = rounds.sorted().collect_vec();
        println!(
            "A round of {nodes} nodes: {:.1?} at the median, {:.1?} with a refit",
            rounds[ROUNDS / 2],
            rounds[ROUNDS - 1]
        );
    }
    Ok(())
}
