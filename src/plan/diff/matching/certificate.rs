//! Imported certificates are paired by their fingerprint. A router holds each only once, under whatever name.

use foldhash::HashSet;

use super::{Match, Matching};
use crate::error::{Code, Error};
use crate::model::label;

impl Matching<'_> {
    pub(super) fn by_certificate(&mut self) {
        let mut declared_before = HashSet::default();
        for declared in self.wanted.positions() {
            let row = self.row(declared);
            let Some(import) = row.import() else {
                continue;
            };
            let fingerprint = import.certificate.fingerprint.as_str();
            let live = self
                .live
                .positions()
                .find(|live| self.live[*live].row.fields.str("fingerprint") == fingerprint);
            let (message, remedy) = match live {
                _ if !declared_before.insert(fingerprint) => (
                    "an earlier row imports this certificate too, and a router holds it only once"
                        .to_owned(),
                    "Keep one of the rows. Any number of services can use it.",
                ),
                Some(live) if self.is_available(live) => {
                    self.pair(declared, live);
                    continue;
                }
                Some(live) => (
                    format!(
                        "the router has this certificate as `{}`, which `scope` or `ignore` leaves out",
                        label(self.menu, &self.live[live].row.fields)
                    ),
                    "Use it under that name, or let this block own that row.",
                ),
                None => continue,
            };
            let error = Error::new(Code::DuplicateRow, message, remedy);
            self.matches[declared] = Match::Failed(error.at(&import.place));
        }
    }
}
