BAD_INPUT = 2


class CommandError(Exception):
    """Its message is all that the user needs: no traceback is shown."""
