"""Where the tests find the checkout, and the data that is kept beside it."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
SHARED = CHECKOUT.parent / "shared"
ICLR = SHARED / "data" / "iclr2023"
SAMPLES = SHARED / "formats" / "samples"
