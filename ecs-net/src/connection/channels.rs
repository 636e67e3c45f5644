//! The channels in each direction, and what each may hold.

use std::time::Duration;

use renet2::{ChannelConfig, ConnectionConfig, RenetClient, SendType};

/// The channels from the server, by priority.
pub(crate) mod down {
    /// Each repeats what is unacknowledged, so the loss of one holds nothing up.
    pub const UPDATES: u8 = 0;
    /// `ToClient`.
    pub const MESSAGES: u8 = 1;
    /// Updates of so many packets that one would usually be lost.
    pub const LARGE_UPDATES: u8 = 2;
}

/// The channels from a client, by priority.
pub(crate) mod up {
    pub const ACKS: u8 = 0;
    /// One message for each tick.
    pub const INPUT: u8 = 1;
    /// `ToServer`.
    pub const MESSAGES: u8 = 2;
}

/// Four packets.
pub(crate) const MAX_SMALL_UPDATE: usize = 4800;
pub(crate) const LARGE_UPDATES_MEMORY: usize = 64 << 20;
const SERVER_MESSAGES_MEMORY: usize = 4 << 20;
const CLIENT_MEMORY: usize = 256 << 10;

/// What goes out at once must fit the receiver's socket buffer.
const SERVER_BYTES_PER_FLUSH: u64 = 60_000;
const CLIENT_BYTES_PER_FLUSH: u64 = 3600;

const RESEND: Duration = Duration::from_millis(200);

/// A server's end of a connection. renet2's client is the same thing with the channels swapped.
pub(super) fn to_client() -> RenetClient {
    open(down_channels(1), up_channels(2), SERVER_BYTES_PER_FLUSH)
}

pub(super) fn to_server() -> RenetClient {
    open(up_channels(1), down_channels(2), CLIENT_BYTES_PER_FLUSH)
}

fn open(sending: Vec<ChannelConfig>, receiving: Vec<ChannelConfig>, bytes: u64) -> RenetClient {
    let mut config = ConnectionConfig::from_channels(receiving, sending);
    config.available_bytes_per_tick = bytes;
    let mut connection = RenetClient::new(config, false);
    connection.set_connected();
    connection
}

/// A receiver needs more `room` than the sender, since it counts whole slices.
fn down_channels(room: usize) -> Vec<ChannelConfig> {
    vec![
        channel(down::UPDATES, room << 20, None),
        channel(down::MESSAGES, room * SERVER_MESSAGES_MEMORY, Some(RESEND)),
        channel(
            down::LARGE_UPDATES,
            room * LARGE_UPDATES_MEMORY,
            Some(RESEND),
        ),
    ]
}

fn up_channels(room: usize) -> Vec<ChannelConfig> {
    vec![
        channel(up::ACKS, room * CLIENT_MEMORY, None),
        // Every packet has all the input that is unacknowledged, so a loss costs no round trip.
        channel(up::INPUT, room * CLIENT_MEMORY, Some(Duration::ZERO)),
        channel(up::MESSAGES, room * CLIENT_MEMORY, Some(RESEND)),
    ]
}

fn channel(
    channel_id: u8,
    max_memory_usage_bytes: usize,
    resend: Option<Duration>,
) -> ChannelConfig {
    let send_type = match resend {
        Some(resend_time) => SendType::ReliableOrdered { resend_time },
        None => SendType::Unreliable {
            ordered_reliable_substrate: false,
        },
    };
    ChannelConfig {
        channel_id,
        max_memory_usage_bytes,
        send_type,
    }
}
