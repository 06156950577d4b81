"""A module for each resource. The app registers every blueprint that it finds in them.

A module makes a `Routes`, and decorates each view with its `serve`, which guards the route, and
checks and documents its options and its answer from the view's annotations. A view on a plain
blueprint is closed until `@needs(scope)` opens it. `services().calls.run` has a worker do the work.
"""
