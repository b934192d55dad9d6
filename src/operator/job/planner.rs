//! Keeps a sweep's order and pace up to date, without making a free slot wait for either.

use std::time::Duration;

use anyhow::Result;
use tokio::task::{JoinHandle, block_in_place, spawn_blocking};
use tokio::time::timeout;

use super::ledger::Ledger;
use super::order::Order;
use super::pace::Pace;
use super::sizer::Sizer;
use super::start::{Census, start};

/// Enough to rank a small sweep. A large one goes on in its old order meanwhile.
const WAIT_FOR_ORDER: Duration = Duration::from_millis(30);

#[derive(Default)]
pub struct Planner {
    order: Option<Order>,
    next_order: Option<JoinHandle<Order>>,
    pace: Option<Pace>,
}

impl Planner {
    /// See [`Order::advance`].
    pub fn advance(&mut self, stored: &Ledger) {
        self.order.iter_mut().for_each(|order| order.advance(stored));
    }

    /// Adds to the ledger the attempts that the order and the pace allow.
    pub async fn start(&mut self, ledger: &mut Ledger, census: &Census, sizer: Sizer<'_>) -> Result<()> {
        self.refresh_order(ledger, sizer).await?;
        self.pace.take_if(|pace| !pace.suits(sizer.frame.spec));
        let Some(order) = &self.order else { return Ok(()) };
        block_in_place(|| {
            let pace = self.pace.get_or_insert_with(|| Pace::new(ledger, order, census, sizer));
            start(ledger, order, census, pace.parallelism, sizer);
        });
        Ok(())
    }

    /// The pace, planned again if that is due.
    pub fn pace(&mut self, ledger: &Ledger, census: &Census, sizer: Sizer) -> Option<&Pace> {
        let order = self.order.as_ref()?;
        self.pace.take_if(|pace| pace.due_at(ledger, sizer) <= sizer.frame.now);
        Some(self.pace.get_or_insert_with(|| block_in_place(|| Pace::new(ledger, order, census, sizer))))
    }

    async fn refresh_order(&mut self, ledger: &Ledger, sizer: Sizer<'_>) -> Result<()> {
        let patience = match (&self.order, &self.next_order) {
            (Some(order), None) if order.is_current(sizer.models.successes) => return Ok(()),
            (Some(_), None) => WAIT_FOR_ORDER,
            (Some(_), Some(_)) => Duration::ZERO,
            (None, _) => Duration::MAX,
        };
        let mut next =
            self.next_order.take().unwrap_or_else(|| spawn_blocking(block_in_place(|| Order::draft(ledger, sizer))));
        match timeout(patience, &mut next).await {
            Ok(order) => self.order = Some(order?),
            Err(_) => self.next_order = Some(next),
        }
        Ok(())
    }
}
