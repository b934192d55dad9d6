//! Conditions and Events: how the operator says what is happening and why.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};

/// Messages can quote users' text; this keeps a status small whatever they wrote.
const LONGEST_MESSAGE_BYTES: usize = 1000;

/// Why an object cannot be acted on until someone changes something.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub reason: &'static str,
    pub message: String,
}

impl Refusal {
    pub fn new(reason: &'static str, message: impl ToString) -> Self {
        Self { reason, message: message.to_string() }
    }

    pub fn invalid_spec(message: impl ToString) -> Self {
        Self::new("InvalidSpec", message)
    }
}

/// An Event to publish.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notice {
    pub is_warning: bool,
    pub reason: String,
    pub note: String,
    /// The Job that it is about, which keeps it from being folded into an earlier Event of the same reason.
    pub job: Option<String>,
}

/// What a condition is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Ready,
    Blocked,
    Complete,
    Failed,
    Measuring,
    OnSchedule,
    Applying,
}

/// An object's conditions as they are being brought up to date.
pub struct Conditions {
    list: Vec<Condition>,
    notices: Vec<Notice>,
    generation: Option<i64>,
    now: Timestamp,
}

impl Conditions {
    pub fn new(previous: &[Condition], generation: Option<i64>, now: Timestamp) -> Self {
        Self { list: previous.to_vec(), notices: Vec::new(), generation, now }
    }

    /// States a condition. Its time moves only when it flips, and news of it becomes a notice.
    pub fn set(&mut self, topic: Topic, holds: bool, reason: &str, message: impl Into<String>) {
        let mut message = message.into();
        message.truncate(message.floor_char_boundary(LONGEST_MESSAGE_BYTES));
        let (type_, status) = (format!("{topic:?}"), if holds { "True" } else { "False" });
        let index = self.list.iter().position(|condition| condition.type_ == type_);
        let unflipped = index.map(|index| &self.list[index]).filter(|previous| previous.status == status);

        let is_warning = match topic {
            Topic::Ready | Topic::Measuring | Topic::OnSchedule | Topic::Applying => !holds,
            Topic::Blocked | Topic::Failed => holds,
            Topic::Complete => false,
        };
        let is_news = unflipped.is_none_or(|previous| previous.reason != reason);
        if is_news && (is_warning || (holds && matches!(topic, Topic::Ready | Topic::Complete))) {
            self.notices.push(Notice { is_warning, reason: reason.into(), note: message.clone(), job: None });
        }

        let condition = Condition {
            last_transition_time: unflipped.map_or(to_the_second(self.now), |same| same.last_transition_time.clone()),
            observed_generation: self.generation,
            reason: reason.into(),
            status: status.into(),
            message,
            type_,
        };
        match index {
            Some(index) => self.list[index] = condition,
            None => self.list.push(condition),
        }
    }

    /// States that a condition holds, though with something that deserves a warning.
    pub fn set_with_warning(&mut self, topic: Topic, reason: &str, message: String) {
        let known = self.notices.len();
        self.set(topic, true, reason, message);
        self.notices.iter_mut().skip(known).for_each(|notice| notice.is_warning = true);
    }

    pub fn holds(&self, topic: Topic) -> bool {
        holds(&self.list, topic)
    }

    pub fn remove(&mut self, topic: Topic) {
        self.list.retain(|condition| condition.type_ != format!("{topic:?}"));
    }

    pub fn finish(self) -> (Vec<Condition>, Vec<Notice>) {
        (self.list, self.notices)
    }
}

pub fn holds(conditions: &[Condition], topic: Topic) -> bool {
    conditions.iter().any(|condition| condition.type_ == format!("{topic:?}") && condition.status == "True")
}

/// A time as the API server stores it, so that an unchanged status compares equal to the stored one.
pub fn to_the_second(time: Timestamp) -> Time {
    Time(Timestamp::from_second(time.as_second()).unwrap_or(time))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocked(previous: &[Condition], second: i64, holds: bool, reason: &str) -> (Vec<Condition>, Vec<Notice>) {
        let mut conditions = Conditions::new(previous, Some(1), Timestamp::from_second(second).unwrap());
        conditions.set(Topic::Blocked, holds, reason, "why");
        conditions.finish()
    }

    #[test]
    fn the_time_moves_only_on_a_flip_and_only_news_is_published() {
        let (first, notices) = blocked(&[], 1, true, "Unschedulable");
        assert!(notices[0].is_warning);
        assert_eq!(blocked(&first, 2, true, "Unschedulable"), (first.clone(), vec![]));

        let (other_cause, notices) = blocked(&first, 3, true, "ErrImagePull");
        assert_eq!((other_cause[0].last_transition_time.0.as_second(), notices.len()), (1, 1));

        let (cleared, notices) = blocked(&first, 4, false, "NotBlocked");
        assert_eq!((cleared[0].last_transition_time.0.as_second(), notices.len()), (4, 0));
    }
}
