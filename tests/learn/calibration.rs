use rand::RngExt;
use rand_distr::StudentT;
use simsize::learn::calibration::Calibration;
use simsize::learn::seeded;
use simsize::learn::window::Window;

#[test]
fn with_no_errors_the_quantiles_are_students() {
    // From a table of t with four degrees of freedom.
    assert!((Calibration::default().above(0.025) - 2.776).abs() < 1e-3);
    assert!((Calibration::default().below(0.005) + 4.604).abs() < 1e-3);
}

#[test]
fn heavy_tailed_errors_pass_each_bound_about_as_often_as_asked() {
    let errors: Vec<f64> = seeded(0).sample_iter(StudentT::new(2.5).unwrap()).take(20_000).collect();
    for chance in [0.005, 0.02, 0.1] {
        let mut calibration = Calibration::default();
        let passed = errors.iter().filter(|&&error| {
            let bound = calibration.above(chance);
            calibration.record(error);
            error > bound
        });
        let ratio = passed.count() as f64 / errors.len() as f64 / chance;
        assert!((0.8..1.25).contains(&ratio), "{ratio} times {chance}");
    }
}

#[test]
fn a_window_forgets_the_oldest_and_ignores_what_is_not_finite() {
    let mut window = Window::new(3);
    [9.0, 2.0, f64::NAN, 7.0, 2.0].into_iter().for_each(|value| window.push(value));
    assert_eq!(window.ascending(), [2.0, 2.0, 7.0]);
}
