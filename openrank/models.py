from django.db import models


class SharedKey(models.Model):
    """The generated secret key, by which servers around one PostgreSQL agree. There is one row."""

    key = models.TextField()
