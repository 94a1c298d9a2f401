# KMD-style: MHRED with taxonomy-supervised photos, a memory of style tips and policy gradient. Small widths.
extends: mhred.yaml
model:
  utterance:
    encoders:
      item: {supervision: 0.05}
  grounding:
    encoders:
      tips: {type: tips_memory, hidden: 32}
  decoders:
    text: {inputs: [context, tips]}
    items:
      inputs: [context, tips]
      utterance: {encoders: {item: {supervision: 0.05}}}

train:
  epochs: 5
  phases:
    - name: policy gradient
      overrides: {train.epochs: 1, train.learning_rate: 0.0005, model.decoders.text.policy_weight: 10}
