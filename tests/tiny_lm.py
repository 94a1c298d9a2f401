"""Tiny, randomly initialised language models, saved as a user's folder would be."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

SPECIAL = ["<s>", "</s>", "<pad>"]
_WORDS = " i want a red green blue shirt coat boot what is the colour of first ? . they are in person sound at"
_TOKENS = {"bos_token_id": 0, "eos_token_id": 1, "pad_token_id": 2}
_SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 4}
_LLAMA = _SIZES | {"intermediate_size": 24, "num_key_value_heads": 2, "tie_word_embeddings": True}
_WINDOW = {"head_dim": 4, "sliding_window": 8, "layer_types": ["sliding_attention", "full_attention"]}
_EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 8}
_BART = {"d_model": 16, "decoder_start_token_id": 1, "init_std": 0.3}
for _side in ("encoder", "decoder"):
    _BART |= {f"{_side}_layers": 2, f"{_side}_attention_heads": 4, f"{_side}_ffn_dim": 24}
_T5 = {"d_model": 16, "d_kv": 4, "d_ff": 24, "num_layers": 2, "num_heads": 4, "decoder_start_token_id": 2}
ARCHITECTURES = {
    "llama": _LLAMA,
    "gpt2": _SIZES,
    "gpt_neox": _SIZES | {"intermediate_size": 24, "rotary_pct": 0.5},
    "opt": _SIZES | {"ffn_dim": 24, "word_embed_proj_dim": 8},
    "granite": _LLAMA | {"logits_scaling": 3.0, "embedding_multiplier": 2.0},
    "mistral": _LLAMA | {"sliding_window": 8},
    "phi3": _LLAMA,
    "qwen2": _LLAMA,
    "qwen3_moe": _LLAMA | _EXPERTS | {"num_experts": 3, "head_dim": 4},
    "gemma2": _LLAMA | _WINDOW,
    "gemma3_text": _LLAMA | _WINDOW,
    "gemma4_text": _LLAMA | _WINDOW | {"global_head_dim": 8, "hidden_size_per_layer_input": 4},
    "bloom": _SIZES,
    "mamba": {"hidden_size": 16, "num_hidden_layers": 1, "state_size": 4},
    "lfm2": _LLAMA | {"layer_types": ["conv", "full_attention"]},
    "t5": _T5 | {"feed_forward_proj": "gated-gelu"},
    "mt5": _T5,
    "bart": _BART,
    "pegasus": _BART,
}
TEMPLATE = (
    "<s>{% for message in messages %}{{ message.role }}: {% if message.content is string %}{{ message.content }}"
    "{% else %}{% for part in message.content %}{{ part.text if part.type == 'text' else '<image>' }}{% endfor %}"
    "{% endif %}<turn>\n{% endfor %}{% if add_generation_prompt %}assistant:{% endif %}"
)


def tiny_tokenizer(words=_WORDS, frame="$A", special=(), **settings):
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=[*SPECIAL, *special], initial_alphabet=alphabet, show_progress=False)
    backend.train_from_iterator([words], trainer)
    backend.post_processor = processors.TemplateProcessing(frame, special_tokens=[("<s>", 0), ("</s>", 1)])
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, bos_token="<s>", eos_token="</s>", **settings)


def write_model(folder, architecture="llama", words=_WORDS, **changes):
    frame = {"t5": "$A </s>", "mt5": "$A </s>", "pegasus": "$A </s>", "bart": "<s> $A </s>"}.get(architecture, "$A")
    tokenizer = tiny_tokenizer(words, frame, chat_template=TEMPLATE)
    tokenizer.add_tokens(["<turn>"], special_tokens=True)
    tokenizer.save_pretrained(folder)
    # As in many real models, the last rows of the vocabulary belong to no token.
    settings = {"vocab_size": len(tokenizer) + 5, "initializer_range": 0.3, **_TOKENS}
    settings |= {"vocab_size_per_layer_input": settings["vocab_size"]} if architecture == "gemma4_text" else {}
    config = transformers.AutoConfig.for_model(architecture, **(settings | ARCHITECTURES[architecture] | changes))
    torch.manual_seed(0)
    model = class_for(config).from_config(config)
    if architecture == "t5":  # As in Flan-T5, whose config ties the output layer though its weights do not.
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight))
    model.save_pretrained(folder)
    return folder


def class_for(config):
    return transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM


def write_vision_model(folder, architecture="smolvlm"):
    """SmolVLM, LLaVA (which knows no videos), or Gemma 3 (whose image tokens attend in both directions)."""
    named = {"image_token": "<image>", "boi_token": "<boi>", "eoi_token": "<eoi>"}
    special = [*named.values(), "<turn>", "<end_of_utterance>", "<fake_token_around_image>", "<global-img>"]
    tokenizer = tiny_tokenizer(special=special, pad_token="<pad>", extra_special_tokens=named)
    text = _LLAMA | _TOKENS | {"vocab_size": len(tokenizer), "initializer_range": 0.3, "head_dim": 4}
    text |= {"max_position_embeddings": 4096}
    vision = _SIZES | {"intermediate_size": 24, "image_size": 32, "patch_size": 8, "initializer_range": 0.3}
    parts = {"text_config": text, "vision_config": vision}
    square, common = {"height": 32, "width": 32}, {"tokenizer": tokenizer, "chat_template": TEMPLATE}
    if architecture == "smolvlm":
        sizes = {"size": {"longest_edge": 64}, "max_image_size": {"longest_edge": 32}}
        processor = transformers.SmolVLMProcessor(
            image_processor=transformers.SmolVLMImageProcessor(**sizes),
            video_processor=transformers.SmolVLMVideoProcessor(**sizes),
            tokenizer=tokenizer,
            image_seq_len=4,
            chat_template=transformers.models.smolvlm.processing_smolvlm.DEFAULT_CHAT_TEMPLATE,
        )
        config = transformers.SmolVLMConfig(**parts, image_token_id=3, scale_factor=2, initializer_range=0.3)
    elif architecture == "llava":
        pixels = transformers.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=square)
        counts = {"patch_size": 8, "num_additional_image_tokens": 1, "vision_feature_select_strategy": "default"}
        processor = transformers.LlavaProcessor(pixels, **common, **counts)
        config = transformers.LlavaConfig(**parts, image_token_index=3)
    else:
        template = TEMPLATE.replace("<image>", "<boi>")
        processor = transformers.Gemma3Processor(transformers.Gemma3ImageProcessor(size=square), tokenizer, template, 4)
        config = transformers.Gemma3Config(**parts, image_token_index=3, mm_tokens_per_image=4)
    processor.save_pretrained(folder)
    torch.manual_seed(0)
    model = transformers.AutoModelForImageTextToText.from_config(config)
    if architecture == "gemma3":  # It starts at zero.
        model.model.multi_modal_projector.mm_input_projection_weight.data.normal_()
    model.save_pretrained(folder)
    return folder
