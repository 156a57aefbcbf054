"""How the admin's lists write a moment: as every other page does."""

DATETIME_FORMAT = r"j F Y, H:i \U\T\C"
