from django.apps import AppConfig


class OperationConfig(AppConfig):
    name = "benchsite.operation"

    def ready(self) -> None:
        from benchsite.jobs.claims import attempt_ended
        from benchsite.operation import tallies

        attempt_ended.connect(tallies.count_attempt)
