//! The bit streams and Huffman codes that deflate and lossless WebP have in common.
//!
//! The length of each code is the depth of its symbol in a Huffman tree. Codes past the limit are cut to it, and others
//! are lengthened to make room. The bits then follow from the lengths, as RFC 1951 lays down, so a header only holds
//! the lengths, run-length encoded.

/// The most bits that either format allows in a code.
pub(super) const LONGEST_CODE: usize = 15;
/// The size of the alphabet in which a header gives the lengths of the other codes.
const HEADER_SYMBOLS: usize = 19;
/// The most bits in a code of the header's alphabet.
const LONGEST_HEADER_CODE: usize = 7;

/// A table that is indexed by the length of a code in bits.
type PerLength = [u32; LONGEST_CODE + 1];

/// A string of `length` bits to write, the first in the lowest place.
#[derive(Clone, Copy, Default)]
pub(super) struct BitCode {
    pub bits: u32,
    pub length: u32,
}

/// A symbol, and the extra bits that follow its code.
#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub number: usize,
    pub extra: BitCode,
}

/// Writes bits into a buffer, filling each byte from its lowest bit.
///
/// Every write stores eight bytes, so the buffer needs that much room past the end of the output.
pub(super) struct BitWriter<'a> {
    buffer: &'a mut [u8],
    /// The number of complete bytes in the buffer.
    pub bytes_written: usize,
    /// The bits that do not yet fill a byte.
    pending: u64,
    /// The number of bits in `pending`.
    pending_count: u32,
}

impl<'a> BitWriter<'a> {
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, bytes_written: 0, pending: 0, pending_count: 0 }
    }

    /// Writes `length` bits, at most 56. The higher bits of `bits` must be zero.
    #[inline(always)]
    pub fn put(&mut self, bits: u64, length: u32) {
        self.pending |= bits << self.pending_count;
        self.pending_count += length;
        self.buffer[self.bytes_written..self.bytes_written + 8].copy_from_slice(&self.pending.to_le_bytes());
        self.bytes_written += (self.pending_count / 8) as usize;
        self.pending >>= self.pending_count & !7;
        self.pending_count %= 8;
    }

    #[inline(always)]
    pub fn put_code(&mut self, code: BitCode) {
        self.put(code.bits as u64, code.length);
    }

    /// Writes two codes in one step. Together they may have up to 56 bits.
    #[inline(always)]
    pub fn put_two(&mut self, first: BitCode, second: BitCode) {
        self.put(first.bits as u64 | (second.bits as u64) << first.length, first.length + second.length);
    }

    /// The number of bits that are written so far.
    pub fn bits_written(&self) -> usize {
        self.bytes_written * 8 + self.pending_count as usize
    }
}

/// A leaf of the Huffman tree. Leaves sort by count, and then by symbol.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Leaf {
    count: u32,
    symbol: usize,
}

/// Builds a canonical Huffman code of at most `limit` bits for each symbol that occurs in `counts`.
pub(super) fn build_codes<const N: usize>(counts: &[u32; N], limit: usize) -> [BitCode; N] {
    let leaves = sorted_leaves(counts);
    let per_length = codes_per_length(&leaves, limit);

    // The rarest symbols get the longest codes.
    let mut codes = [BitCode::default(); N];
    let mut start = 0;
    for length in (1..=limit).rev() {
        let end = start + per_length[length] as usize;
        for leaf in &leaves[start..end] {
            codes[leaf.symbol].length = length as u32;
        }
        start = end;
    }

    // Codes of one length count up in the order of their symbols. Their highest bit is written first.
    let mut next_code = PerLength::default();
    for length in 2..=limit {
        next_code[length] = (next_code[length - 1] + per_length[length - 1]) << 1;
    }
    for code in &mut codes {
        if code.length > 0 {
            code.bits = next_code[code.length as usize].reverse_bits() >> (32 - code.length);
            next_code[code.length as usize] += 1;
        }
    }
    codes
}

/// Makes a leaf for each symbol that occurs, sorted with the rarest first.
fn sorted_leaves(counts: &[u32]) -> Vec<Leaf> {
    // A code needs two symbols to be complete.
    let is_sparse = counts.iter().filter(|&&count| count > 0).count() < 2;
    let mut leaves = Vec::with_capacity(counts.len());
    for (symbol, &count) in counts.iter().enumerate() {
        if count > 0 || (is_sparse && symbol < 2) {
            leaves.push(Leaf { count, symbol });
        }
    }
    leaves.sort_unstable();
    leaves
}

