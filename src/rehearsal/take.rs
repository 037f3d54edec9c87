//! A call with its record, and the lines that show them.

use super::calls::PlannedCall;
use super::record::{CallOutcome, CallRecord};
use crate::base::text::clip;
use crate::traffic::ApiRequest;

const MAX_LINE_CHARS: usize = 300;

#[derive(Clone)]
pub struct Take {
    pub call: PlannedCall,
    pub record: CallRecord,
}

impl PlannedCall {
    fn line(&self, text: &str) -> String {
        let words = Vec::from_iter(text.split_whitespace());
        clip(&self.named_in(&words.join(" ")), MAX_LINE_CHARS).into_owned()
    }

    pub fn request_line(&self, request: &ApiRequest) -> String {
        self.line(&request.to_string())
    }

    pub fn outcome_line(&self, record: &CallRecord) -> String {
        let lead = match &record.outcome {
            CallOutcome::Died(_) => "the server died",
            CallOutcome::Hung => "no answer",
            CallOutcome::KeptAsking => "it kept sending requests",
            CallOutcome::NotRestarted => "the server did not start again",
            _ if record.reports_success() => "success",
            _ => "error",
        };
        match self.line(&record.text()) {
            text if text.is_empty() => lead.to_owned(),
            text => format!("{lead}: {text}"),
        }
    }
}
