# MHRED (Saha et al. 2018) at small widths, on a generated shop.
data: {type: shop, dialogs: 8000}

model:
  words: {embedding: 64, min_count: 4, max_length: 30}
  history: {window: 2}
  utterance:
    encoders:
      text: {type: rnn, cell: gru, hidden: 64}
      item: &photo {type: image_features, backbone: resnet18, size: 64, stage: 2, projection: 64, normalise: true}
  context: {type: rnn, cell: gru, width: 128}
  decoders:
    text: {type: rnn, cell: gru, hidden: 128, conditioning: step}
    items:
      type: cosine_ranker
      margin: 0.3
      weight: 5
      # The ranker sees a candidate's photo and nothing else.
      utterance: {encoders: {item: *photo}}

# For chat. The decoder writes before the search has run, so its words could describe other products than those found.
assistant: {parser: {type: rules}, writer: {type: facts}}

train: {epochs: 6, batch_size: 64, optimizer: muon, learning_rate: 0.005, schedule: cosine, warmup_steps: 50}
decode: {beam: 1}
