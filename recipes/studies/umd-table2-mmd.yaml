# UMD's Table 2 at the published sizes, on MMD. Needs data.path and a GPU.
extends: umd-table2.yaml
variants:
  SEQ2SEQ: {recipe: mmd/seq2seq}
  HRED: {recipe: mmd/hred}
  MHRED: {recipe: mmd/mhred}
  KMD-style: {recipe: mmd/kmd}
  UMD: {recipe: mmd/umd}
