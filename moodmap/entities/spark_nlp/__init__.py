"""The engine `spark-nlp`, and the pipelines that it runs."""
