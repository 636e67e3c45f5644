//! Just enough of renet2's packet format to keep from it the packets that it cannot take.

/// What a packet has, without the contents of its messages.
#[derive(Default)]
pub(crate) struct Outline {
    /// The number by which it is to be acknowledged, if it is.
    pub sequence: Option<u64>,
    /// The channel of its reliable messages, and the highest of their ids.
    pub reliable: Option<(u8, u64)>,
    pub has_slice: bool,
    /// How many ranges of the other side's packets it acknowledges.
    pub ack_ranges: Option<u8>,
}

const RELIABLE: u8 = 0;
const UNRELIABLE: u8 = 1;
const RELIABLE_SLICE: u8 = 2;
const UNRELIABLE_SLICE: u8 = 3;
const SEQUENCE: u8 = 5;

/// In the byte that begins the acknowledgements. The bits below count the ranges.
const HAS_SEQUENCE: u8 = 1 << 6;

impl Outline {
    /// `None` if it is cut short. Any other fault is for renet2 to find.
    pub fn of(mut packet: &[u8]) -> Option<Self> {
        let (rest, mut outline) = (&mut packet, Self::default());
        let kind = *rest.split_off_first()?;
        if matches!(kind, RELIABLE | RELIABLE_SLICE | SEQUENCE) {
            outline.sequence = Some(number(rest)?);
        }
        match kind {
            RELIABLE | UNRELIABLE => {
                let &[channel, high, low] = rest.split_off(..3)?.as_array()?;
                for _ in 0..u16::from_be_bytes([high, low]) {
                    if kind == RELIABLE {
                        outline.reliable = outline.reliable.max(Some((channel, number(rest)?)));
                    }
                    skip_message(rest)?;
                }
            }
            RELIABLE_SLICE | UNRELIABLE_SLICE => {
                outline.has_slice = true;
                let _channel = rest.split_off_first()?;
                let _id_index_and_count = [number(rest)?, number(rest)?, number(rest)?];
                skip_message(rest)?;
            }
            _ => {}
        }
        if let Some(acks) = rest.split_off_first() {
            outline.ack_ranges = Some(acks % HAS_SEQUENCE);
            if acks & HAS_SEQUENCE != 0 {
                outline.sequence.get_or_insert(number(rest)?);
            }
        }
        Some(outline)
    }
}

fn skip_message(bytes: &mut &[u8]) -> Option<()> {
    let len = usize::try_from(number(bytes)?).ok()?;
    bytes.split_off(..len).map(drop)
}

/// As in QUIC: big-endian, and the first two bits give the length.
fn number(bytes: &mut &[u8]) -> Option<u64> {
    let first = *bytes.split_off_first()?;
    let rest = bytes.split_off(..(1 << (first >> 6)) - 1)?;
    Some(rest.iter().fold(u64::from(first & 0x3f), |all, &byte| {
        all << 8 | u64::from(byte)
    }))
}
