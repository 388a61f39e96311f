"""What the ranker knows of an article and an earlier candidate. In these modules they are `own` and `other`.

A share that cannot be taken, because a side has nothing of the kind, is NONE.
"""
