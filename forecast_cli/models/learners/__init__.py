"""Trees and support vectors, from their libraries, on one shared table of inputs."""
