//! Puts a confirmation to the person at the client, which MCP calls *elicitation*.
//!
//! The call first ends as it would for any client, with the changes and a token. The token stays here, and the call is
//! run again with it once the person has said yes. In a session the question is a request of our own. A stateless
//! client is told that input is required, and repeats its call with the answer and the token as `requestState`.

use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequiredResult, ProtocolVersion,
};
use rmcp::service::RequestContext;

use super::reply::Reply;
use crate::error::{Code, Error};

/// The key of our question, and of its answer, in a stateless exchange.
const KEY: &str = "confirm";

/// As long as a token lasts.
const PATIENCE: Duration = Duration::from_mins(5);

/// What the person is asked, and the token that their yes is worth.
pub struct Question {
    pub token: String,
    changes: String,
}

pub fn can_ask_person(context: &RequestContext<RoleServer>) -> bool {
    let capabilities = context.client_capabilities().unwrap_or_default();
    capabilities
        .elicitation
        .is_some_and(|elicitation| elicitation.supports_form())
}

pub fn is_stateless(context: &RequestContext<RoleServer>) -> bool {
    context
        .protocol_version()
        .is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
}

/// The token that a stateless call has brought back, and whether the person said yes.
pub fn answer_in(request: &CallToolRequestParams) -> Option<(String, bool)> {
    let token = request.request_state.clone()?;
    let answer = request.input_responses.as_ref()?.get(KEY)?;
    let is_yes = serde_json::from_value(answer.clone()).is_ok_and(|answer| is_yes(&answer));
    Some((token, is_yes))
}

fn is_yes(answer: &ElicitResult) -> bool {
    answer.action == ElicitationAction::Accept
}

pub fn declined() -> Error {
    Error::new(
        Code::ConfirmationDeclined,
        "the user did not confirm the changes, so nothing was written",
        "Ask the user what should be different. Do not repeat the call unasked.",
    )
}

impl Question {
    /// `None` unless `reply` asks for confirmation.
    pub fn of(reply: &Reply) -> Option<Self> {
        let error = reply.failure.as_ref()?;
        Some(Self {
            token: error.details.get("confirmationToken")?.as_str()?.to_owned(),
            changes: reply.text.clone(),
        })
    }

    /// A form with no fields, so that the client shows just its buttons.
    fn form(&self) -> ElicitRequestParams {
        ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: format!("Apply these changes?\n\n{}", self.changes.trim_end()),
            requested_schema: ElicitationSchema::new(Default::default()),
        }
    }

    /// Whether the person says yes. No answer is a no.
    pub async fn ask(&self, context: &RequestContext<RoleServer>) -> bool {
        let asking = context
            .peer
            .create_elicitation_with_timeout(self.form(), Some(PATIENCE));
        let answer = context.ct.run_until_cancelled(asking).await;
        matches!(answer, Some(Ok(answer)) if is_yes(&answer))
    }

    pub fn into_input_required(self) -> InputRequiredResult {
        let request = InputRequest::Elicitation(ElicitRequest::new(self.form()));
        InputRequiredResult::new(Some([(KEY.to_owned(), request)].into()), Some(self.token))
    }
}
