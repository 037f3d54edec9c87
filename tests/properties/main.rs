//! Seeded properties of the differ. `PAIRS=50000 cargo test --release --test properties` looks further.

mod aliases;
mod grammar;
mod referee;
mod removal;
mod respelling;

use mcp_evolution::{Bump, Evidence, Flow, Format};
use serde_json::{Value, json};

use self::grammar::Dice;
use self::referee::Pair;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("PAIRS").map_or(1_000, |count| count.parse().unwrap())
}

fn with_dice<T>(seed: u64, is_sparse: bool, roll: impl FnOnce(&mut Dice<'_>) -> T) -> T {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut bytes = || random.u8(..);
    let mut dice = Dice::new(&mut bytes);
    dice.is_sparse = is_sparse;
    roll(&mut dice)
}

fn pair(seed: u64, is_sparse: bool, second: impl FnOnce(&mut Dice<'_>, &Value) -> Value) -> Pair {
    with_dice(seed, is_sparse, |dice| {
        let old = dice.root();
        Pair {
            side: if seed.is_multiple_of(3) {
                Flow::Output
            } else {
                Flow::Input
            },
            new: second(dice, &old),
            old,
        }
    })
}

fn assert_no_faults(fault: impl FnMut(u64) -> Option<String>) {
    let mut faults: Vec<String> = seeds().filter_map(fault).collect();
    faults.sort_by_key(String::len);
    assert!(
        faults.is_empty(),
        "{} faults, the shortest:\n{}",
        faults.len(),
        faults[..faults.len().min(5)].join("\n\n")
    );
}

#[test]
fn no_sampled_value_contradicts_a_verdict() {
    let samples: Vec<Value> = with_dice(0, false, |dice| {
        (0..800).map(|_| json!({"x": dice.value(3)})).collect()
    });
    let mut bumps = Vec::new();
    assert_no_faults(|seed| {
        let pair = pair(seed, false, |dice, old| dice.edited(old));
        let diff = pair.diff();
        bumps.push(diff.bump);
        pair.fault(&diff, &samples)
            .map(|fault| format!("{fault}: {pair}"))
    });
    for bump in [Bump::None, Bump::Minor, Bump::Major] {
        assert!(
            bumps.iter().filter(|other| **other == bump).count() * 20 > bumps.len(),
            "too few pairs are {bump:?}"
        );
    }
}

#[test]
fn witnesses_hold_under_the_bent_rules_and_few_breaks_are_unproven() {
    let mut evidence = Vec::new();
    assert_no_faults(|seed| {
        let pair = pair(seed, true, |dice, old| dice.edited(old));
        let diff = pair.diff();
        evidence.extend(diff.changes.iter().filter_map(|change| change.evidence));
        pair.fault(&diff, &[])
            .map(|fault| format!("{fault}: {pair}"))
    });
    let unproven = evidence
        .iter()
        .filter(|it| **it == Evidence::Unproven)
        .count();
    assert!(
        unproven * 100 <= evidence.len(),
        "{unproven} of {} breaks are unproven",
        evidence.len()
    );
}

#[test]
fn a_schema_never_differs_from_a_respelling_of_itself() {
    assert_no_faults(|seed| {
        let pair = pair(seed, seed.is_multiple_of(2), respelling::respelled);
        let swapped = Pair {
            side: pair.side,
            old: pair.new.clone(),
            new: pair.old.clone(),
        };
        [pair, swapped].iter().find_map(|pair| {
            Some(format!(
                "{}: {pair}",
                pair.diff().changes.first()?.description
            ))
        })
    });
}

#[test]
fn the_report_is_the_same_on_every_run() {
    assert_no_faults(|seed| {
        let pair = pair(seed, true, |dice, old| dice.edited(old));
        let [first, second] = [(); 2].map(|()| pair.diff().render(Format::Json).unwrap());
        (first != second).then(|| format!("two runs differ: {pair}"))
    });
}

#[test]
fn a_removed_field_never_passes_wherever_it_was_declared() {
    assert_no_faults(|seed| {
        let [old, new] = with_dice(seed, false, removal::with_and_without);
        let pair = Pair {
            side: if seed.is_multiple_of(3) {
                Flow::Output
            } else {
                Flow::Input
            },
            old,
            new,
        };
        (pair.diff().bump != Bump::Major).then(|| format!("it passes: {pair}"))
    });
}
