//! Asking people what only they can settle, and how far two of them agree.

mod agreement;
mod questions;
mod queue;
mod sheet;

pub use self::agreement::Agreement;
pub use self::questions::Question;
pub use self::queue::{QuestionFilter, Queue};
pub use self::sheet::write as write_sheet;
