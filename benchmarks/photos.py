"""Test photos, made from the examples."""

import io

from PIL import Image

from viz_app.examples import shipped_examples

SMALL = (640, 480)
TWELVE_MEGAPIXELS = (4032, 3024)


def different_photos(count: int, size: tuple[int, int] = SMALL) -> list[bytes]:
    """JPEGs that all differ, so that no cache helps: each example in turn, cropped a little further each time."""
    originals = [Image.open(example.path) for example in shipped_examples()]
    photos = []
    for number in range(count):
        cut, which = divmod(number, len(originals))
        original, file = originals[which], io.BytesIO()
        original.resize(size, box=(cut, 0, *original.size)).save(file, "JPEG", quality=92)
        photos.append(file.getvalue())
    return photos
