"""Background work. The job row is the truth; Redis, where there is one, only wakes a worker."""
