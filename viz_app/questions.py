"""What the page can ask of running models, whether they are on a server or in the visitor's browser."""

QUESTIONS = (
    *("upload", "stored", "scene", "frame", "follow", "sharpen", "steer", "hide"),
    *("open_caption", "what_if", "self_attention", "beam_search"),
)
MAX_SENTENCE_CHARACTERS = 1000  # Every model's trace repeats the sentence, and one word can be of any length.
