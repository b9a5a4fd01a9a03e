/* Preloaded, it makes Ruby claim to be a version that the agent does not know. */
__attribute__((visibility("default"))) const char ruby_version[] = "9.0.0";
