"""`moodmap translate` as a spark-submit application. It takes the same options."""

import sys

from moodmap.cli import main

if __name__ == "__main__":
    main(["translate", *sys.argv[1:]])
