"""From the fields that a source has to the columns of a canonical tweet."""
