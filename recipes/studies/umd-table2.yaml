# UMD against its baselines (Cui et al. 2019, Table 2), at small widths on the generated shop.
seeds: [1, 2, 3]
metrics: [bleu1, bleu2, bleu3, bleu4, recall@1, recall@2, recall@3]
variants:
  SEQ2SEQ: {recipe: seq2seq}
  HRED: {recipe: hred}
  MHRED: {recipe: mhred}
  KMD-style: {recipe: kmd}
  UMD: {recipe: umd}
