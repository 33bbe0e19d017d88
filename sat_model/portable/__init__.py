"""The encoder and the decoder as ONNX files, traced from the Python modules. It needs the `live` extra."""

from .graphs import decoder_files, encoder_file, resized_pixels

__all__ = ["decoder_files", "encoder_file", "resized_pixels"]
