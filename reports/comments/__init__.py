"""A report's discussion: threads, what they are anchored to, and notifications.

`views` and `api` make a `Participant`, whose rules are in `access`. `posting` and `revising` write, `anchors`
ties a thread to a cell or a paragraph, and `inbox` tells people. To show a discussion, `outline` lists it,
`thread_page` chooses a screenful, and `presenting` loads that.
"""
