// A one-layer Llama model in a GGUF file, whose weights are set by hand so that its answers are known.
// Its answer is one token, chosen by the token that its prompt ends with.

const WIDTH = 32;
// The places in a token's vector: one for each of these, and then one for each cue.
const [PLAIN, ANSWER, FACT, RECALLED, FIRST_CUE] = [0, 1, 2, 3, 4];
const [NORMAL, UNKNOWN, CONTROL, WHOLE, BYTE] = [1, 2, 3, 4, 6];
const [UINT32, INT32, FLOAT32, STRING, ARRAY] = [4, 5, 6, 8, 9];
const CERTAIN = 2000;

const pack = (Type, values) => Buffer.from(Type.from(values).buffer);
const u32 = (value) => pack(Uint32Array, [value]);
const u64 = (value) => pack(BigUint64Array, [BigInt(value)]);
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const ENCODERS = { [UINT32]: u32, [INT32]: u32, [FLOAT32]: (value) => pack(Float32Array, [value]), [STRING]: string };

function setting([name, [type, value]]) {
  const encoded = Array.isArray(value)
    ? [u32(ARRAY), u32(type), u64(value.length), ...value.map(ENCODERS[type])]
    : [u32(type), ENCODERS[type](value)];
  return Buffer.concat([string(name), ...encoded]);
}

/** Each tensor is a list of rows. A row is 128 bytes, so all of them stay aligned. */
function encode(settings, tensors) {
  let offset = 0;
  const directory = Object.entries(tensors).flatMap(([name, rows]) => {
    const shape = rows.length === 1 ? [WIDTH] : [WIDTH, rows.length];
    const entry = [string(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset)];
    offset += 4 * WIDTH * rows.length;
    return entry;
  });
  const head = Buffer.concat([Buffer.from('GGUF'), u32(3), u64(Object.keys(tensors).length), u64(Object.keys(settings).length),
    ...Object.entries(settings).map(setting), ...directory]);
  return Buffer.concat([head, Buffer.alloc(-head.length & 31), pack(Float32Array, Object.values(tensors).flat(2))]);
}

const row = (weights = {}) => Array.from({ length: WIDTH }, (_, place) => weights[place] ?? 0);
const square = (rows = {}) => Array.from({ length: WIDTH }, (_, place) => row(rows[place]));

/**
 * The model answers a prompt that ends with a key of cues with its value, and any other with otherwise. If the prompt ends
 * with recall.cue and holds recall.fact anywhere, the answer is recall.answer instead. Other text takes a token a byte.
 * With embeds, Ollama takes it for an embedding model.
 */
export function tinyModel({ window, cues, otherwise, recall, embeds }) {
  const placeOf = (cue) => FIRST_CUE + Object.keys(cues).indexOf(cue);
  const answer = (text, after) => ({ text: text.replaceAll(' ', '▁'), type: NORMAL, place: ANSWER, after });
  const tokens = [
    { text: '<unk>', type: UNKNOWN }, { text: '<s>', type: CONTROL }, { text: '</s>', type: CONTROL, after: { [ANSWER]: CERTAIN } },
    ...Array.from({ length: 256 }, (_, byte) => ({ text: `<0x${byte.toString(16).toUpperCase().padStart(2, 0)}>`, type: BYTE })),
    { text: '▁', type: NORMAL },
    { text: recall.fact, type: WHOLE, place: FACT },
    ...Object.keys(cues).map((text) => ({ text, type: WHOLE, place: placeOf(text) })),
    answer(otherwise, { [PLAIN]: CERTAIN, [FACT]: CERTAIN }),
    ...Object.entries(cues).map(([cue, text]) => answer(text, { [placeOf(cue)]: CERTAIN })),
    // It just loses to the cue's own answer, until the least trace of the fact tips it.
    answer(recall.answer, { [placeOf(recall.cue)]: CERTAIN - 2, [RECALLED]: 20 * CERTAIN }),
  ];
  const ones = [Array(WIDTH).fill(1)];
  return encode({
    'general.architecture': [STRING, 'llama'],
    'general.file_type': [UINT32, 0],
    'llama.context_length': [UINT32, window],
    'llama.embedding_length': [UINT32, WIDTH],
    'llama.feed_forward_length': [UINT32, WIDTH],
    'llama.block_count': [UINT32, 1],
    'llama.attention.head_count': [UINT32, 1],
    'llama.attention.head_count_kv': [UINT32, 1],
    'llama.attention.layer_norm_rms_epsilon': [FLOAT32, 1e-5],
    'llama.rope.dimension_count': [UINT32, WIDTH],
    ...(embeds && { 'llama.pooling_type': [UINT32, 1] }),
    'tokenizer.ggml.model': [STRING, 'llama'],
    'tokenizer.ggml.tokens': [STRING, tokens.map(({ text }) => text)],
    'tokenizer.ggml.scores': [FLOAT32, tokens.map(() => 0)],
    'tokenizer.ggml.token_type': [INT32, tokens.map(({ type }) => type)],
  }, {
    token_embd: tokens.map(({ place = PLAIN }) => row({ [place]: 1 })),
    'blk.0.attn_norm': ones,
    // With no queries or keys, attention is the mean over the whole prompt, of which it keeps the fact's share.
    'blk.0.attn_q': square(),
    'blk.0.attn_k': square(),
    'blk.0.attn_v': square({ [FACT]: { [FACT]: 1 } }),
    'blk.0.attn_output': square({ [RECALLED]: { [FACT]: 1 } }),
    'blk.0.ffn_norm': ones,
    'blk.0.ffn_gate': square(),
    'blk.0.ffn_up': square(),
    'blk.0.ffn_down': square(),
    output_norm: ones,
    output: tokens.map(({ after }) => row(after)),
  });
}
