from django.apps import AppConfig


class SignInConfig(AppConfig):
    name = "benchsite.signin"

    def ready(self) -> None:
        from benchsite.signin import tasks  # noqa: F401 - importing it registers the jobs
