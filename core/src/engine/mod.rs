//! What happened to every line, and why.
//!
//! Each module uses only those before it:
//!
//! - [`history`]: the commits that landed, and when.
//! - [`diff`] and [`rewrite`]: which lines differ, and what became of each.
//! - [`changes`]: what each commit wrote, moved and removed.
//! - [`ledger`]: whose lines those were.
//! - [`attribution`]: what markers say of each commit's writer.
//! - [`messages`]: what messages say of their commit and of others.
//! - [`reverts`] and [`fixes`]: which commits undo which, and which repair which.
//! - [`replay`]: the changes, ledger and reverts of one history.
//! - [`evidence`] and [`method`]: the seam behind which the two presets differ.
//! - [`published`]: the second preset.
//! - [`explain`]: the cause of each loss, and quotations of lost lines.

pub mod attribution;
pub mod changes;
pub mod diff;
pub mod evidence;
pub mod explain;
pub mod fixes;
pub mod history;
pub mod ledger;
pub mod messages;
pub mod method;
pub mod published;
pub mod replay;
pub mod reverts;
pub mod rewrite;
