from django.apps import AppConfig


class InvitationsConfig(AppConfig):
    name = "benchsite.invitations"

    def ready(self) -> None:
        from benchsite.invitations import tasks  # noqa: F401 - importing it registers the job and a receiver
