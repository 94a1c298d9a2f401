"""Tiny, randomly initialised language models, saved as a user's folder would be."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

SPECIAL = ["<s>", "</s>", "<pad>"]
_WORDS = " i want a red green blue shirt coat boot what is the colour of first ? . they are in person sound at"
_SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 4}
_LLAMA = _SIZES | {"intermediate_size": 24, "num_key_value_heads": 2, "tie_word_embeddings": True}
ARCHITECTURES = {
    "llama": _LLAMA,
    "gpt2": _SIZES,
    "granite": _LLAMA | {"logits_scaling": 3.0, "embedding_multiplier": 2.0},
    "mistral": _LLAMA | {"sliding_window": 64},
    "gemma2": _LLAMA | {"head_dim": 4},
    "bloom": _SIZES,
    "mamba": {"hidden_size": 16, "num_hidden_layers": 1, "state_size": 4},
    "lfm2": _LLAMA | {"layer_types": ["conv", "full_attention"]},
}


def write_model(folder, architecture="llama", words=_WORDS, **changes):
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=SPECIAL, initial_alphabet=alphabet, show_progress=False)
    backend.train_from_iterator([words], trainer)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, bos_token="<s>", eos_token="</s>")
    tokenizer.save_pretrained(folder)
    # As in many real models, the last rows of the vocabulary belong to no token.
    settings = {"vocab_size": len(tokenizer) + 5, "bos_token_id": 0, "eos_token_id": 1, "initializer_range": 0.3}
    config = transformers.AutoConfig.for_model(architecture, **(settings | ARCHITECTURES[architecture] | changes))
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder
