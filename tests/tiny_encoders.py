"""Tiny, randomly initialised embedding models, saved as a user's folder would be."""

import json

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

_WORDS = "[UNK] [PAD] a red green blue black coat boot hat bag"
SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}


def write_text_model(folder):
    return write_model(folder, transformers.BertModel, transformers.BertConfig(vocab_size=12, **SIZES))


def write_photo_model(folder):
    text = SIZES | {"vocab_size": 12, "max_position_embeddings": 8, "bos_token_id": 0, "eos_token_id": 1}
    config = transformers.SiglipConfig(text_config=text, vision_config=SIZES | {"image_size": 32, "patch_size": 16})
    write_model(folder, transformers.SiglipModel, config)
    (folder / "preprocessor_config.json").write_text(json.dumps({"image_mean": [0.5] * 3, "image_std": [0.5] * 3}))
    return folder


def write_model(folder, architecture, config):
    backend = Tokenizer(models.WordLevel({word: number for number, word in enumerate(_WORDS.split())}, "[UNK]"))
    backend.normalizer, backend.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="[PAD]").save_pretrained(folder)
    torch.manual_seed(0)
    architecture(config).save_pretrained(folder)
    return folder
