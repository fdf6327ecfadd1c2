"""The research loop itself: values, events, rules and the runner. It imports no other package of ours."""
