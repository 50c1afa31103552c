//! A progress bar for work that takes long.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use git_rework_core::model::Progress;
use indicatif::{ProgressBar, ProgressStyle};

const QUIET_START: Duration = Duration::from_millis(700);
const REDRAW: Duration = Duration::from_millis(100);
const TEMPLATE: &str = "{spinner} {msg} {bar:30} {human_pos}/{human_len} {elapsed}";

/// Runs `work`, with a progress bar if it takes long and stderr is a terminal.
pub fn with_progress<T>(label: &str, progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    // Nothing is ever sent: the sender's end is the signal, also after a panic.
    let (working, finished) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || draw_until(&finished, label, progress));
        let result = work();
        drop(working);
        result
    })
}

fn draw_until(finished: &Receiver<()>, label: &str, progress: &Progress) {
    if !outlasts(finished, QUIET_START) {
        return;
    }
    let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
    let bar = ProgressBar::new(1)
        .with_style(style)
        .with_message(label.to_owned())
        .with_elapsed(QUIET_START);
    loop {
        let (done, total) = progress.position();
        bar.set_length(total.max(1));
        bar.set_position(done);
        if !outlasts(finished, REDRAW) {
            return bar.finish_and_clear();
        }
    }
}

/// Waits, and says whether the work is still going on.
fn outlasts(finished: &Receiver<()>, pause: Duration) -> bool {
    finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout)
}
