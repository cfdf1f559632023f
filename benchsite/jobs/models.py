from django.db import models


class Job(models.Model):
    """Work that waits, runs or has failed. A finished job is deleted."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FAILED = "failed"

    task = models.CharField(max_length=100)
    subject = models.BigIntegerField()
    project = models.BigIntegerField(db_default=0, default=0, help_text="Whose turn it takes; 0 for none")
    user = models.BigIntegerField(db_default=0, default=0, help_text="Whose turn it takes; 0 for visitors")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    due_at = models.DateTimeField(help_text="When to start a queued job; when a running job's lease ends")
    attempts = models.PositiveSmallIntegerField(default=0)
    holder = models.CharField(max_length=100, db_default="", default="", help_text="Whose claim is on it")
    disconnections = models.PositiveSmallIntegerField(
        db_default=0, default=0, help_text="Attempts that lost the database, and were not counted"
    )
    is_dropped = models.BooleanField(db_default=False, default=False, help_text="Whether it is to stop")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["task", "subject"], condition=models.Q(state="queued"), name="queued_once"
            )
        ]
        indexes = [models.Index(fields=["state", "due_at"])]

    def __str__(self) -> str:
        return f"{self.task}({self.subject})"
