//! Prints the figures of `docs/memory.md`: `cargo bench --bench memory`, with `-- waste` or `-- speed` for one table.
//!
//! The speed table runs `peer.py`, so `python3` must have scikit-learn.

mod speed;
mod waste;

fn main() -> anyhow::Result<()> {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let wants = |table: &str| chosen.is_empty() || chosen.iter().any(|name| name == table);
    if wants("waste") {
        waste::print()?;
    }
    if wants("speed") {
        speed::print()?;
    }
    Ok(())
}
