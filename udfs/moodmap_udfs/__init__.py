"""What runs on executors: Arrow batch in, Arrow batch out, with no Spark session."""

from moodmap_udfs.pickling import replace_cloudpickle

# A worker pickles what it sends back, and may never import the library.
replace_cloudpickle()
