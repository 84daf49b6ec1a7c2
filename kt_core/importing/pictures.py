"""A question's picture, checked and made fit to keep."""

import base64
import io
import warnings
from typing import NamedTuple

from kt_core.classroom import limits
from kt_core.errors import DataError
from kt_core.importing.upload import Source, Upload

FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
LONGEST_SIDE = 1200  # pixels: sharp across half a page


class Picture(NamedTuple):
    content: bytes
    media_type: str

    @property
    def address(self) -> str:
        """One that holds the picture itself, so that nothing is fetched."""
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"


def read_picture(source: Source) -> Picture:
    """Upright, on white, no larger than a page needs, and with no metadata, such as where it was taken."""
    from PIL import Image, ImageOps

    upload = Upload.of(source)
    remedy = "Crop it, or take a screenshot of it"
    limits.require_within(len(upload.content), limits.PICTURE_BYTES, "bytes", upload.name, remedy)
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(upload.content), formats=FORMATS)
            limits.require_within(image.width * image.height, limits.PICTURE_PIXELS, "pixels", upload.name, remedy)
            is_photograph = image.format in ("JPEG", "MPO")
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except DataError:
        raise
    except Image.DecompressionBombError:
        raise DataError(f"{upload.name}: it is over the limit of {limits.PICTURE_PIXELS:,} pixels. {remedy}.") from None
    except (OSError, ValueError, SyntaxError):
        raise DataError(
            f"{upload.name}: this is not a whole PNG, JPEG, GIF or WebP picture. Save it again, or take a screenshot."
        ) from None
    on_white = Image.new("RGB", upright.size, "white")
    on_white.paste(upright, mask=upright)
    kind = "jpeg" if is_photograph else "png"
    saved = io.BytesIO()
    on_white.save(saved, kind, quality=85)
    return Picture(saved.getvalue(), f"image/{kind}")
