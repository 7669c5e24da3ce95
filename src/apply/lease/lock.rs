//! The lock on a router: address-list rows that are unique, live in RAM and expire by themselves.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::rows::{ADDRESS_LISTS, LOCK_LIST, expiring_row, list_entries, own_entries};
use crate::apply::journal::Journals;
use crate::catalog::scalar::show_duration;
use crate::error::{Category, Code, Error, Result, RouterFault};
use crate::model::{Fields, Id, Row};
use crate::router::{Barrier, Client, Write};
use crate::rsc::{Command, Statement};

/// How long a dead apply keeps others out.
pub(crate) const LIFETIME: Duration = Duration::from_secs(30);

pub(crate) struct Lock {
    /// The holder's journal id.
    token: String,
    /// Our rows, each with the time at which it was asked for.
    rows: Vec<(Id, Instant)>,
    /// A request to add one has gone out, whatever came of it.
    was_tried: bool,
    /// The markers of guards that the read which showed the lock to be ours has found.
    pub markers: Vec<Row>,
}

fn was_never_sent(error: &Error) -> bool {
    !error.fault().is_some_and(RouterFault::is_answer) && !error.is_outcome_unknown()
}

impl Lock {
    pub fn new(token: &str) -> Self {
        Self {
            token: token.to_owned(),
            rows: Vec::new(),
            was_tried: false,
            markers: Vec::new(),
        }
    }

    /// `Ok(None)` when it is ours; else the holder's row. Reads behind `barrier` count from when that was known.
    pub async fn try_take(
        &mut self,
        client: &Client,
        barrier: &Arc<Barrier>,
        may_have_markers: bool,
    ) -> Result<Option<Row>> {
        let asked = Instant::now();
        self.was_tried = true;
        let ahead = client.ahead_of(barrier);
        // Everyone competes for the first address. A holder that has renewed is found by reading.
        let hasty = ahead.past_breaker().single_attempt();
        let look = async {
            hasty.let_write_lead().await;
            own_entries(&hasty, may_have_markers).await
        };
        let (added, beside) = tokio::join!(
            biased;
            ahead.write(expiring_row(LOCK_LIST, 0, &self.token, LIFETIME)),
            look
        );
        let beside = beside.ok();
        // A read that overtook our write and saw no holder has done its part for the barrier.
        let saw_nobody = added.is_ok() && beside.as_ref().is_some_and(|it| it.locks.is_empty());
        let mut reader = if saw_nobody { client } else { &ahead }.past_breaker();
        match &added {
            Ok(written) => self.rows.extend(written.id.map(|id| (id, asked))),
            Err(error) if was_never_sent(error) => {
                self.was_tried = false;
                return Err(error.clone());
            }
            // A router that has just been silent for a whole timeout gets one more chance, not three.
            Err(error) if error.category() == Category::RouterTimeout => {
                reader = reader.single_attempt()
            }
            Err(_) => {}
        }
        let is_ours = |row: &Row| row.fields.str("comment") == self.token;
        let entries = match beside {
            Some(entries) if entries.locks.iter().any(is_ours) => entries,
            _ => own_entries(&reader, may_have_markers).await?,
        };
        self.markers = entries.markers;
        let (ours, mut theirs): (Vec<Row>, Vec<Row>) = entries.locks.into_iter().partition(is_ours);
        self.rows = ours.iter().map(|row| (row.id, asked)).collect();
        self.was_tried = !ours.is_empty();
        match (theirs.pop(), added) {
            (Some(holder), _) => self.release(client).await.map(|()| Some(holder)),
            (None, _) if !ours.is_empty() => Ok(None),
            // The holder left between our write and our read.
            (None, Err(error)) if error.fault() == Some(RouterFault::Duplicate) => Ok(Some(Row {
                id: Id::NONE,
                fields: Fields::default(),
            })),
            (None, Err(mut error)) => {
                error.message = format!("cannot take the lock: {}", error.message);
                Err(error.outcome_known())
            }
            (None, Ok(_)) => Err(Error::new(
                Code::VerifyFailed,
                format!("{} took the lock row, but does not show it", client.id()),
                "Nothing was written. Check what removes address-list entries there.",
            )),
        }
    }

