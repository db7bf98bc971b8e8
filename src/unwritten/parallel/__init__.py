"""Work side by side: in threads, and on a cluster's machines where the user has one."""

from unwritten.parallel.machines import check_in_reach, cluster, spread
from unwritten.parallel.threads import ahead, job_count, one_thread_each, side_by_side

__all__ = [
    "ahead",
    "check_in_reach",
    "cluster",
    "job_count",
    "one_thread_each",
    "side_by_side",
    "spread",
]
