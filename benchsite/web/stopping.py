"""Set once this process has been asked to stop, so that a request that is only waiting can answer at once."""

import threading

stopping = threading.Event()
