//! The progress bar. It draws only on a terminal, and never among logs.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::Context;
use crate::apply::{self, Status};
use crate::base::text::Printable;
use crate::engine::fleet::{Event, Progress};
use crate::render::words;

/// Cleared when dropped.
pub(super) struct Bar {
    bar: ProgressBar,
    pub progress: Progress,
}

impl Bar {
    pub fn reading(context: &Context, routers: usize) -> Self {
        Self::new(context, "Reading", routers, "routers", routers)
    }

    pub fn checking(context: &Context, routers: usize) -> Self {
        Self::new(context, "Checking", routers, "routers", routers)
    }

    pub fn applying(context: &Context, steps: usize, routers: usize) -> Self {
        Self::new(context, "Applying", steps, "steps", routers)
    }

    /// Runs `write` with the bar off the screen.
    pub fn suspend(&self, write: impl FnOnce()) {
        self.bar.suspend(write);
    }

    fn new(context: &Context, doing: &str, length: usize, unit: &str, routers: usize) -> Self {
        let has_logs = context.environment.nonempty("MIKROMCP_LOG_LEVEL").is_some();
        let bar = if has_logs {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(length as u64)
        };
        let template = format!(
            "{{spinner}} {doing} [{{bar:30}}] {{human_pos}}/{{human_len}} {unit}  {{wide_msg}}"
        );
        if !bar.is_hidden()
            && let Ok(style) = ProgressStyle::with_template(&template)
        {
            bar.set_style(style.progress_chars("=> "));
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        let shown = bar.clone();
        let output = context.output;
        let finished = AtomicUsize::new(0);
        let progress = Arc::new(move |id: &str, event| match event {
            Event::Planned(_) => shown.inc(1),
            Event::Applying(apply::Event::Advanced(steps)) => shown.inc(steps as u64),
            Event::Applying(apply::Event::Note(note)) => {
                shown.suspend(|| output.note(&format!("{id}: {note}")))
            }
            Event::Finished {
                status,
                is_rollback,
            } if routers > 1 => {
                let line = format!(
                    "[{}/{routers}] {}: {}",
                    finished.fetch_add(1, Ordering::Relaxed) + 1,
                    Printable(id),
                    words(status, is_rollback)
                );
                if shown.is_hidden() || !matches!(status, Status::Applied | Status::NoChange) {
                    shown.suspend(|| output.tell(&format!("{line}\n")));
                }
                shown.set_message(line);
            }
            Event::Finished { .. } => {}
        });
        Self { bar, progress }
    }
}

impl AsRef<Progress> for Bar {
    fn as_ref(&self) -> &Progress {
        &self.progress
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
