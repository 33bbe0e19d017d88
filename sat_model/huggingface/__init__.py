"""Attention maps of Hugging Face's vision-language models. `transformers` is an optional extra."""
