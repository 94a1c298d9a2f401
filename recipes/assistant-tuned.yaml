# The shop's assistant, with a copy of its text model fine-tuned on searches whose right products are known.
extends: assistant.yaml
data: {type: jsonl}

model:
  standardise: false
  grounding:
    encoders:
      question: &minilm {type: pretrained_text, model: sentence-transformers/all-MiniLM-L6-v2, max_tokens: 64}
  decoders:
    items: {type: contrastive_ranker, inputs: [question], utterance: {encoders: {text: *minilm}}}

assistant:
  retriever:
    of:
      learned: {type: ranker}

train: {epochs: 10, batch_size: 32, schedule: linear, warmup_steps: 10, patience: null}
