# Reply ranking on SIMMC 1.0: a fine-tuned MiniLM reads the dialog and each candidate, with exact matches beside it.
# Give it data.train, data.valid, data.test and data.catalog.path.
data:
  type: jsonl
  protocol: simmc
  catalog:
    id: id
    taxonomy: [type]
    attributes: [color, pattern, brand, price, availableSizes, customerRating, sleeveStyle, necklineStyle, hemLength]

model:
  standardise: false
  history: {unit: flat, window: 3}
  utterance:
    encoders:
      text: &minilm {type: pretrained_text, model: sentence-transformers/all-MiniLM-L6-v2, max_tokens: 64, learning_rate: 1.0e-4}
  context: {type: last_utterance, width: 128}
  grounding:
    encoders:
      question: *minilm
  decoders:
    text: {type: reply_ranker, inputs: [question, context], encoder: *minilm}

train: {epochs: 5, batch_size: 64, learning_rate: 0.002, schedule: linear, warmup_steps: 20}
