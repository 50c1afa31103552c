//! One record for each merged change, and the defects, as they stood at one moment.

mod audit;
mod defects;
mod exposure;
mod ground;
mod issues;
mod record;
mod rounds;

pub use self::audit::Audit;
pub use self::defects::Defect;
pub(crate) use self::exposure::is_opened_by_agent;
pub use self::record::ChangeRecord;
pub use self::rounds::Round;
