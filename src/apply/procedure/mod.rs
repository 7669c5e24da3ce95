//! Carries out the steps that take several commands: see [`Procedure`](crate::plan::Procedure).
//!
//! RouterOS answers many of these commands before their work is done, and some only after REST has given up on them.
//! So each is sent once, and the row that it should make is then *awaited*, whether the reply came or was lost.

mod certificate;
mod container;
mod transfer;

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::options::interrupted;
use crate::base::text::Text;
use crate::error::{Category, Code, Error, Result, RouterFault, Warning};
use crate::model::{Fields, Row};
use crate::router::{Client, Query, Write};

/// How long the result of a command gets to show, once the router has answered.
const SHORT_WAIT: Duration = Duration::from_secs(10);
/// The same for work that takes minutes on a small router: making an RSA key, or fetching an image.
const LONG_WAIT: Duration = Duration::from_secs(600);

pub(crate) struct Runner<'a> {
    client: &'a Client,
    cancel: &'a CancellationToken,
    pub warnings: Vec<Warning>,
}

/// A row that a command should bring about.
struct Awaited<'a> {
    menu: &'a str,
    /// The field and the value by which it is found.
    key: (&'a str, Text),
    /// Empty means all.
    fields: &'a [&'a str],
    is_ready: fn(&Fields) -> bool,
    /// What has gone wrong if it does not come.
    otherwise: &'a str,
}

impl<'a> Runner<'a> {
    pub fn new(client: &'a Client, cancel: &'a CancellationToken) -> Self {
        Self {
            client,
            cancel,
            warnings: Vec::new(),
        }
    }

    pub fn client(&self) -> &'a Client {
        self.client
    }

    async fn find(&self, awaited: &Awaited<'_>) -> Result<Option<Row>> {
        let (field, value) = &awaited.key;
        let query = Query {
            menu: awaited.menu.into(),
            fields: awaited.fields.iter().map(|name| (*name).into()).collect(),
            filter: vec![Text::join([&Text::from(*field), value], "=")],
        };
        let mut rows = self.client.read(&query).await?.into_iter().flatten();
        Ok(rows.find(|row| match *field {
            ".id" => Text::from(row.id) == *value,
            _ => row.fields.get(field) == Some(value),
        }))
    }

    async fn wait(&self, awaited: &Awaited<'_>, patience: Duration) -> Result<Row> {
        let started = Instant::now();
        let mut pause = Duration::from_millis(50);
        loop {
            if let Some(row) = self.find(awaited).await?
                && (awaited.is_ready)(&row.fields)
            {
                return Ok(row);
            }
            if self.cancel.is_cancelled() {
                return Err(interrupted());
            }
            if started.elapsed() >= patience {
                let remedy = "See `/log print` on the router.";
                return Err(Error::new(Code::VerifyFailed, awaited.otherwise, remedy));
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(Duration::from_secs(2));
        }
    }

    /// Sends `write`, and awaits its row. If the router was still at work when the request ended, it gets `at_most`.
    async fn send(&self, write: Write, awaited: &Awaited<'_>, at_most: Duration) -> Result<Row> {
        let short = SHORT_WAIT.min(self.client.timeout());
        let error = match self.client.write(write).await {
            Ok(_) => return self.wait(awaited, short).await,
            Err(error) if error.is_outcome_unknown() => error,
            Err(error) => return Err(error),
        };
        // An unknown outcome with the router's own words is its "Session closed", after 60 s.
        let was_at_work = error.category() == Category::RouterTimeout
            || error.fault() == Some(RouterFault::Refused);
        let patience = if was_at_work {
            at_most.min(self.client.timeout() * 10)
        } else {
            short / 5
        };
        self.wait(awaited, patience).await.map_err(|_| error)
    }
}
