# KMD-style at MHRED's sizes, on MMD. Needs data.path and a GPU; model.grounding.encoders.tips.tips names the tips.
extends: mhred.yaml
model:
  utterance:
    encoders:
      item: {supervision: 0.05}
  grounding:
    encoders:
      tips: {type: tips_memory, hidden: 512}
  decoders:
    text: {inputs: [context, tips]}
    items:
      inputs: [context, tips]
      utterance: {encoders: {item: {supervision: 0.05}}}

train:
  phases:
    - name: policy gradient
      overrides: {train.epochs: 1, train.learning_rate: 0.0002, model.decoders.text.policy_weight: 10}
