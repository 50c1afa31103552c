//! What the judge's users decide for themselves.

/// How much evidence the rules ask for.
#[derive(Clone, Copy)]
pub struct Thresholds {
    /// Lines that share this much are paired before the others.
    pub alike: f32,
    /// A name was renamed if the same name took its place on this many lines.
    pub renames: usize,
    /// Any other edit is a substitution if it is made on this many lines.
    pub repeats: usize,
    /// If a line can move alone, it has more letters and digits than this.
    pub lone_move: Option<u32>,
    /// Whether a line that was wrapped anew may have gained tokens beside its own.
    pub allows_additions: bool,
}
