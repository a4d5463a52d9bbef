//! Logs and `--timings`, both from `tracing` and both on stderr.

use std::fmt::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tracing::field::Field;
use tracing::subscriber::Interest;
use tracing::{Event, Level, Metadata, Subscriber, span};
use tracing_subscriber::layer::{Context, SubscriberExt};
use tracing_subscriber::registry::LookupSpan;

use super::output::print_log;
use crate::report::escape;
use crate::syntax::TimeInterval;

/// The stages in the order in which they first began.
static STAGES: Mutex<Vec<Stage>> = Mutex::new(Vec::new());

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Diagnostics")]
pub(super) struct Args {
    /// List on stderr the stages whose time is in this interval, such as '>1ms'
    #[arg(long, global = true, value_name = "INTERVAL")]
    timings: Option<TimeInterval>,
    /// Log more of what is done
    #[arg(long, global = true)]
    verbose: bool,
}

impl Args {
    /// Adds the flags that were given outside the line of `opgate run`.
    pub fn or(self, outer: Self) -> Self {
        Self { timings: self.timings.or(outer.timings), verbose: self.verbose || outer.verbose }
    }

    pub fn start(&self) {
        // GitHub sets this when a job is run again with debug logging.
        let verbose = self.verbose || std::env::var_os("RUNNER_DEBUG").is_some_and(|value| value == "1");
        let level = if verbose { Level::DEBUG } else { Level::INFO };
        let logger = Logger { level, times_stages: self.timings.is_some() };
        // This fails only where a program that embeds us has its own subscriber, which then stays.
        let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(logger));
    }

    pub fn finish(&self) {
        let Some(interval) = &self.timings else { return };
        let mut text = format!("timings {interval}:\n");
        for Stage { name, runs, time } in STAGES.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            if interval.contains(time.as_micros() as u64) {
                let runs = if *runs > 1 { format!(" ({runs} times)") } else { String::new() };
                text += &format!("{:>12.3} ms  {name}{runs}\n", time.as_micros() as f64 / 1e3);
            }
        }
        print_log(&text);
    }
}

/// All the spans of one name.
struct Stage {
    name: &'static str,
    runs: u32,
    time: Duration,
}

fn record(name: &'static str, runs: u32, time: Duration) {
    let mut stages = STAGES.lock().unwrap_or_else(PoisonError::into_inner);
    match stages.iter_mut().find(|stage| stage.name == name) {
        Some(stage) => (stage.runs, stage.time) = (stage.runs + runs, stage.time + time),
        None => stages.push(Stage { name, runs, time }),
    }
}

struct Logger {
    level: Level,
    times_stages: bool,
}

impl Logger {
    /// Never what libraries log: that can hold request headers.
    fn wants(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("opgate")
            && if metadata.is_span() { self.times_stages } else { *metadata.level() <= self.level }
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> tracing_subscriber::Layer<S> for Logger {
    /// The answer is cached where the span or event is, so one that is off costs a load and a branch.
    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> Interest {
        if self.wants(metadata) { Interest::always() } else { Interest::never() }
    }

    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        self.wants(metadata)
    }

    fn on_new_span(&self, _: &span::Attributes<'_>, id: &span::Id, context: Context<'_, S>) {
        if let Some(span) = context.span(id) {
            record(span.name(), 1, Duration::ZERO);
            span.extensions_mut().insert(Instant::now());
        }
    }

    fn on_close(&self, id: span::Id, context: Context<'_, S>) {
        if let Some(span) = context.span(&id) {
            record(span.name(), 0, span.extensions().get().map_or(Duration::ZERO, Instant::elapsed));
        }
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut line = String::from(match *event.metadata().level() {
            Level::ERROR => "error:",
            Level::WARN => "warning:",
            Level::INFO => "info:",
            _ => "debug:",
        });
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            let _ = match field.name() {
                "message" => write!(line, " {value:?}"),
                name => write!(line, " {name}={value:?}"),
            };
        });
        print_log(&format!("{}\n", escape::line(&line)));
    }
}
