# The shop's assistant, with a copy of its text model fine-tuned on searches whose right products are known.
extends: assistant.yaml
data: {type: jsonl}

model:
  standardise: false
  history: {unit: flat}
  utterance:
    encoders:
      text: {type: pretrained_text, model: sentence-transformers/all-MiniLM-L6-v2, learning_rate: 1.0e-4}
  context: {type: last_utterance, projects: false}
  decoders:
    items: {type: contrastive_ranker}

assistant:
  retriever:
    of:
      learned: {type: ranker}
    # The untuned model still decides when the shop has nothing of the kind.
    weights: {meaning: 0.2, learned: 1.0}

train: {epochs: 20, batch_size: 32, schedule: linear, warmup_steps: 10, patience: null}
