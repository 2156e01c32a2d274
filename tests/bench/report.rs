//! Rounds, ratios and the table.

use std::time::Instant;

#[derive(Clone, Copy)]
enum Unit {
    Seconds,
    Bytes,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// The other takes at least this many times as much as ours.
    Beats(f64),
    /// Ours takes at most this many times as much as the other.
    Within(f64),
}

/// The first round only warms up.
pub fn alternate<T>(
    rounds: usize,
    mut ours: impl FnMut() -> T,
    mut other: impl FnMut() -> T,
) -> Vec<(T, T)> {
    let round = |number: usize| match number % 2 {
        0 => (ours(), other()),
        _ => {
            let other = other();
            (ours(), other)
        }
    };
    (0..=rounds).map(round).collect::<Vec<_>>().split_off(1)
}

pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    std::hint::black_box(work());
    started.elapsed().as_secs_f64()
}

pub fn heading() {
    println!(
        "| Work | Sideroom | Beside | Its figure | Ratio (quartiles) | Target |\n|---|---|---|---|---|---|"
    );
}

pub fn row(work: &str, beside: &str, target: Target, rounds: impl IntoIterator<Item = (f64, f64)>) {
    print_row(work, beside, Unit::Seconds, target, rounds);
}

pub fn memory_row(
    work: &str,
    beside: &str,
    target: Target,
    rounds: impl IntoIterator<Item = (f64, f64)>,
) {
    print_row(work, beside, Unit::Bytes, target, rounds);
}

/// The figures are medians, and the ratio is the median of the rounds' ratios.
fn print_row(
    work: &str,
    beside: &str,
    unit: Unit,
    target: Target,
    rounds: impl IntoIterator<Item = (f64, f64)>,
) {
    let (ours, others): (Vec<_>, Vec<_>) = rounds.into_iter().unzip();
    let ratio = |(ours, other): (&f64, &f64)| match target {
        Target::Beats(_) => other / ours,
        Target::Within(_) => ours / other,
    };
    let [low, ratio, high] = quartiles(ours.iter().zip(&others).map(ratio).collect());
    let (goal, is_met) = match target {
        Target::Beats(times) => (format!("{times}x better"), ratio >= times),
        Target::Within(times) => (format!("within {times}x"), ratio <= times),
    };
    let [ours, other] = [ours, others].map(|figures| show(quartiles(figures)[1], unit));
    let verdict = if is_met { "met" } else { "MISSED" };
    println!(
        "| {work} | {ours} | {beside} | {other} | {ratio:.2}x ({low:.2} to {high:.2}) | {goal}: {verdict} |"
    );
}

fn quartiles(mut figures: Vec<f64>) -> [f64; 3] {
    figures.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| figures[figures.len() * quarter / 4])
}

fn show(figure: f64, unit: Unit) -> String {
    let (scale, name) = match unit {
        Unit::Seconds if figure < 1e-3 => (1e-6, "µs"),
        Unit::Seconds if figure < 1.0 => (1e-3, "ms"),
        Unit::Seconds => (1.0, "s"),
        Unit::Bytes if figure < 1048576.0 => (1024.0, "KiB"),
        Unit::Bytes => (1048576.0, "MiB"),
    };
    let scaled = figure / scale;
    format!("{scaled:.*} {name}", if scaled < 10.0 { 2 } else { usize::from(scaled < 100.0) })
}
