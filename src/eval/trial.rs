//! What came of one case on one model.

use serde::Serialize;

use super::case::Criticality;
use super::providers::{ToolCall, Usage};
use crate::base::sentence::Sentence;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    Passed,
    Failed,
    /// Nothing failed, and an expectation in prose had no judge.
    NotJudged,
    /// The provider gave no answer. That is neither a pass nor a wrong answer.
    Error,
}

#[derive(Clone, Serialize)]
pub struct Trial {
    #[serde(rename = "id")]
    pub case: String,
    pub layer: String,
    pub criticality: Criticality,
    pub model: String,
    pub repeat: usize,
    pub outcome: Grade,
    #[serde(skip_serializing_if = "Sentence::is_empty")]
    pub reason: Sentence,
    /// In the order in which they were made.
    pub calls: Vec<ToolCall>,
    pub replies: usize,
    #[serde(rename = "optimalSteps", skip_serializing_if = "Option::is_none")]
    pub optimal_steps: Option<u64>,
    /// How many of them were made in turns that had already passed.
    #[serde(skip)]
    pub earlier_calls: usize,
    #[serde(rename = "tokens")]
    pub usage: Usage,
    #[serde(skip)]
    pub confusion: Option<(String, Option<String>)>,
}
