//! Grouping runs, forecasting groups, and predicting and balancing nodes' load.

#![cfg(test)]

use std::process::Command;

use itertools::Itertools;
use rand::RngExt;
use serde_json::Value;
use simsize::data::tasks::{self, Task};
use simsize::groups::demand::{Load, Method, Planner, loads};
use simsize::groups::{Clusterer, Grouping};
use simsize::learn::clustering::adjusted_rand_index;
use simsize::learn::seeded;

fn simsize(arguments: &str) -> Value {
    let output =
        Command::new(env!("CARGO_BIN_EXE_simsize")).args(arguments.split(' ')).args(["-o", "json"]).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn planted_groups_are_recovered() {
    let planted = [(0.5, 1e9, 60.0, 0.0, 0.6), (0.5, 4e9, 3000.0, 0.0, 0.3), (8.0, 4e9, 600.0, 9.0, 0.1)];
    for seed in 0..3 {
        let mut rng = seeded(seed);
        let labels =
            planted.iter().zip(0..).flat_map(|(group, label)| vec![label; (600.0 * group.4) as usize]).collect_vec();
        let tasks = labels.iter().map(|&label: &usize| {
            let ((cpu, memory, seconds, priority, _), mut noise) = (planted[label], || rng.random_range(0.7..1.4));
            let (cpu, memory, seconds, wait_seconds) =
                (cpu * noise(), memory * noise(), seconds * noise(), 5.0 * noise());
            Task {
                job: (20.0 * noise()) as usize,
                cpu,
                memory,
                seconds,
                wait_seconds,
                priority,
                pods: 1,
                ..Task::default()
            }
        });
        let found = Grouping::of(&tasks.collect_vec(), 3, Clusterer::Dec).unwrap();
        let index = adjusted_rand_index(&found.of_tasks, &labels);
        println!("adjusted Rand index {index:.3}");
        assert!(index >= 0.9, "{:?}", found.groups);
    }
}

#[test]
fn runs_that_are_all_alike_make_one_group() {
    let tasks = [Task { cpu: 1.0, memory: 1e9, seconds: 5.0, pods: 1, ..Task::default() }; 30];
    assert_eq!(Grouping::of(&tasks, 3, Clusterer::Dec).unwrap().groups.len(), 1);
    assert!(Grouping::of(&tasks[..19], 3, Clusterer::Dec).unwrap_err().to_string().starts_with("19 runs"));
}

#[test]
fn a_steps_load_is_its_most_pods_at_once() {
    let task = |submitted, seconds, pods, cpu| Task { submitted, seconds, pods, cpu, ..Task::default() };
    let tasks = [task(-5.0, 9.0, 1, 1.0), task(4.0, 11.0, 1, 1.0), task(12.0, 1.0, 3, 5.0)];
    let expected = [(1.0, 1.0), (4.0, 4.0), (0.0, 4.0)].map(|(pods, cpu)| Load { pods, cpu });
    assert_eq!(loads(tasks.iter(), 0.0, 10.0, 3), expected);
}

#[test]
fn every_trainer_learns_a_cycle_of_pods_and_cores() {
    let load = |step: usize| {
        let swing = (step as f64 * std::f64::consts::TAU / 12.0).sin();
        Load { pods: 30.0 + 20.0 * swing, cpu: 4.0 - swing }
    };
    let history = (0..96).map(load).collect_vec();
    for method in Method::ALL {
        let mut planner = Planner::new(method, 600.0, &history);
        let errors = (96..108).map(|step| {
            let error = (planner.expected().pods - load(step).pods).abs();
            planner.observe(load(step));
            error / 12.0
        });
        // Taking the next step to be like the last is off by 6.7 pods.
        let error: f64 = errors.sum();
        println!("{}: {error:.2}", method.name());
        assert!(error < if method.name() == "Pelicans" { 4.0 } else { 1.5 }, "{method:?}");
    }
}

#[test]
fn on_the_trace_groups_leave_half_the_idle_capacity_and_reject_no_more() {
    let study = simsize("groups data/tasks/google2011.csv");
    let replays = study["replays"].as_array().unwrap();
    assert_eq!(
        replays.iter().map(|it| number(&it["tasks"])).dedup().collect_vec(),
        [100.0, 200.0, 300.0, 400.0, 34_794.0]
    );
    let [.., one_size, by_group, _] = &replays[..] else { panic!() };
    assert!(number(&by_group["idle"]) <= 0.5 * number(&one_size["idle"]), "{by_group} {one_size}");
    assert!(number(&by_group["rejection_rate"]) <= number(&one_size["rejection_rate"]), "{by_group} {one_size}");
}

#[test]
fn a_history_is_grouped_too_and_a_bad_trace_names_its_cell() {
    assert_eq!(simsize("groups data/lammps.csv --max-groups 2")["groups"].as_array().unwrap().len(), 2);
    let header = "Submit seconds;Duration seconds;CPU request;Memory request;Outcome\n";
    let read = |row: &str| tasks::read(format!("{header}{row}").as_bytes()).map_err(|error| error.to_string());
    assert_eq!(read("1;2,5;3;4;KILL").map(|tasks| (tasks[0].seconds, tasks[0].was_rejected)), Ok((2.5, true)));
    assert!(read("1;-2;3;4;").unwrap_err().starts_with("line 2, column 2"));
    assert!(read("1;2;3;4;maybe").unwrap_err().starts_with("line 2, column 5"));
}

#[test]
fn the_networks_reproduce_the_score_and_weights_halve_round_robins_response() {
    let balance = simsize("balance data/nodes/alibaba.csv");
    let errors = &balance["records"][0]["errors"];
    assert!(
        number(&errors["rbf_of_now"]) < 0.01 && number(&errors["auto"]) <= number(&errors["same_as_now"]),
        "{errors}"
    );
    let response = |rule: usize| number(&balance["simulation"][rule]["mean_response_seconds"]);
    assert!(response(4) <= 0.5 * response(0), "{}", balance["simulation"]);
}