    /// Waits until no other apply holds the lock, or until `deadline`. That of a dead process on this machine is removed.
    pub async fn wait(
        client: &Client,
        journals: &Journals,
        deadline: Instant,
        is_cancelled: impl Fn() -> bool,
    ) -> Result<()> {
        loop {
            let rows = list_entries(client, LOCK_LIST).await?;
            let Some(holder) = rows.first() else {
                return Ok(());
            };
            if rows
                .iter()
                .all(|row| journals.is_abandoned(row.fields.str("comment")))
            {
                // Someone else may remove or outlive these first; the next attempt finds out.
                let _ = client
                    .write(Write::remove(
                        ADDRESS_LISTS,
                        &rows.iter().map(|row| row.id).collect::<Vec<_>>(),
                    ))
                    .await;
                return Ok(());
            }
            if Instant::now() >= deadline || is_cancelled() {
                return Err(Self::held_by(client, holder));
            }
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }

    pub fn held_by(client: &Client, holder: &Row) -> Error {
        let holder = holder.fields.get("comment").cloned().unwrap_or_default();
        let remedy = format!(
            "Try again when it is done. If it is dead, its lock expires within {}.",
            show_duration(LIFETIME)
        );
        Error::new(
            Code::RouterLocked,
            format!("another apply ({holder}) holds the lock on {}", client.id()),
            remedy,
        )
        .with("routerId", client.id())
    }

    /// Adds a further row when the newest is half spent. A row's own timeout may not restart when set.
    pub async fn renew_if_due(&mut self, client: &Client) -> Result<()> {
        let age = self
            .rows
            .last()
            .map_or(LIFETIME, |(_, asked)| asked.elapsed());
        if age < LIFETIME / 2 {
            return Ok(());
        }
        let asked = Instant::now();
        let written = client
            .write(expiring_row(
                LOCK_LIST,
                self.rows.len() + 1,
                &self.token,
                LIFETIME,
            ))
            .await?;
        self.rows.extend(written.id.map(|id| (id, asked)));
        if age + asked.elapsed() >= LIFETIME
            && let Some(holder) = list_entries(client, LOCK_LIST)
                .await?
                .iter()
                .find(|row| row.fields.str("comment") != self.token)
        {
            return Err(Self::held_by(client, holder));
        }
        Ok(())
    }

    /// The guard has removed our rows.
    pub fn forget(&mut self) {
        self.rows.clear();
    }

    /// A script line that removes our rows, whichever they are.
    pub fn removal(&self) -> Statement {
        Command::new(ADDRESS_LISTS, "remove")
            .on(Command::find_by(
                ADDRESS_LISTS,
                &[("list", LOCK_LIST), ("comment", &self.token)],
            ))
            .into()
    }

    pub async fn release(&mut self, client: &Client) -> Result<()> {
        let ids: Vec<Id> = self
            .rows
            .drain(..)
            .filter(|(_, asked)| asked.elapsed() < LIFETIME)
            .map(|(id, _)| id)
            .collect();
        if !std::mem::take(&mut self.was_tried) {
            return Ok(());
        }
        if !ids.is_empty()
            && client
                .write(Write::remove(ADDRESS_LISTS, &ids))
                .await
                .is_ok()
        {
            return Ok(());
        }
        // One has expired meanwhile, or we never learned its id.
        for row in list_entries(client, LOCK_LIST).await? {
            if row.fields.str("comment") != self.token {
                continue;
            }
            // A write is not sent twice. A removal by name does no harm if the first one lands after all.
            let removal = if ids == [row.id] {
                Write::script(self.removal().to_string().into())
            } else {
                Write::remove(ADDRESS_LISTS, &[row.id])
            };
            if let Err(error) = client.write(removal).await
                && error.fault() != Some(RouterFault::NoSuchItem)
            {
                return Err(error);
            }
        }
        Ok(())
    }
}
