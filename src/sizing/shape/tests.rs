use super::*;
use crate::data::Run;
use crate::sizing::runtime::Method;

const ONE_RANK: Allowed = Allowed { cpus: 1..=16, ranks: 1..=1 };

/// Has seen each allowed shape three times.
fn trained(allowed: &Allowed, seconds: impl Fn(f64, f64) -> f64) -> RuntimeModel {
    let runs = iproduct!(0..3, allowed.cpus.clone(), allowed.ranks.clone()).map(|(_, cpus, ranks)| Run {
        setting: Shape { cpus, ranks }.applied_to(&Setting::default()),
        runtime_seconds: Some(seconds(cpus.into(), ranks.into())),
        ..Run::default()
    });
    RuntimeModel::fit(&runs.collect_vec(), Method::Auto)
}

fn choices(model: &RuntimeModel, allowed: &Allowed, goal: Goal, turns: u64) -> Vec<Choice> {
    (0..turns).map(|turn| choose(model, &Setting::default(), allowed, goal, turn)).collect()
}

#[test]
fn each_goal_has_its_own_shape() {
    // Efficiency is 78% on three cores, and 65% on four.
    let model = trained(&ONE_RANK, |cpus, _| 100.0 / cpus + 3.5 * cpus + 0.05 * cpus.powi(2));
    for (goal, cpus) in [(Goal::Cheapest, 1), (Goal::Efficient, 3), (Goal::Fastest, 5)] {
        let want = Choice { shape: Shape { cpus, ranks: 1 }, reason: Reason::Best(goal) };
        assert_eq!(choices(&model, &ONE_RANK, goal, 1), [want]);
    }
}

#[test]
fn cores_and_ranks_are_chosen_together() {
    let allowed = Allowed { cpus: 1..=4, ranks: 1..=4 };
    let model = trained(&allowed, |cpus, ranks| 100.0 / (cpus * ranks) + 6.0 * ranks);
    assert_eq!(choices(&model, &allowed, Goal::Fastest, 1)[0].shape, Shape { cpus: 4, ranks: 2 });
}

#[test]
fn a_trained_profile_explores_one_turn_in_ten_and_within_a_doubling() {
    let model = trained(&ONE_RANK, |cpus, _| 64.0 / cpus + 4.0 * cpus);
    let others = choices(&model, &ONE_RANK, Goal::Fastest, 100).into_iter().filter(|choice| choice.shape.cpus != 4);
    let others = others.collect_vec();
    assert_eq!(others.len(), 10);
    assert!(others.iter().all(|choice| choice.reason == Reason::Exploring && (2..=8).contains(&choice.shape.cpus)));
}

#[test]
fn the_pilot_spans_the_range_for_as_long_as_nothing_is_known() {
    let choices = choices(&RuntimeModel::fit(&[], Method::Auto), &ONE_RANK, Goal::Fastest, 40);
    assert!(choices.iter().all(|choice| choice.reason == Reason::Pilot));
    assert_eq!(choices[..5].iter().map(|choice| choice.shape.cpus).collect_vec(), [16, 1, 2, 4, 8]);
}

#[test]
fn a_wider_range_brings_the_pilot_back_but_not_for_ever() {
    let model = trained(&Allowed { cpus: 1..=2, ranks: 1..=1 }, |cpus, _| 10.0 / cpus);
    let pilots =
        choices(&model, &ONE_RANK, Goal::Fastest, 40).into_iter().filter(|choice| choice.reason == Reason::Pilot);
    assert_eq!(pilots.count() as u64, PILOT_TURNS);
}

#[test]
fn a_range_of_one_shape_or_of_none_is_fixed() {
    let model = RuntimeModel::fit(&[], Method::Auto);
    for (cpus, want) in [(3..=3, 3), (0..=0, 1), (RangeInclusive::new(5, 2), 5)] {
        let choice = choices(&model, &Allowed { cpus, ranks: 2..=2 }, Goal::Fastest, 1)[0];
        assert_eq!(choice, Choice { shape: Shape { cpus: want, ranks: 2 }, reason: Reason::Fixed });
    }
}
