"""A package, so that its shared editor closes before any other tests run."""
