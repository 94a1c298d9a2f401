# Ranks replies: a fine-tuned MiniLM reads the dialog and each candidate, with exact matches beside it. Needs data.train.
data: {type: jsonl}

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

train: {epochs: 4, batch_size: 64, learning_rate: 0.002, schedule: linear, warmup_steps: 20}
