# Answers questions about a raw clip or photo. It needs no data. Given data.train, it is fine-tuned with LoRA.
data: {type: jsonl}

model:
  standardise: false
  decoders:
    text: {type: vlm, lora: 8}

assistant:
  greeting: Ask about a clip or a photo
  examples: ["What do you see?", "Where is this?", "What happens?"]

train:
  optional: true
  epochs: 2
  batch_size: 8
  learning_rate: 0.002
  schedule: linear
  warmup_steps: 5
  clip_norm: 1.0
decode: {max_length: 200, batch_size: 16}
