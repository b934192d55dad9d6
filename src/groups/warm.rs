//! How many placeholder pods each group gets.

use super::Size;

/// The pods that each group wants, all cut by one factor if together they would pass the limits.
pub fn within(limits: Size, wanted: &[(Size, u32)]) -> Vec<u32> {
    let total =
        |amount: fn(&Size) -> f64| wanted.iter().map(|(size, pods)| amount(size) * f64::from(*pods)).sum::<f64>();
    // `min` passes over the NaN of no limit and no pods.
    let factor = (limits.cpu / total(|size| size.cpu)).min(limits.memory / total(|size| size.memory)).min(1.0);
    wanted.iter().map(|&(_, pods)| (factor * f64::from(pods) + 1e-9) as u32).collect()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn placeholders_stay_within_the_limits_and_are_cut_only_for_them(
            groups in vec((0.1..8.0, 0.1..8.0, 0..20_u32), 1..4),
            (cpu, memory) in (0.0..200.0, 0.0..200.0),
        ) {
            let wanted: Vec<_> = groups.iter().map(|&(cpu, memory, pods)| (Size { cpu, memory }, pods)).collect();
            let fits = |pods: &[u32]| {
                let total = |of: fn(Size) -> f64| wanted.iter().zip(pods).map(|(it, &pods)| of(it.0) * f64::from(pods)).sum::<f64>();
                total(|size| size.cpu) <= cpu + 1e-6 && total(|size| size.memory) <= memory + 1e-6
            };
            let (given, asked): (_, Vec<_>) = (within(Size { cpu, memory }, &wanted), groups.iter().map(|it| it.2).collect());
            prop_assert!(fits(&given) && (given == asked || !fits(&asked)));
        }
    }
}