/// Counts how many codes of each length the leaves get, if none may be longer than `limit`.
fn codes_per_length(rarest_first: &[Leaf], limit: usize) -> PerLength {
    let mut per_length = PerLength::default();
    for depth in leaf_depths(rarest_first) {
        per_length[limit.min(depth)] += 1;
    }
    // Cutting the depth oversubscribed the code. Each step hangs one of the deepest leaves beside a shallower one.
    let space: u32 = (1..=limit).map(|length| per_length[length] << (limit - length)).sum();
    for _ in 1 << limit..space {
        let shallower = (1..limit).rfind(|&length| per_length[length] > 0).expect("the symbols fit the limit");
        per_length[limit] -= 1;
        per_length[shallower] -= 1;
        per_length[shallower + 1] += 2;
    }
    per_length
}

/// Builds the Huffman tree, and returns the depth of each leaf. Nodes are numbered with the leaves first and the root
/// last.
fn leaf_depths(rarest_first: &[Leaf]) -> Vec<usize> {
    let leaves = rarest_first.len();
    let nodes = 2 * leaves - 1;
    let mut weights: Vec<u32> = rarest_first.iter().map(|leaf| leaf.count).collect();
    weights.resize(nodes, 0);
    let mut parents = vec![0; nodes];
    // Leaves and inner nodes each come in order of weight, so the lightest is at the front of one of the two.
    let mut leaf = 0;
    let mut inner = leaves;
    for node in leaves..nodes {
        for _ in 0..2 {
            let leaf_is_lightest = leaf < leaves && (inner == node || weights[leaf] <= weights[inner]);
            let front = if leaf_is_lightest { &mut leaf } else { &mut inner };
            weights[node] += weights[*front];
            parents[*front] = node;
            *front += 1;
        }
    }
    let mut depths = vec![0; nodes];
    for node in (0..nodes - 1).rev() {
        depths[node] = depths[parents[node]] + 1;
    }
    depths.truncate(leaves);
    depths
}

/// The lengths of a code's symbols as a header holds them: run-length encoded, and then Huffman coded themselves.
pub(super) struct CodedLengths {
    runs: Vec<Symbol>,
    run_codes: [BitCode; HEADER_SYMBOLS],
}

impl CodedLengths {
    pub fn of<'c>(codes: impl IntoIterator<Item = &'c BitCode>) -> Self {
        let lengths: Vec<usize> = codes.into_iter().map(|code| code.length as usize).collect();
        let runs = run_length_encode(&lengths);
        let mut counts = [0; HEADER_SYMBOLS];
        for run in &runs {
            counts[run.number] += 1;
        }
        Self { runs, run_codes: build_codes(&counts, LONGEST_HEADER_CODE) }
    }

    /// Writes how many symbols the header's own alphabet has, and the lengths of their codes in the format's `order`.
    pub fn write_alphabet(&self, writer: &mut BitWriter, order: [usize; HEADER_SYMBOLS]) {
        const FEWEST: usize = 4;
        let last_used = order.iter().rposition(|&symbol| self.run_codes[symbol].length > 0);
        let count = last_used.map_or(0, |index| index + 1).max(FEWEST);
        writer.put((count - FEWEST) as u64, 4);
        for &symbol in &order[..count] {
            writer.put(self.run_codes[symbol].length.into(), 3);
        }
    }

    pub fn write_lengths(&self, writer: &mut BitWriter) {
        for run in &self.runs {
            writer.put_two(self.run_codes[run.number], run.extra);
        }
    }
}

/// A symbol of the header that stands for a run of equal lengths.
struct Repeat {
    symbol: usize,
    /// The shortest run that the symbol can stand for. The extra bits say how much longer the run is.
    shortest: usize,
    longest: usize,
    extra_bits: u32,
}

const REPEAT_PREVIOUS: Repeat = Repeat { symbol: 16, shortest: 3, longest: 6, extra_bits: 2 };
const FEW_ZEROS: Repeat = Repeat { symbol: 17, shortest: 3, longest: 10, extra_bits: 3 };
const MANY_ZEROS: Repeat = Repeat { symbol: 18, shortest: 11, longest: 138, extra_bits: 7 };

/// Turns code lengths into the symbols of a header, in which one symbol can stand for a run of equal lengths.
fn run_length_encode(lengths: &[usize]) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    let mut index = 0;
    while let Some(&length) = lengths.get(index) {
        let run_length = lengths[index..].iter().take(MANY_ZEROS.longest).take_while(|&&next| next == length).count();
        let repeat = if length == 0 && run_length >= MANY_ZEROS.shortest {
            MANY_ZEROS
        } else if length == 0 && run_length >= FEW_ZEROS.shortest {
            FEW_ZEROS
        } else if index > 0 && lengths[index - 1] == length && run_length >= REPEAT_PREVIOUS.shortest {
            REPEAT_PREVIOUS
        } else {
            symbols.push(Symbol { number: length, extra: BitCode::default() });
            index += 1;
            continue;
        };
        let covered = run_length.min(repeat.longest);
        let extra = BitCode { bits: (covered - repeat.shortest) as u32, length: repeat.extra_bits };
        symbols.push(Symbol { number: repeat.symbol, extra });
        index += covered;
    }
    symbols
}
