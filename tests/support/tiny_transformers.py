"""A tiny random model and its processor for each kind of Hugging Face model. Nothing is downloaded."""

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

SMALL = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
VISION = SMALL | {"image_size": 64, "patch_size": 4}
TEXT = SMALL | {"vocab_size": 300, "num_key_value_heads": 2, "head_dim": 8, "initializer_range": 0.2}
TEXT |= {"bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0}
SQUARE = {"height": 64, "width": 64}


def _parts():
    """A tokenizer of single bytes, and a chat template."""
    vocabulary = {token: n for n, token in enumerate(["</s>", "<image>", *sorted(pre_tokenizers.ByteLevel.alphabet())])}
    backend = Tokenizer(models.BPE(vocabulary, []))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=backend, eos_token="</s>", extra_special_tokens={"image_token": "<image>"}
    )
    return {"tokenizer": tokenizer, "chat_template": "Q<image>{{ messages[0].content[1].text }} A:"}


def _idefics3(name, **options):
    sizes = {"size": {"longest_edge": 192}, "max_image_size": {"longest_edge": 64}}
    processor = hf.Idefics3Processor(hf.Idefics3ImageProcessor(**sizes, **options), image_seq_len=64, **_parts())
    config = getattr(hf, f"{name}Config")(vision_config=VISION, text_config=TEXT, image_token_id=1, pad_token_id=0)
    return config, processor


def _llava(vision, strategy, **options):
    images = hf.LlavaImageProcessor(**{"size": {"shortest_edge": 64}, "crop_size": SQUARE, **options})
    chosen = {"vision_feature_select_strategy": strategy}
    processor = hf.LlavaProcessor(
        images, patch_size=4, num_additional_image_tokens=vision == "clip", **chosen, **_parts()
    )
    tower = VISION | {"model_type": f"{vision}_vision_model"}
    return hf.LlavaConfig(vision_config=tower, text_config=TEXT, image_token_index=1, **chosen), processor


def _qwen(name, processor_name, vision=None, text=None):
    tower = {"depth": 1, "hidden_size": 32, "num_heads": 2, "patch_size": 4, "intermediate_size": 32}
    rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1], "partial_rotary_factor": 1.0}
    config = getattr(hf, f"{name}Config")(
        vision_config=tower | (vision or {"out_hidden_size": 32, "deepstack_visual_indexes": []}),
        text_config=TEXT | {"rope_parameters": rope} | (text or {}),
        image_token_id=1,
    )
    images = hf.Qwen2VLImageProcessor(patch_size=4, size={"shortest_edge": 64, "longest_edge": 160 * 96})
    parts = _parts()
    return config, getattr(hf, f"{processor_name}Processor")(
        images, video_processor=hf.Qwen2VLVideoProcessor(), **parts
    )


def _encoder_decoder(encoder, images):
    sizes = {"vocab_size": 300, "d_model": 32, "decoder_layers": 2, "decoder_attention_heads": 4, "init_std": 0.2}
    decoder = (hf.MBartConfig if encoder.model_type == "donut-swin" else hf.TrOCRConfig)(**sizes, decoder_ffn_dim=32)
    config = hf.VisionEncoderDecoderConfig.from_encoder_decoder_configs(encoder, decoder, decoder_start_token_id=0)
    return config, hf.TrOCRProcessor(images, _parts()["tokenizer"])


_EXPERTS = {"num_experts": 2, "num_experts_per_tok": 1, "moe_intermediate_size": 8}
_MIXED = {"layer_types": ["full_attention", "linear_attention"], "linear_key_head_dim": 4, "linear_value_head_dim": 4}
KINDS = {
    "idefics3 in tiles": lambda: _idefics3("Idefics3"),
    "smolvlm untiled": lambda: _idefics3("SmolVLM", do_image_splitting=False),
    "llava cropped": lambda: _llava("clip", "default"),
    "llava padded, with its class token": lambda: _llava("clip", "full", do_pad=True),
    "llava squeezed": lambda: _llava("siglip", "full", size=SQUARE),
    "qwen2_vl": lambda: _qwen("Qwen2VL", "Qwen2VL", {"embed_dim": 32}),
    "qwen2_5_vl": lambda: _qwen("Qwen2_5_VL", "Qwen2_5_VL", {"out_hidden_size": 32, "window_size": 32}),
    "qwen3_vl": lambda: _qwen("Qwen3VL", "Qwen3VL"),
    "qwen3_vl_moe": lambda: _qwen("Qwen3VLMoe", "Qwen3VL", text=_EXPERTS),
    "qwen3_5": lambda: _qwen("Qwen3_5", "Qwen3VL", text=_MIXED),
    "qwen3_5_moe": lambda: _qwen("Qwen3_5Moe", "Qwen3VL", text=_MIXED | _EXPERTS),
    "trocr": lambda: _encoder_decoder(hf.ViTConfig(**VISION), hf.ViTImageProcessor(size=SQUARE)),
    "trocr on deit": lambda: _encoder_decoder(
        hf.DeiTConfig(**VISION), hf.DeiTImageProcessor(size={"height": 80, "width": 80}, crop_size=SQUARE)
    ),
    "donut": lambda: _encoder_decoder(
        hf.DonutSwinConfig(image_size=[160, 128], embed_dim=16, depths=[1, 1], num_heads=[2, 2], window_size=4),
        hf.DonutImageProcessor(size={"height": 160, "width": 128}),
    ),
}


def tiny(kind):
    """Its vision encoder's attention adds nothing, so each image token depends on its own pixels alone."""
    config, processor = KINDS[kind]()
    torch.manual_seed(0)
    model = hf.AutoModelForImageTextToText.from_config(config).eval()
    model.generation_config.suppress_tokens = [0, 1, *range(96, 300)]  # It writes ASCII, and never stops.
    for name, weight in model.named_parameters():
        if name.startswith(("encoder", "model.vis")) and ("attn" in name or "attention" in name):
            weight.data.zero_()
    return model, processor
