from django.db import models


class Tally(models.Model):
    """One bucket of a histogram, over every process of the site."""

    metric = models.CharField(max_length=100)
    labels = models.CharField(max_length=500, help_text="Their values, as a JSON list")
    bound = models.CharField(max_length=10, help_text="The most seconds that are counted here")
    count = models.BigIntegerField()
    seconds = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["metric", "labels", "bound"], name="one_tally")]

    def __str__(self) -> str:
        return f"{self.metric}{self.labels} up to {self.bound}"


class SigningKey(models.Model):
    """The secret key of processes that share PostgreSQL and were given none. There is one row."""

    value = models.CharField(max_length=100)

    def __str__(self) -> str:
        return "the signing key"
