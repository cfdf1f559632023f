"""How much one request may ask for: see docs/limits.md."""

from benchsite.settings.environment import env

MAX_FILE_BYTES = env.int("BENCHSITE_MAX_FILE_MB", 256) * 2**20
MAX_FILES = 10_000
MAX_TEXT_BYTES = 2**20  # a report, or any JSON body
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * 2**20  # form fields, such as a pasted table
DATA_UPLOAD_MAX_NUMBER_FILES = MAX_FILES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
