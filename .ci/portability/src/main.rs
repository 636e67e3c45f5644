//! Prints the checksum that the simulation gives on this platform.

fn main() {
    println!("{:016x}", ecs_portability::ecs_portability_checksum());
}
