//! Menus as they are now, of any number of routers: for `get` and `read_status`.

use std::sync::Arc;

use futures_util::future::join_all;

use super::Engine;
use super::fleet::{Event, Fleet, Progress};
use crate::apply;
use crate::base::text::Name;
use crate::error::{Error, Result, Warning};
use crate::live::{Answer, Question};
use crate::model::Fields;

/// What one router shows in one menu.
pub struct Reading {
    pub router_id: String,
    pub menu: Name,
    /// With `.id`, unless certain fields were asked for. Empty if they were only counted.
    pub rows: Vec<Fields>,
    pub total: usize,
    pub warnings: Vec<Warning>,
    pub error: Option<Error>,
}

impl Reading {
    fn empty(router_id: &str, question: &Question, error: Option<Error>) -> Self {
        Self {
            router_id: router_id.to_owned(),
            menu: question.menu.path.clone(),
            rows: Vec::new(),
            total: 0,
            warnings: Vec::new(),
            error,
        }
    }
}

/// The fields to show may be meant for only some of several menus, but one that none of them has is probably a slip.
/// One that picks rows must be in each.
fn reading(
    router_id: &str,
    question: &Question,
    answer: &Answer,
    has_field: impl Fn(&str) -> bool,
) -> Reading {
    let mut reading = Reading::empty(router_id, question, answer.slip.clone());
    let picking = question.conditions.iter().map(|condition| &condition.field);
    let shown = question.fields.iter().filter(|name| !has_field(name));
    for name in picking.chain(shown) {
        match answer.doubt(&question.menu, name) {
            Ok(warning) => reading.warnings.extend(warning),
            Err(error) => return Reading::empty(router_id, question, Some(error)),
        }
    }
    reading.total = answer.total;
    reading.rows = answer.rows.iter().map(|row| row.fields.clone()).collect();
    reading
}

impl Engine {
    async fn status(
        &self,
        router_id: &str,
        questions: &[Question],
        is_count: bool,
    ) -> Result<Vec<Reading>> {
        let client = self.client(router_id)?;
        // A breaker that is half open admits one request.
        if !client.is_healthy() {
            crate::router::fetch::version(&client).await?;
        }
        let ask = async |question: &Question| {
            if is_count {
                question.count(&client).await
            } else {
                question.rows(&client).await
            }
        };
        let mut asking = Vec::new();
        for question in questions {
            asking.push(ask(question));
        }
        let answers = join_all(asking).await;
        let has_field = |name: &str| {
            let mut pairs = questions.iter().zip(&answers);
            pairs.any(|(question, answer)| {
                answer
                    .as_ref()
                    .is_ok_and(|answer| answer.has_field(&question.menu, name))
            })
        };
        let mut readings = Vec::new();
        for (question, answer) in questions.iter().zip(&answers) {
            readings.push(match answer {
                Ok(answer) => reading(router_id, question, answer, has_field),
                Err(error) => Reading::empty(router_id, question, Some(error.clone())),
            });
        }
        Ok(readings)
    }
}

impl Fleet {
    /// Asks each router each question. The readings come router by router, in the order of `ids`.
    pub async fn status(
        &self,
        ids: &[String],
        questions: Vec<Question>,
        is_count: bool,
        progress: &Progress,
    ) -> Vec<Reading> {
        let questions = Arc::new(questions);
        let results = self.each(ids, |engine, id| {
            let questions = Arc::clone(&questions);
            let progress = Arc::clone(progress);
            async move {
                let readings = engine.status(&id, &questions, is_count).await;
                progress(&id, Event::Applying(apply::Event::Advanced(1)));
                readings
            }
        });
        let mut all = Vec::new();
        for (id, result) in results.await {
            match result {
                Ok(readings) => all.extend(readings),
                Err(error) => {
                    let failed = |question| Reading::empty(&id, question, Some(error.clone()));
                    all.extend(questions.iter().map(failed));
                }
            }
        }
        all
    }
}
