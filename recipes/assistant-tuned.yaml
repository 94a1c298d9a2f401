# The shop's assistant, with a copy of its text model fine-tuned on searches whose right products are known.
extends: assistant.yaml
data: {type: jsonl}

model:
  standardise: false
  history: {unit: flat}
  utterance:
    encoders:
      text: {type: pretrained_text, model: sentence-transformers/all-MiniLM-L6-v2}
  context: {type: last_utterance, projects: false}
  decoders:
    items: {type: contrastive_ranker}

assistant:
  retriever:
    of:
      learned: {type: ranker}

train: {epochs: 10, batch_size: 32, schedule: linear, warmup_steps: 10, patience: null}
