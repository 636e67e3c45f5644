//! The command that starts the example games.

#![forbid(unsafe_code)]

mod cli;
mod colony_flags;
mod net_flags;

use std::process::ExitCode;

use ecs_examples::shell::{self, Error};
use ecs_examples::{boids, colony, life, shooter};

use self::cli::{Cli, Title};

fn main() -> ExitCode {
    match play(&Cli::from_command_line()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn play(cli: &Cli) -> Result<(), Error> {
    let mut game = match cli.game {
        Title::Shooter { aspects: None } => shooter::new(cli.seed)?,
        Title::Shooter {
            aspects: Some(ref path),
        } => shooter::with_aspects(cli.seed, path)?,
        Title::Colony {
            settlers,
            ref aspects,
            network,
        } => network.start(colony::Simulation {
            seed: cli.seed,
            settlers,
            aspects: aspects.clone(),
        })?,
        Title::Boids { count } => boids::new(cli.seed, count)?,
        Title::Life => life::new(cli.seed)?,
        Title::Pong(flags) => flags.start(cli.seed)?,
    };
    shell::play(&mut game, &cli.options())
}
