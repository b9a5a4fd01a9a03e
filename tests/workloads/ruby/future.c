/* Preloaded, it makes Ruby claim to be a version that the agent does not know. */
__attribute__((visibility("default"))) const int ruby_api_version[3] = {9, 0, 0};
