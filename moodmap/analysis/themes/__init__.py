"""What tweets are about. A theme is a name and some phrases, whether it is learnt or given."""
