//! One end of a connection. renet2 resends, orders and slices its messages.

mod channels;
mod packet;

use std::time::Duration;

use renet2::RenetClient;

pub(crate) use self::channels::{LARGE_UPDATES_MEMORY, MAX_SMALL_UPDATE, down, up};
pub(crate) use self::packet::Outline;
use crate::error::Malformed;

pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// renet2 can acknowledge so many ranges of packets. It makes room for one that a new packet opens,
/// but ends the connection if a late packet opens one more, as it does under heavy loss and jitter.
const MAX_ACK_RANGES: u8 = 63;

pub(crate) struct Connection {
    /// For messages. Packets go through the methods below.
    pub channels: RenetClient,
    newest_sequence: u64,
    /// No fewer than the ranges that renet2 holds.
    ack_ranges: u8,
}

impl Connection {
    pub fn to_client() -> Self {
        Self::new(channels::to_client())
    }

    pub fn to_server() -> Self {
        Self::new(channels::to_server())
    }

    fn new(channels: RenetClient) -> Self {
        Self {
            channels,
            newest_sequence: 0,
            ack_ranges: 1,
        }
    }

    /// Takes in a packet, unless `screen` refuses it.
    pub fn receive<E: From<Malformed>>(
        &mut self,
        packet: &[u8],
        screen: impl FnOnce(&Outline) -> Result<(), E>,
    ) -> Result<(), E> {
        let outline = Outline::of(packet).ok_or_else(|| Malformed::new("a packet is cut short"))?;
        screen(&outline)?;
        if let Some(sequence) = outline.sequence {
            if sequence < self.newest_sequence && self.ack_ranges >= MAX_ACK_RANGES {
                // It counts as lost.
                return Ok(());
            }
            let may_open_range = sequence != self.newest_sequence + 1;
            self.ack_ranges = self.ack_ranges.saturating_add(may_open_range.into());
            self.newest_sequence = self.newest_sequence.max(sequence);
        }
        self.channels.process_packet(packet);
        self.channels
            .disconnect_reason()
            .map_or(Ok(()), |it| Err(Malformed::new(it).into()))
    }

    pub fn flush(&mut self, mut send: impl FnMut(&[u8])) {
        for packet in self.channels.get_packets_to_send() {
            if let Some(Outline {
                ack_ranges: Some(ranges),
                ..
            }) = Outline::of(packet)
            {
                // The newest packet may no longer be among them, so the next one may open a range.
                self.ack_ranges = ranges + 1;
            }
            send(packet);
        }
    }
}
