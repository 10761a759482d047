// Nothing includes this, so changing it must not cause a build.
