"""Puts a generated image into an engine's store."""

import images


def load(engine, layout):
    """Puts the image into the engine, and returns its name there."""
    name = engine.new_name()
    archive = layout.path.with_suffix(".tar")
    images.convert(layout, f"docker-archive:{archive}:localhost/{name}")
    if engine.name == "buildah":
        engine("pull", "--quiet", f"docker-archive:{archive}")
    else:
        engine("load", "--quiet", "--input", archive)
    engine.names[-1] = f"localhost/{name}"
    return engine.names[-1]
