//! Times `ecs-core` beside other libraries, and checks that all of them do the same work.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::{PossibleValuesParser, RangedI64ValueParser};
use ecs_benches::{CONTENDERS, Setup, Workload, bar_chart, json, line_chart, measure, table};

/// Times ecs-core beside other libraries, and checks that all of them do the same work.
///
/// Prints the microseconds that one step takes, and our time divided by that of the fastest peer.
/// Build it with `--release --features peers`.
#[derive(Parser)]
struct Options {
    /// The workloads to run [default: all]
    workloads: Vec<Workload>,

    /// Instead, run `mixed_frame` with 0 to 10% of its entities changing, in a row for each share
    #[arg(long, conflicts_with = "workloads")]
    sweep: bool,

    /// Run only these contenders, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = contender_names())]
    only: Vec<String>,

    /// How many times each world is built anew
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=1000))]
    builds: u32,

    /// Give the frames and `mixed_queries` this many entities, of which the usual share changes
    #[arg(long, value_name = "COUNT", value_parser = entity_counts())]
    entities: Option<u32>,

    /// Seed the random choices of every workload with this number
    #[arg(long, default_value_t = Setup::SEED)]
    seed: u64,

    /// Print one JSON object: workload name or share to contender name to microseconds
    #[arg(long)]
    json: bool,

    /// Also draw the ratios into this SVG file: as bars, or as lines for a sweep
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

fn contender_names() -> PossibleValuesParser {
    PossibleValuesParser::new(CONTENDERS.iter().map(|contender| contender.name))
}

/// specs cannot hold much more than ten million.
fn entity_counts() -> RangedI64ValueParser<u32> {
    RangedI64ValueParser::new().range(i64::from(Setup::FEWEST_ENTITIES)..=10_000_000)
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn setups(options: &Options) -> Vec<Setup> {
    let setup = |workload| Setup {
        workload,
        entities: options.entities,
        changing: None,
        seed: options.seed,
    };
    if options.sweep {
        return setup(Workload::MixedFrame).sweep().to_vec();
    }
    let mut workloads = Workload::all().to_vec();
    workloads
        .retain(|workload| options.workloads.is_empty() || options.workloads.contains(workload));
    workloads.into_iter().map(setup).collect()
}

fn run(options: &Options) -> Result<(), Box<dyn std::error::Error>> {
    if cfg!(debug_assertions) {
        eprintln!("warning: these times mean little, since the build lacks `--release`");
    }
    if !cfg!(feature = "peers") {
        eprintln!("note: build with `--features peers` to add the other libraries");
    }
    let setups = setups(options);
    let mut contenders: Vec<_> = CONTENDERS.iter().collect();
    contenders
        .retain(|who| options.only.is_empty() || options.only.iter().any(|name| name == who.name));

    let mut rows = Vec::new();
    for (&setup, number) in setups.iter().zip(1..) {
        eprint!("[{number}/{}] {setup} ", setups.len());
        let row = measure(setup, &contenders, options.builds, || eprint!("."));
        eprintln!();
        rows.push(row?);
    }

    let report = if options.json {
        json(&rows) + "\n"
    } else {
        eprintln!("\nMicroseconds for one step. The checksums agree.\n");
        table(&contenders, &rows)
    };
    io::stdout().write_all(report.as_bytes())?;
    if let Some(path) = &options.chart {
        let draw = if options.sweep { line_chart } else { bar_chart };
        let written = std::fs::write(path, draw(&rows));
        written.map_err(|error| format!("cannot write the chart to {path:?}: {error}"))?;
    }
    Ok(())
}
