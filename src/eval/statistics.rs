//! The two pieces of statistics that reports rely on.

pub const SIGNIFICANCE: f64 = 0.05;

/// The 95% Wilson score interval for a rate seen over `cases` independent cases.
pub fn wilson_interval(rate: f64, cases: usize) -> [f64; 2] {
    const Z: f64 = 1.959_964;
    let cases = cases as f64;
    let spread = Z * Z / cases;
    let half_width = Z * (rate * (1.0 - rate) / cases + spread / (4.0 * cases)).sqrt();
    [-half_width, half_width]
        .map(|offset| ((rate + spread / 2.0 + offset) / (1.0 + spread)).clamp(0.0, 1.0))
}

/// The exact one-sided sign test: how often chance alone makes at least `worse` of the flipped cases worse.
pub fn sign_test(worse: usize, better: usize) -> f64 {
    let flips = worse + better;
    // In logarithms, because 2^flips overflows.
    let log_terms = (0..=better).scan(
        -(flips as f64) * std::f64::consts::LN_2,
        |log_term, taken| {
            let own = *log_term;
            *log_term += ((flips - taken) as f64 / (taken + 1) as f64).ln();
            Some(own)
        },
    );
    log_terms.map(f64::exp).sum::<f64>().min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_matches_tabulated_values() {
        let [low, high] = wilson_interval(0.8, 10);
        assert!(
            (low - 0.4902).abs() < 1e-4 && (high - 0.9433).abs() < 1e-4,
            "{low} {high}"
        );
    }

    #[test]
    fn the_sign_test_is_the_binomial_tail() {
        for (worse, better, expected) in [
            (0, 0, 1.0),
            (1, 0, 0.5),
            (5, 0, 1.0 / 32.0),
            (8, 2, 56.0 / 1024.0),
            (0, 3, 1.0),
        ] {
            assert!(
                (sign_test(worse, better) - expected).abs() < 1e-12,
                "{worse} {better}"
            );
        }
        assert!((sign_test(1_000, 1_000) - 0.5089).abs() < 1e-3);
    }
}
