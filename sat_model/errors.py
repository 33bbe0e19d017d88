"""Errors whose messages are written for the person using the program."""


class SatError(ValueError):
    """Something the user can put right. The message names the cause."""


class PhotoError(SatError):
    """A photo is missing, damaged, too large or not a photo."""


class EncoderError(SatError):
    """The encoder's weights cannot be found or read."""


class CheckpointError(SatError):
    """A checkpoint or training run cannot be used."""


class DataError(SatError):
    """A data set cannot be read."""
