"""The steps that build the bundled model `accurate`, and its teacher."""
