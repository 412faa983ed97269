//! Deflate's bit stream, its Huffman codes, and the block header that describes them.

/// Bits to write, the first in the lowest place.
#[derive(Clone, Copy, Default)]
pub(super) struct Code {
    pub bits: u32,
    pub length: u32,
}

/// Writes eight bytes at a time, so the buffer needs that much room past the end.
pub(super) struct BitWriter<'a> {
    buffer: &'a mut [u8],
    pub at: usize,
    pending: u64,
    count: u32,
}

impl<'a> BitWriter<'a> {
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, at: 0, pending: 0, count: 0 }
    }

    /// Takes up to 56 bits.
    #[inline(always)]
    pub fn put(&mut self, bits: u64, length: u32) {
        self.pending |= bits << self.count;
        self.count += length;
        self.buffer[self.at..self.at + 8].copy_from_slice(&self.pending.to_le_bytes());
        self.at += (self.count / 8) as usize;
        self.pending >>= self.count & !7;
        self.count %= 8;
    }

    #[inline(always)]
    pub fn put_code(&mut self, code: Code) {
        self.put(code.bits as u64, code.length);
    }

    #[inline(always)]
    pub fn put_two(&mut self, first: Code, second: Code) {
        self.put(first.bits as u64 | (second.bits as u64) << first.length, first.length + second.length);
    }

    /// An empty stored block, which ends on a byte.
    pub fn sync(&mut self) {
        self.put(0, 3);
        self.put(0, (8 - self.count) % 8);
        self.put(0xffff_0000, 32);
    }
}

/// A canonical code of at most `limit` bits for each symbol that occurs.
pub(super) fn codes<const N: usize>(counts: &[u32; N], limit: usize) -> [Code; N] {
    // A code needs two symbols to be complete.
    let is_sparse = counts.iter().filter(|&&count| count > 0).count() < 2;
    let used = (0..N).filter(|&symbol| counts[symbol] > 0 || (is_sparse && symbol < 2));
    let mut rarest_first: Vec<(u32, usize)> = used.map(|symbol| (counts[symbol], symbol)).collect();
    rarest_first.sort_unstable();
    let per_length = lengths(&rarest_first, limit);

    let mut codes = [Code::default(); N];
    let longest_first =
        (1..=limit).rev().flat_map(|length| std::iter::repeat_n(length as u32, per_length[length] as usize));
    rarest_first.iter().zip(longest_first).for_each(|(&(_, symbol), length)| codes[symbol].length = length);
    let mut next = [0u32; 16];
    (2..=limit).for_each(|length| next[length] = (next[length - 1] + per_length[length - 1]) << 1);
    for code in codes.iter_mut().filter(|code| code.length > 0) {
        code.bits = next[code.length as usize].reverse_bits() >> (32 - code.length);
        next[code.length as usize] += 1;
    }
    codes
}

/// How many codes there are of each length.
fn lengths(rarest_first: &[(u32, usize)], limit: usize) -> [u32; 16] {
    let leaves = rarest_first.len();
    let mut weights: Vec<u32> = rarest_first.iter().map(|&(count, _)| count).collect();
    let mut parents = vec![0; 2 * leaves - 1];
    // Leaves and inner nodes each come in order of weight, so the lightest is at the front of one of the two.
    let (mut leaf, mut inner) = (0, leaves);
    for node in leaves..2 * leaves - 1 {
        weights.push(0);
        for _ in 0..2 {
            let front = if leaf < leaves && (inner == node || weights[leaf] <= weights[inner]) {
                &mut leaf
            } else {
                &mut inner
            };
            weights[node] += weights[*front];
            parents[*front] = node;
            *front += 1;
        }
    }
    let mut depths = vec![0; parents.len()];
    (0..parents.len() - 1).rev().for_each(|node| depths[node] = depths[parents[node]] + 1);
    let mut per_length = [0u32; 16];
    depths[..leaves].iter().for_each(|&depth| per_length[limit.min(depth)] += 1);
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

/// Starts a block with dynamic codes that is not the final one.
pub(super) fn write_header(writer: &mut BitWriter, literals: &[Code; 286], distances: &[Code; 30]) {
    const ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
    let lengths: Vec<usize> = literals.iter().chain(distances).map(|code| code.length as usize).collect();
    // Each is a symbol and its extra bits.
    let mut runs: Vec<(usize, Code)> = Vec::new();
    let mut at = 0;
    while let Some(&length) = lengths.get(at) {
        let equal = lengths[at..].iter().take(138).take_while(|&&next| next == length).count() as u32;
        let (symbol, covered, least, extra_bits) = match equal {
            11.. if length == 0 => (18, equal, 11, 7),
            3.. if length == 0 => (17, equal, 3, 3),
            3.. if at > 0 && lengths[at - 1] == length => (16, equal.min(6), 3, 2),
            _ => (length, 1, 1, 0),
        };
        runs.push((symbol, Code { bits: covered - least, length: extra_bits }));
        at += covered as usize;
    }
    let mut counts = [0; 19];
    runs.iter().for_each(|&(symbol, _)| counts[symbol] += 1);
    let run_codes = codes(&counts, 7);

    writer.put(0b100, 3);
    writer.put(286 - 257, 5);
    writer.put(30 - 1, 5);
    writer.put(19 - 4, 4);
    ORDER.iter().for_each(|&symbol| writer.put(run_codes[symbol].length.into(), 3));
    for (symbol, extra) in runs {
        writer.put_code(run_codes[symbol]);
        writer.put_code(extra);
    }
}
